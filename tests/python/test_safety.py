"""A grid loses no work and hides no damage."""

import ctypes
import fcntl
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from stored import EFG, read, start, wait_for

import nearnash as nn

DATA = Path(__file__).resolve().parents[1] / "data"
SMALL = ["--game", "kuhn", "--solvers", "rm+", "--iterations", 8]
ENDLESS = ["--game", "kuhn", "--solvers", "rm+", "--iterations", 10**12, "--save-every", 0.05]


@pytest.fixture(scope="module")
def finished(nearnash, tmp_path_factory):
    folder = tmp_path_factory.mktemp("safety")
    (folder / "entry.efg").write_text(EFG)
    grid = ["--game", "entry.efg", "sheriff", "--solvers", "rm+,dcfr", "--iterations", 64]
    nearnash("run", *grid, "--measures", "gap,current_gap", "-o", "done.h5", cwd=folder)
    return folder / "done.h5"


def zero_the_last_fifth(path):
    whole = path.read_bytes()
    kept = len(whole) * 4 // 5
    path.write_bytes(whole[:kept] + bytes(len(whole) - kept))


@pytest.mark.parametrize("name", ["format_1.h5", "format_2.h5", None])
def test_a_zeroed_end_is_noticed(nearnash, tmp_path, finished, name):
    path = Path(shutil.copy(DATA / name if name else finished, tmp_path))
    zero_the_last_fifth(path)
    for command in (["report"], ["export", "--table", "strategies"], ["merge", "-o", "m.h5"]):
        errors = nearnash(*command, path, status=2, cwd=tmp_path).stderr
        assert f"{path.name}: is damaged" in errors
    with pytest.raises(nn.InputError, match="damaged"):
        nn.open(path)


@pytest.mark.parametrize(
    ("dataset", "named"),
    [
        ("gap", "the checkpoints of dcfr_alt_w2 on sheriff:seed=0"),
        ("player_regret", "the checkpoints of"),
        ("timing/seconds", "the checkpoints of"),
        ("verified_gain", "the final values of"),
        ("profiles/average_checkpoint", "the final values of"),
        ("profiles/average", "the stored profile of"),
        ("profiles/current", "the stored profile of"),
        ("stakes", "the list of its games"),
        ("iteration", "the list of its games"),
        ("games/text", "the text of entry.efg"),
    ],
)
def test_one_changed_bit_is_noticed_and_named(nearnash, tmp_path, finished, dataset, named):
    path = Path(shutil.copy(finished, tmp_path))
    with h5py.File(path, "r+") as file:
        values = file[dataset][()]
        flat = values.reshape(-1)
        last = np.flatnonzero(np.isfinite(flat))[-1]
        flat.view(np.uint8)[last * flat.itemsize] ^= 1
        if dataset in ("profiles/average", "profiles/current"):  # Whichever slot is in use.
            flat.view(np.uint8)[(last - file["profiles/size"][1]) * flat.itemsize] ^= 1
        file[dataset][...] = values
    before = path.read_bytes()
    for command in (["run", path, "-o", path], ["merge", path, "-o", tmp_path / "m.h5"]):
        errors = nearnash(*command, status=2).stderr
        assert "done.h5: is damaged" in errors and named in errors
    assert path.read_bytes() == before and not (tmp_path / "m.h5").exists()


@pytest.mark.parametrize("dataset", ["profiles/average", "regret_bound", "target"])
def test_format_1_shows_values_that_no_run_leaves(nearnash, tmp_path, dataset):
    path = shutil.copy(DATA / "format_1.h5", tmp_path)
    with h5py.File(path, "r+") as file:
        file[dataset][...] = np.zeros_like(file[dataset])
    assert "is damaged, in" in nearnash("report", path, status=2).stderr


def test_format_2_opens_whole_and_can_go_on(nearnash, tmp_path):
    """Never regenerate this file: it stands for those that users hold."""
    path = shutil.copy(DATA / "format_2.h5", tmp_path)
    data = nn.open(path)
    assert np.array_equal(data.gap, read(path, "gap"), equal_nan=True) and data.finished.all()
    assert "fight" in nearnash("export", path, "--table", "strategies").stdout
    nearnash("run", path, "--iterations", 16, "-o", path)
    assert read(path, "gap")[..., :2].tobytes() == data.gap.values.tobytes()


def test_force_never_replaces_the_experiment(nearnash, tmp_path):
    experiment = tmp_path / "e.toml"
    experiment.write_text('games = "kuhn"\niterations = 8\n')
    for command in (["run"], ["slurm", "--shards", 1]):
        assert (
            "itself" in nearnash(*command, experiment, "-o", experiment, "--force", status=2).stderr
        )
    with pytest.raises(nn.InputError, match="itself"):
        nn.run(experiment=experiment, output=experiment, force=True)
    assert experiment.read_text().startswith("games")


def test_force_never_replaces_a_rule_file(nearnash, tmp_path):
    rule, text = tmp_path / "mine.rule", "state R\nR += r\nplay max(R, 0)\n"
    rule.write_text(text)
    experiment = tmp_path / "e.toml"
    experiment.write_text('games = "kuhn"\nrule_files = ["mine.rule"]\n')
    for grid in ([experiment], ["--game", "kuhn", "--rule-file", rule]):
        for command in (["run"], ["slurm", "--shards", 1]):
            assert "itself" in nearnash(*command, *grid, "-o", rule, "--force", status=2).stderr
    with pytest.raises(nn.InputError, match="itself"):
        nn.run("kuhn", rule_files=[rule], output=rule, force=True)
    assert rule.read_text() == text


def test_an_output_that_is_deleted_ends_the_run(nearnash, tmp_path):
    path = tmp_path / "a.h5"
    with start(nearnash, "run", *ENDLESS, "-o", path) as process:
        try:
            wait_for(lambda: any(tmp_path.glob("a.h5.work/states-[0-9]*")))
            path.unlink()
            printed, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (process.returncode, printed) == (1, "") and "a.h5: was deleted" in errors


def without_root():
    """Root may write anywhere, until it gives up that capability."""
    drop_from_bounding_set, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_from_bounding_set, override_permissions)


def test_an_output_that_cannot_be_written_is_refused_before_the_work(nearnash, tmp_path):
    path = tmp_path / "a.h5"
    nearnash("run", *SMALL, "-o", path)
    path.chmod(0o444)
    folder = tmp_path / "closed"
    folder.mkdir(0o555)
    for output in (path, folder / "a.h5"):
        refused = nearnash("run", *ENDLESS, "-o", output, status=2, preexec_fn=without_root)
        assert "Permission denied" in refused.stderr
    assert read(path, "iteration")[-1] == 8


@pytest.mark.parametrize("how", ["SIGHUP", "SIGQUIT", "SIGUSR2", "SIGALRM", "SIGRTMIN"])
def test_any_signal_that_can_be_caught_saves(nearnash, tmp_path, how):
    number = getattr(signal, how)
    command = [nearnash.path, "run", *map(str, ENDLESS), "-o", tmp_path / "a.h5"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        wait_for(lambda: any(tmp_path.glob("a.h5.work/states-[0-9]*")))
        process.send_signal(number)
        assert b"stopped and saved" in process.communicate(timeout=60)[1]
    assert process.returncode == 128 + number


def test_a_game_that_does_not_fit_in_memory_is_named_and_left_out(nearnash, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20,) * 2)

    huge = "random_matrix:actions=5000x5000"
    options = ["--game", huge, "--threads", 1, "-o", tmp_path / "a.h5"]
    errors = nearnash("run", *SMALL, *options, status=2, preexec_fn=limit).stderr
    assert "left out: random_matrix:actions=5000x5000" in errors and "fit in memory" in errors
    assert read(tmp_path / "a.h5", "finished").tolist() == [[1]]


def hold_as_another_host(folder, silent_for, reaches_here=True):
    folder.mkdir()
    lock = (folder / "lock").open("w")
    lock.write("another-host")
    lock.flush()
    if reaches_here:
        fcntl.flock(lock, fcntl.LOCK_EX)
    os.utime(folder / "lock", (time.time() - silent_for,) * 2)
    return lock


def test_a_dead_hosts_lock_is_taken_over(nearnash, tmp_path):
    with hold_as_another_host(tmp_path / "a.h5.work", silent_for=600):
        nearnash("run", *SMALL, "-o", tmp_path / "a.h5")
    assert os.listdir(tmp_path) == ["a.h5"]


@pytest.mark.parametrize("reaches_here", [True, False])
def test_a_live_hosts_lock_is_respected(nearnash, tmp_path, reaches_here):
    with (
        hold_as_another_host(tmp_path / "a.h5.work", 0, reaches_here),
        start(nearnash, "run", *SMALL, "-o", tmp_path / "a.h5") as process,
    ):
        wait_for(lambda: os.utime(tmp_path / "a.h5.work/lock") or process.poll() is not None)
        assert "another process" in process.communicate()[1]
    assert os.listdir(tmp_path) == ["a.h5.work"]


def test_hdf5_is_left_as_other_users_in_the_process_set_it(tmp_path):
    """Through the library that nearnash itself loaded, as h5py does under conda."""
    if not hasattr(ctypes.CDLL(nn._core.__file__), "H5Fcreate"):
        pytest.skip("this build has an HDF5 of its own, which nobody else can use")
    script = """
import ctypes, nearnash
nearnash.run("kuhn", solvers="rm+", iterations=8, output="a.h5", progress=False)
hdf5 = ctypes.CDLL(nearnash._core.__file__)
hdf5.H5Fcreate.restype = hdf5.H5Gcreate2.restype = hid = ctypes.c_int64
file = hdf5.H5Fcreate(b"mine.h5", 2, hid(0), hid(0))
hdf5.H5Gcreate2(hid(file), b"kept", hid(0), hid(0), hid(0))
hdf5.H5Fopen(b"absent.h5", 0, hid(0))
"""
    path = {**os.environ, "PYTHONPATH": str(Path(nn.__file__).parents[1])}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=path, capture_output=True, check=True
    )
    assert b"HDF5-DIAG" in done.stderr
    with h5py.File(tmp_path / "mine.h5") as file:
        assert "kept" in file
