import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from stored import EFG, assert_same, read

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


def fake_sbatch(folder, prints):
    """Keeps each call's arguments and, as Slurm does, a copy of the script."""
    sbatch = folder / "sbatch"
    sbatch.write_text(f"""#!/bin/bash
call=$(ls | grep -c ^call)
printf "%s\\0" "$@" >"call-$call"
cp "${{@: -2:1}}" "script-$call"
for option; do [[ $option == --quiet || $option == -*Q ]] && exit; done
echo "{prints}"
""")
    sbatch.chmod(0o755)
    return {**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"}


def run_jobs(array, merge, shards=2):
    for task in range(shards):
        node = {**os.environ, "SLURM_ARRAY_TASK_ID": str(task), "SLURM_CPUS_ON_NODE": "1"}
        subprocess.run(["bash", array, "shard"], env=node, check=True)
    subprocess.run(["bash", merge, "merge"], check=True)


def test_a_job_runs_the_grid_and_games_as_submitted(nearnash, tmp_path):
    game, experiment = tmp_path / "entry.efg", tmp_path / "q.toml"
    game.write_text(EFG)
    experiment.write_text('games = ["entry.efg", "kuhn"]\niterations = 16\n')
    nearnash("run", "q.toml", "-o", "whole.h5", cwd=tmp_path)
    job = ["slurm", "q.toml", "--shards", 2, "-o", "grid.h5"]
    nearnash(*job, "--submit", cwd=tmp_path, env=fake_sbatch(tmp_path, "7"))

    game.write_text(EFG.replace("2, 1", "2, 2"))
    experiment.write_text('games = ["entry.efg"]\niterations = 32\n')
    nearnash(*job, cwd=tmp_path)
    run_jobs(tmp_path / "script-0", tmp_path / "script-1")
    assert_same(tmp_path / "grid.h5", tmp_path / "whole.h5")


def test_a_job_reuses_an_existing_file(nearnash, tmp_path):
    small = ["--game", "kuhn", "--solvers", "rm+,dcfr", "--iterations", 8, "--checkpoints", 4]
    large = [*small[:4], "--game", "leduc", "--iterations", 16, "--checkpoints", 8]
    nearnash("run", *small, "-o", "grid.h5", cwd=tmp_path)
    seconds = read(tmp_path / "grid.h5", "timing/seconds")
    growing = ["--reuse", "grid.h5", "--shards", 2, "-o", "grid.h5", "--force"]
    nearnash("slurm", *large, *growing, cwd=tmp_path)
    run_jobs(*[tmp_path / "grid.h5.shards" / "job.sh"] * 2)
    assert (read(tmp_path / "grid.h5", "timing/seconds")[:1, :, :4] == seconds).all()
    nearnash("run", *large, "-o", "whole.h5", cwd=tmp_path)
    assert_same(tmp_path / "grid.h5", tmp_path / "whole.h5")


@pytest.mark.parametrize("quiet", ["--quiet", "-Q", "-HQ"])
def test_the_merge_follows_a_quiet_array_to_its_cluster(nearnash, tmp_path, quiet):
    path = fake_sbatch(tmp_path, "7;far")
    nearnash("slurm", *SMALL, "--submit", "--", quiet, "-M", "all", cwd=tmp_path, env=path)
    merge = (tmp_path / "call-1").read_text().split("\0")
    assert "--dependency=afterok:7" in merge
    assert merge.index("--clusters=far") > merge.index("-M")


def test_no_job_id_is_a_failure_unless_it_was_a_test(nearnash, tmp_path):
    options = {"cwd": tmp_path, "env": fake_sbatch(tmp_path, "")}
    assert "no job id" in nearnash("slurm", *SMALL, "--submit", status=1, **options).stderr
    nearnash("slurm", *SMALL, "--submit", "--", "--test-only", **options)
