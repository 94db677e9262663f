"""Grids that grow: in iterations, across shards, and by joining files."""

import json
import random
import shutil
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from stored import EFG, assert_same, read, start

import nearnash as nn

FORMAT_1 = Path(__file__).resolve().parents[1] / "data" / "format_1.h5"
GAMES = ["--game", "sheriff", "kuhn:players=3", "--seeds", "0-2"]
SOLVERS = ["--solvers", "rm+,pcfr+_w1,pcfr+_w2,dprm+,iregprm+,rm_seed1,hs-dcfr,path"]


def grid(iterations, checkpoints, *more):
    return [*GAMES, *SOLVERS, "--iterations", iterations, "--checkpoints", checkpoints, *more]


def test_thousands_of_instances_keep_their_names_as_the_grid_grows(nearnash, tmp_path):
    """More than pass to and from the file at once, and then with others put in their midst."""
    path = tmp_path / "a.h5"
    small = ["--game", "random_matrix:actions=2x2", "--solvers", "rm+", "--iterations", 1]
    nearnash("run", *small, "--seeds", "5-4000,4090-4200", "-o", path)
    said = nearnash("run", *small, "--seeds", "5-4000,0,4090-4200", "-o", path).stderr
    assert "4107 of 4108 pairs finished" in said
    seeds = [*range(5, 4001), 0, *range(4090, 4201)]
    with h5py.File(path) as file:
        assert list(file["params"].asstr()) == [f"actions=2x2;seed={seed}" for seed in seeds]
    last = nn.load("random_matrix:actions=2x2,seed=4200")
    assert read(path, "payoff_range")[-1].tolist() == last.payoff_ranges


@pytest.mark.parametrize(
    "more",
    [["--measures", "all"], ["--stop-at", "0.03", "--solvers", "rm+,pcfr+_w1,pcfr+_w2"]],
    ids=["plain", "stop_at"],
)
def test_more_iterations_give_the_bits_of_one_run(nearnash, tmp_path, more):
    def command(iterations, checkpoints):
        words = grid(iterations, checkpoints, *more)
        return words[:5] + words[7:] if "--stop-at" in more else words

    path, whole = tmp_path / "a.h5", tmp_path / "whole.h5"
    nearnash("run", *command(20, 2), "-o", path)
    nearnash("run", *command(40, 4), "-o", path)
    said = nearnash("run", *command(400, 40), "-o", path, "--quiet").stderr
    assert ("hs-dcfr_alt_g15 start again" in said) == ("--stop-at" not in more)
    assert "compute their earlier" not in said
    nearnash("run", *command(400, 40), "-o", whole)
    assert_same(path, whole)
    assert len(set(read(path, "recorded").max(axis=1))) > ("--stop-at" in more)


def test_recorded_checkpoints_stay_and_the_same_command_is_recognised(nearnash, tmp_path):
    path = tmp_path / "a.h5"
    nearnash("run", *grid(64, 4), "-o", path)
    before = read(path, "c1")[:, :6]
    nearnash("run", *grid(128, 4), "-o", path)
    assert read(path, "iteration").tolist() == [16, 32, 48, 64, 96, 128]
    assert (read(path, "c1")[:, :6, :4] == before).all()

    finished = path.read_bytes()
    for again in (grid(128, 4), [path], [path, "--iterations", 128, "--checkpoints", 4]):
        nearnash("run", *again, "-o", path)
    assert "6 checkpoints, not 8" in nearnash("run", *grid(128, 8), "-o", path, status=2).stderr
    assert path.read_bytes() == finished


def test_a_continuation_that_is_killed_on_the_way(nearnash, tmp_path):
    path, whole = tmp_path / "a.h5", tmp_path / "whole.h5"
    began = time.monotonic()
    nearnash("run", *grid(6000, 24), "-o", whole)
    seconds = time.monotonic() - began
    nearnash("run", *grid(1000, 4), "-o", path)
    chance = random.Random(2)
    for _ in range(6):
        with start(nearnash, "run", *grid(6000, 24), "--save-every", 0.005, "-o", path) as process:
            time.sleep(chance.uniform(0, seconds / 2))
            process.kill()
        assert (read(path, "recorded")[:, :6] >= 4).all()
        nearnash("report", path)
    nearnash("run", *grid(6000, 24), "-o", path)
    assert_same(path, whole)


def test_a_damaged_state_costs_only_time(nearnash, tmp_path):
    path, whole = tmp_path / "a.h5", tmp_path / "whole.h5"
    nearnash("run", *grid(32, 2), "-o", path)
    with h5py.File(path, "r+") as file:
        file["states/values"][7::500] = 0.25
    for output in (path, whole):
        nearnash("run", *grid(64, 4), "-o", output)
    assert_same(path, whole)


def test_format_1_computes_again_what_it_lacks(nearnash, tmp_path):
    path, whole = shutil.copy(FORMAT_1, tmp_path), tmp_path / "whole.h5"
    longer = ["--iterations", 16, "--checkpoints", 4]
    assert "compute their earlier" in nearnash("run", path, *longer, "-o", path).stderr
    assert read(path, "gap")[..., :2].tobytes() == read(FORMAT_1, "gap").tobytes()
    nearnash("run", FORMAT_1, *longer, "-o", whole)
    assert read(path, "gap")[:, 0] == pytest.approx(read(whole, "gap")[:, 0], abs=1e-14)
    assert read(path, "finished").all()


def test_shards_reuse_a_file_and_share_the_rest(nearnash, tmp_path):
    old, whole = tmp_path / "old.h5", tmp_path / "whole.h5"
    sized = ["--game", "sheriff", "--solvers", "rm+,dcfr", "--iterations", 32]
    nearnash("run", *sized, "--seeds", "0-15", "-o", old)
    larger = [*sized, "--seeds", "0-31"]
    parts = [tmp_path / f"part-{i}.h5" for i in range(2)]
    for i, part in enumerate(parts):
        done = nearnash("run", *larger, "--reuse", old, "--shard", f"{i}/2", "-o", part, "--json")
        assert [json.loads(done.stdout)[key] for key in ("pairs", "reused")] == [32, 16]
    nearnash("merge", *parts, "-o", tmp_path / "merged.h5")
    assert (read(tmp_path / "merged.h5", "cpu_seconds")[:16] == read(old, "cpu_seconds")).all()
    nearnash("run", *larger, "-o", whole)
    assert_same(tmp_path / "merged.h5", whole)

    other = [*larger, "--measures", "gap", "--reuse", old, "-o", tmp_path / "b.h5"]
    assert (
        "old.h5: cannot be reused: it has the measures" in nearnash("run", *other, status=2).stderr
    )


def test_shards_go_further_in_place(nearnash, tmp_path):
    parts = [tmp_path / f"part-{i}.h5" for i in range(2)]
    for iterations, checkpoints in ((16, 1), (64, 4)):
        for i, part in enumerate(parts):
            nearnash("run", *grid(iterations, checkpoints), "--shard", f"{i}/2", "-o", part)
    nearnash("merge", *parts, "-o", tmp_path / "merged.h5")
    nearnash("run", *grid(128, 8), "-o", tmp_path / "whole.h5")
    said = nearnash("run", *grid(128, 8), "-o", tmp_path / "merged.h5").stderr
    assert "compute their earlier" not in said
    assert_same(tmp_path / "merged.h5", tmp_path / "whole.h5")


def test_merge_joins_separate_grids(nearnash, tmp_path):
    def run(name, games, solvers, *more):
        options = ["--solvers", solvers, "--iterations", 16, *more, "-o", name]
        nearnash("run", "--game", *games, *options, cwd=tmp_path)

    (tmp_path / "entry.efg").write_text(EFG)
    run("a.h5", ["entry.efg"], "rm+")
    run("b.h5", ["entry.efg", "kuhn:players=3"], "dcfr")
    run("whole.h5", ["entry.efg", "kuhn:players=3"], "rm+,dcfr")
    run("other.h5", ["kuhn"], "rm+", "--checkpoints", 2)
    (tmp_path / "entry.efg").write_text(EFG.replace("2, 1", "2, 2"))
    run("changed.h5", ["entry.efg"], "rm")

    def merge(*files, status=0):
        return nearnash("merge", *files, "-o", "m.h5", status=status, cwd=tmp_path).stderr

    assert "has 2 checkpoints, not 16" in merge("a.h5", "other.h5", status=2)
    assert "its entry.efg is not the one" in merge("a.h5", "changed.h5", status=2)
    assert "1 more pairs" in merge("a.h5", "b.h5")
    done = nearnash("run", "m.h5", "-o", "m.h5", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["reused"] == 3
    assert_same(tmp_path / "m.h5", tmp_path / "whole.h5")


def test_report_takes_a_set_of_live_shards(nearnash, tmp_path):
    parts = [tmp_path / f"part-{i}.h5" for i in range(3)]
    for i, part in enumerate(parts):
        nearnash("run", *grid(32, 2), "--shard", f"{i}/3", "-o", part)
    nearnash("run", *grid(32, 2), "-o", tmp_path / "whole.h5")
    for table in ("checkpoints", "selected", "strategies"):
        exported = nearnash("export", *reversed(parts), "--table", table).stdout
        assert exported == nearnash("export", tmp_path / "whole.h5", "--table", table).stdout
    assert json.loads(nearnash("report", *parts, "--json").stdout)["complete"]

    some = nearnash("report", *parts[:2], "--json")
    assert not json.loads(some.stdout)["complete"] and "1 of its shards" in some.stderr
    with h5py.File(parts[0], "r+") as file:
        file["finished"][0] = 0
    assert "unfinished" in nearnash("report", *parts).stderr


def test_python_grows_a_grid_in_the_same_ways(tmp_path):
    options = {"solvers": "rm+,hs-dcfr", "progress": False}
    old = nn.run("sheriff", seeds="0-1", iterations=8, output=tmp_path / "old.h5", **options)
    options |= {"seeds": "0-3", "iterations": 16}
    with pytest.warns(UserWarning, match="hs-dcfr_alt_g15 start again"):
        parts = [
            nn.run("sheriff", reuse=old, shard=(i, 2), output=tmp_path / f"{i}.h5", **options)
            for i in range(2)
        ]
    whole = nn.run("sheriff", output=tmp_path / "whole.h5", **options)
    assert nn.report(parts).summary["complete"]
    assert np.array_equal(nn.open(parts).gap, nn.open(whole).gap)
    assert_same(nn.merge(*parts, output=tmp_path / "merged.h5"), whole)
