"""The run command, and the file that it writes."""

import json
import os
import pty
import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
import xarray
from stored import EFG, assert_same, best_profile, read, start, wait_for

VERSION_1 = Path(__file__).resolve().parents[1] / "data" / "format_1.h5"
GRID = {
    "--game": "sheriff",
    "--seeds": "0-2",
    "--solvers": "rm+_alt_w1,pcfr+_alt_w2",
    "--iterations": 64,
    "--checkpoints": 4,
}


def grid(**changes):
    options = GRID | {"--" + key.replace("_", "-"): value for key, value in changes.items()}
    return [f"{key}={value}" for key, value in options.items()]


@pytest.fixture
def done(nearnash, tmp_path):
    nearnash("run", *grid(), "-o", tmp_path / "done.h5")
    return tmp_path / "done.h5"


@pytest.mark.parametrize("engine", ["h5netcdf", "netcdf4"])
def test_plain_xarray_reads_labelled_axes(nearnash, tmp_path, engine):
    path = tmp_path / "mixed.h5"
    nearnash("run", *grid(measures="all"), "--game", "kuhn:players=3", "-o", path)
    with xarray.open_dataset(path, engine=engine) as data:
        assert dict(data.sizes) == {"instance": 4, "solver": 2, "iteration": 4, "player": 3}
        assert data.iteration.values.tolist() == [16, 32, 48, 64]
        assert data.gap.game.values.tolist() == ["sheriff"] * 3 + ["kuhn"]
        assert data.params.values[1] == "seed=1"
        assert (data.gap == data.player_gain.max("player")).all()
        assert (data.gap <= data.c1 + 1e-12).all()
        assert data.player_gain.sel(player=3, instance=[0, 1, 2]).isnull().all()
        assert data.finished.all() and (data.gradients > 0).all()
        assert all(isinstance(name, str) and name for name in data.target.values.flat)
        assert data.attrs["build"].startswith("nearnash ")


def test_the_stored_profile_is_the_best_and_has_the_verified_gap(nearnash, tmp_path):
    (tmp_path / "a.nfg").write_text('NFG 1 R "" { "A" "B" } { 2 2 }\n3 1 0 2 1 4 2 0\n')
    nearnash("run", "--game", "a.nfg", "--iterations", 50, "-o", "a.h5", cwd=tmp_path)
    row, column = np.array([[3, 1], [0, 2]]), np.array([[1, 4], [2, 0]])
    with h5py.File(tmp_path / "a.h5") as file:
        for solver in range(16):
            checkpoint, packed = best_profile(file, 0, solver)
            x, y = packed.reshape(2, 2)
            gains = [max(row @ y) - x @ row @ y, max(x @ column) - x @ column @ y]
            parts = ("player_regret", "player_correction", "player_c1_term")
            bounds = sum(file[part][0, solver] for part in parts) / file["stakes"][0]
            assert checkpoint == bounds.max(axis=1).argmin()
            assert file["verified_gain"][0, solver] == pytest.approx(gains, abs=1e-12)
            assert file["player_gain"][0, solver, checkpoint] == pytest.approx(gains, abs=1e-12)


def test_a_finished_file_is_left_untouched(nearnash, done):
    before = done.read_bytes(), done.stat().st_mtime_ns
    summary = json.loads(nearnash("run", *grid(), "-o", done, "--json").stdout)
    assert (summary["complete"], summary["reused"]) == (True, 6)
    assert (done.read_bytes(), done.stat().st_mtime_ns) == before
    assert list(done.parent.iterdir()) == [done]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"iterations": 32}, "64 iterations, not 32"),
        ({"checkpoints": 8}, "4 checkpoints, not 8"),
        ({"spacing": "log"}, "spacing"),
        ({"measures": "gap"}, "measures c1,gap,c0, not c1,gap"),
        ({"stop_at": 0.5}, "stop-at none, not 0.5"),
        ({"seeds": "1-5"}, "sheriff:seed=0"),
        ({"solvers": "rm+_alt_w1"}, "pcfr+_alt_w2"),
        ({"shard": "0/2"}, "a whole grid, not shard 0/2"),
    ],
)
def test_another_configuration_is_refused_by_name(nearnash, done, change, named):
    before = done.read_bytes()
    assert named in nearnash("run", *grid(**change), "-o", done, status=2).stderr
    assert done.read_bytes() == before
    nearnash("run", *grid(**change), "-o", done, "--force")
    assert done.read_bytes() != before


def test_a_grid_grows_without_running_old_pairs_again(nearnash, done):
    seconds = read(done, "cpu_seconds")
    done.chmod(0o600)
    larger = grid(seeds="5,0-2", solvers="pcfr+_alt_w2,path,rm+_alt_w1")
    larger += ["--game", "kuhn:players=3"]
    assert json.loads(nearnash("run", *larger, "-o", done, "--json").stdout)["reused"] == 6
    assert (read(done, "cpu_seconds")[1:4, [2, 0]] == seconds).all()
    assert done.stat().st_mode & 0o777 == 0o600
    nearnash("run", *larger, "-o", done.with_name("fresh.h5"))
    assert_same(done, done.with_name("fresh.h5"))


def test_under_stop_at_only_instances_can_be_added(nearnash, tmp_path):
    path = tmp_path / "a.h5"
    nearnash("run", *grid(stop_at=1), "-o", path)
    assert read(path, "recorded").min() < 4
    more = grid(stop_at=1, solvers=GRID["--solvers"] + ",dcfr")
    assert "stop-at" in nearnash("run", *more, "-o", path, status=2).stderr
    for output in (path, tmp_path / "b.h5"):
        nearnash("run", *grid(stop_at=1, seeds="0-4"), "-o", output)
    assert_same(path, tmp_path / "b.h5")


def test_a_file_repeats_its_experiment_without_the_games(nearnash, tmp_path):
    game = tmp_path / "entrée.efg"
    game.write_text(EFG)
    arguments = [*grid(spacing="log", measures="all"), "--game", game, "-o", tmp_path / "a.h5"]
    nearnash("run", *arguments)
    game.write_text(EFG.replace("2, 1", "2, 2"))
    assert "entrée.efg, which has changed" in nearnash("run", *arguments, status=2).stderr
    game.unlink()
    nearnash("run", tmp_path / "a.h5", "-o", tmp_path / "b.h5")
    assert_same(tmp_path / "a.h5", tmp_path / "b.h5")
    nearnash("run", tmp_path / "b.h5", "--iterations", 99, "-o", tmp_path / "c.h5")
    assert read(tmp_path / "c.h5", "iteration").tolist() == [1, 5, 21, 99]
    assert read(tmp_path / "c.h5", "games/text").tobytes().decode() == EFG


def test_a_run_continues_from_another_folder(nearnash, tmp_path):
    folder = tmp_path / "study"
    folder.mkdir()
    (folder / "game.efg").write_text(EFG)
    (folder / "e.toml").write_text('games = ["game.efg"]\niterations = 64\ncheckpoints = 4\n')
    nearnash("run", "study/e.toml", "--solvers", "rm+", "-o", "study/e.h5", cwd=tmp_path)
    done = nearnash("run", "e.toml", "--solvers", "rm+,dcfr", "-o", "e.h5", cwd=folder)
    assert "2 pairs finished, 1 of them earlier" in done.stdout


def test_force_never_replaces_the_game_by_its_answer(nearnash, tmp_path):
    game = tmp_path / "game.csv"
    game.write_text("3,-1\n0,2\n")
    for command in (["solve"], ["run", "--game"]):
        assert "itself" in nearnash(*command, game, "-o", game, "--force", status=2).stderr
    assert game.read_text() == "3,-1\n0,2\n"


def test_a_refused_game_is_named_and_the_others_run(nearnash, tmp_path):
    (tmp_path / "bad.efg").write_text(EFG[:60])
    games = ["--game", "bad.efg", "gone.efg", "-o", "a.h5"]
    assert "bad.efg" in nearnash("run", *games, status=2, cwd=tmp_path).stderr
    assert os.listdir(tmp_path) == ["bad.efg"]
    errors = nearnash("run", *grid(), *games, status=2, cwd=tmp_path).stderr
    assert "bad.efg" in errors and "gone.efg" in errors
    assert read(tmp_path / "a.h5", "finished").sum() == 6


@pytest.mark.parametrize(
    "bad",
    ["--shard=4/4", "--shard=1", "--shard=0/0", "--threads=-1", "--save-every=0", "--game=chess"],
)
def test_bad_options_are_refused_before_any_work(nearnash, tmp_path, bad):
    nearnash("run", *grid(), bad, "-o", tmp_path / "a.h5", status=2)
    assert os.listdir(tmp_path) == []


def truncate(path):
    os.truncate(path, path.stat().st_size - 100)


def make_foreign(path):
    with h5py.File(path, "w") as file:
        file["gap"] = [1.0]


def make_newer(path):
    with h5py.File(path, "r+") as file:
        file.attrs["nearnash_format"] = 3


def resize_a_column(path):
    with h5py.File(path, "r+") as file:
        del file["c1"]
        file["c1"] = [1.0]


def overcount(path):
    with h5py.File(path, "r+") as file:
        file["recorded"][0, 0] = 5


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (truncate, "truncated"),
        (make_foreign, "not a nearnash results file"),
        (make_newer, "format version 3"),
        (resize_a_column, "'c1'"),
        (overcount, "damaged"),
        (lambda path: path.write_text("my notes"), "not a nearnash results file"),
    ],
)
def test_any_other_file_gets_a_clear_error_and_is_not_modified(nearnash, done, spoil, named):
    spoil(done)
    before = done.read_bytes()
    other = done.with_name("other.h5")
    for command in (
        ["run", *grid(), "-o", done],
        ["run", done, "-o", other]
        if spoil not in (overcount, resize_a_column)
        else ["report", done],
        ["merge", done, "-o", other],
        ["report", done],
    ):
        errors = nearnash(*command, status=2).stderr
        assert named in errors and "done.h5" in errors and "HDF5-DIAG" not in errors
    assert done.read_bytes() == before
    assert list(done.parent.iterdir()) == [done]


def test_a_compressed_copy_reads_the_same(nearnash, done):
    packed = done.with_name("packed.h5")
    subprocess.run(["h5repack", "-f", "GZIP=1", done, packed], check=True)
    for table in ("checkpoints", "strategies"):
        exports = [nearnash("export", path, "--table", table).stdout for path in (done, packed)]
        assert exports[0] == exports[1]


def test_format_1_opens_whole_and_can_grow(nearnash, tmp_path):
    """Never regenerate this file: it stands for those that users hold."""
    path = shutil.copy(VERSION_1, tmp_path)
    expected = VERSION_1.with_suffix(".csv").read_text().splitlines()
    header, *rows = nearnash("export", path, "--table", "checkpoints").stdout.splitlines()
    kept = [header.split(",").index(name) for name in expected[0].split(",")]
    assert [",".join(row.split(",")[i] for i in kept) for row in rows] == expected[1:]
    assert "fight" in nearnash("export", path, "--table", "strategies").stdout
    solvers = "rm+_alt_w1,path,dcfr"
    grown = nearnash("run", path, "--solvers", solvers, "-o", path, "--json")
    assert json.loads(grown.stdout)["reused"] == 4


def test_a_terminal_gets_a_bar_with_an_estimate(nearnash, tmp_path):
    screen, terminal = pty.openpty()
    command = [nearnash.path, "run", *grid(iterations=10**10), "-o", tmp_path / "a.h5"]
    with subprocess.Popen(command, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        try:
            while b" left" not in shown:
                shown += os.read(screen, 1000)
        finally:
            process.terminate()
    os.close(screen)
    assert shown.startswith(b"\r[") and b"0/6 pairs" in shown


def test_a_second_writer_is_refused_under_any_name(nearnash, tmp_path):
    path, link = tmp_path / "a.h5", tmp_path / "link.h5"
    link.symlink_to(path)
    endless = grid(iterations=10**10)
    with start(nearnash, "run", *endless, "--threads", 1, "-o", link) as first:
        try:
            wait_for(path.exists)
            for second in (["-o", path], ["-o", link], ["-o", path, "--force"]):
                assert "another process" in nearnash("run", *endless, *second, status=2).stderr
            report = json.loads(nearnash("report", path, "--json").stdout)
            assert report["complete"] is False
        finally:
            first.terminate()
