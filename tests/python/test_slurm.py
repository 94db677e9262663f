import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from stored import EFG, assert_same

SLURM = Path(__file__).resolve().parents[1] / "slurm"
SMALL = ["--game", "kuhn", "--iterations", 16, "--shards", 2, "-o", "grid.h5"]


def has_cluster():
    probe = ["unshare", "--net", "--pid", "--mount-proc", "--fork", "true"]
    return shutil.which("sbatch") and subprocess.run(probe, check=False).returncode == 0


def test_an_interrupted_array_merges_to_the_unsharded_result(nearnash, tmp_path):
    if not os.environ.get("NEARNASH_REQUIRE_SLURM") and not has_cluster():
        pytest.skip("needs slurm-wlm, munge and the right to make namespaces")
    folder = tmp_path / """it's a "folder" $HOME `id` 100%a"""
    folder.mkdir()
    (folder / "Ann's game.efg").write_text(EFG)
    grid = ["--game", "biased_leduc", "Ann's game.efg", "--seeds", "0-7"]
    grid += ["--iterations", "131072"]  # Seconds for each shard, so that it is caught mid-run.

    scenario = [SLURM / "cluster.sh", sys.executable, SLURM / "scenario.py", nearnash.path]
    subprocess.run([*scenario, *grid], cwd=folder, check=True, timeout=600)

    logs = [(folder / f"grid.h5.shards/shard-{i}.log").read_text() for i in range(4)]
    assert ["stopped and saved" in log for log in logs] == [True, True, False, True], logs
    assert ["continuing" in log for log in logs] == [True, True, False, True], logs
    nearnash("run", *grid, "-o", "whole.h5", cwd=folder)
    assert_same(folder / "grid.h5", folder / "whole.h5")


def test_the_script_passes_options_through_as_typed(nearnash, tmp_path):
    sbatch = tmp_path / "sbatch"
    sbatch.write_text('#!/bin/bash\nprintf "%s\\0" "$@" >"call-$(ls | grep -c call)"\necho "7;c"\n')
    sbatch.chmod(0o755)
    awkward = "--comment=a 'b' \"c\" $(d)\ne"
    path = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    nearnash("slurm", *SMALL, "--submit", "--", awkward, "--array=0-1%1", cwd=tmp_path, env=path)

    array, merge = (call.read_text().split("\0") for call in sorted(tmp_path.glob("call-*")))
    assert {awkward, "--requeue", "--array=0-1%1"} <= set(array)
    assert {awkward, "--dependency=afterok:7"} <= set(merge)
    assert not any(option.startswith("--array") for option in merge)


def test_what_would_fail_in_the_queue_is_refused_at_once(nearnash, tmp_path):
    def refusal(*arguments):
        return nearnash("slurm", *SMALL, *arguments, status=2, cwd=tmp_path).stderr

    assert "missing.efg" in refusal("--game", "missing.efg")
    assert "rm+" in refusal("--solvers", "nonsense")

    nearnash("slurm", *SMALL, cwd=tmp_path)
    old = tmp_path / "grid.h5.shards" / "shard-1.h5"
    nearnash("run", "--game", "kuhn", "--iterations", 8, "--shard", "1/2", "-o", old)
    assert "shard-1.h5: is a shard of another grid" in refusal()
    nearnash("slurm", *SMALL, "--force", cwd=tmp_path)
    assert not old.exists()

    (tmp_path / "grid.h5").write_text("mine")
    assert "already exists" in refusal()


def test_force_lets_only_one_merge_replace_the_output(nearnash, tmp_path):
    (tmp_path / "grid.h5").write_text("old")
    nearnash("slurm", *SMALL, "--force", cwd=tmp_path)
    script = tmp_path / "grid.h5.shards" / "job.sh"
    for task in "01":
        node = {**os.environ, "SLURM_ARRAY_TASK_ID": task, "SLURM_CPUS_ON_NODE": "1"}
        subprocess.run([script, "shard"], env=node, check=True)
    subprocess.run([script, "merge"], check=True)
    nearnash("report", tmp_path / "grid.h5")

    (tmp_path / "grid.h5").write_text("newer")
    assert subprocess.run([script, "merge"], check=False).returncode == 2
    assert (tmp_path / "grid.h5").read_text() == "newer"
