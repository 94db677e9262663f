import json

import h5py
import pytest
from stored import EFG, assert_same, read

GRID = ["--game", "sheriff", "kuhn:players=3", "entry.efg", "--seeds", "0-11"]
GRID += ["--iterations", "64", "--checkpoints", "4", "--measures", "all"]


def run_shards(nearnash, folder, count, grid):
    (folder / "entry.efg").write_text(EFG)
    names = [f"shard-{i}.h5" for i in range(count)]
    for i, name in enumerate(names):
        nearnash("run", *grid, "--shard", f"{i}/{count}", "-o", name, cwd=folder)
    return names


@pytest.mark.parametrize(
    ("count", "grid"),
    [
        (4, GRID),
        (3, [*GRID, "--stop-at", "0.5"]),
        (5, ["--game", "entry.efg", "--solvers", "rm+,path", "--iterations", "8"]),
    ],
    ids=["plain", "stop_at", "more shards than pairs"],
)
def test_merged_shards_are_the_unsharded_run(nearnash, tmp_path, count, grid):
    shards = run_shards(nearnash, tmp_path, count, grid)
    nearnash("run", *grid, "-o", "whole.h5", cwd=tmp_path)
    nearnash("merge", *reversed(shards), "-o", "merged.h5", cwd=tmp_path)
    for shard in shards:
        assert read(tmp_path / shard, "assigned").any(axis=1).all()
        nearnash("report", tmp_path / shard)
        (tmp_path / shard).unlink()
    (tmp_path / "entry.efg").unlink()

    assert_same(tmp_path / "merged.h5", tmp_path / "whole.h5")
    for table in ("checkpoints", "selected", "strategies"):
        merged, whole = (
            nearnash("export", tmp_path / name, "--table", table).stdout
            for name in ("merged.h5", "whole.h5")
        )
        assert merged == whole


def test_merge_names_every_problem(nearnash, tmp_path):
    shards = run_shards(nearnash, tmp_path, 4, GRID)
    other = [word.replace("0-11", "1-12") for word in GRID]
    nearnash("run", *other, "--shard", "2/4", "-o", "foreign.h5", cwd=tmp_path)
    (tmp_path / "copy.h5").write_bytes((tmp_path / shards[0]).read_bytes())
    with h5py.File(tmp_path / shards[1], "r+") as file:
        file["finished"][0] = 0

    given = ["foreign.h5", shards[0], "copy.h5", shards[1], shards[3], "gone.h5"]
    errors = nearnash("merge", *given, "-o", "merged.h5", status=2, cwd=tmp_path).stderr
    assert "foreign.h5: is not a shard of the same grid as shard-0.h5" in errors
    assert "copy.h5: repeats shard 0/4" in errors
    assert "shard-1.h5: is unfinished" in errors
    assert "shard 2/4 is missing" in errors
    assert "gone.h5: No such file" in errors
    assert not list(tmp_path.glob("merged*"))


def test_a_merged_file_is_kept_and_can_grow_but_a_shard_cannot(nearnash, tmp_path):
    shards = run_shards(nearnash, tmp_path, 2, GRID)
    nearnash("merge", *shards, "-o", "merged.h5", cwd=tmp_path)
    assert "--force" in nearnash("merge", *shards, "-o", "merged.h5", status=2, cwd=tmp_path).stderr

    larger = [word.replace("0-11", "0-12") for word in GRID]
    refused = nearnash("run", *larger, "--shard", "0/2", "-o", shards[0], status=2, cwd=tmp_path)
    assert "14 instances and 16 solvers, not 15" in refused.stderr
    assert "only a part" in nearnash("run", shards[0], "-o", "a.h5", status=2, cwd=tmp_path).stderr
    grown = nearnash("run", *larger, "-o", "merged.h5", "--json", cwd=tmp_path)
    assert json.loads(grown.stdout)["reused"] == 14 * 16
