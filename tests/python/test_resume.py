"""Whatever ends a run, the same command finishes it with the same bits."""

import json
import os
import random
import resource
import shlex
import signal
import subprocess
import time

import h5py
import numpy as np
import pytest
from stored import assert_same, best_profile, has_a_state, read, start, wait_for, wait_for_a_state

KILLS = int(os.environ.get("NEARNASH_KILLS", "12"))
GRID = ["--game", "sheriff", "kuhn:players=3", "--seeds", "0-4", "--solvers", "pool16,path"]
GRID += ["--iterations", "4000", "--checkpoints", "16", "--measures", "gap,current_gap"]
OFTEN = ["--save-every", "0.005"]


def run_timed(nearnash, grid, path):
    began = time.monotonic()
    nearnash("run", *grid, "--threads", 1, "-o", path)
    return time.monotonic() - began


@pytest.fixture(scope="module")
def whole(nearnash, tmp_path_factory):
    path = tmp_path_factory.mktemp("resume") / "whole.h5"
    nearnash("run", *GRID, "-o", path)
    return path


def check_what_is_counted(nearnash, path, whole):
    subprocess.run(["h5dump", path], check=True, stdout=subprocess.DEVNULL)
    report = json.loads(nearnash("report", path, "--json").stdout)
    with h5py.File(path) as file, h5py.File(whole) as reference:
        assert report["complete"] == file["finished"][()].all()
        c1, recorded = reference["c1"][()], file["recorded"][()]
        counted = np.arange(c1.shape[-1]) < recorded[..., None]
        assert file["c1"][()][counted].tobytes() == c1[counted].tobytes()
        for pair in np.argwhere((recorded > 0) & (file["finished"][()] == 0)):
            checkpoint, packed = best_profile(file, *pair)
            assert checkpoint == c1[tuple(pair)][: recorded[tuple(pair)]].argmin()
            assert np.isfinite(packed).all()


def interrupt(nearnash, grid, path, how=signal.SIGTERM):
    """Leaves a new file with a run half done. The signal may come between runs, or too late."""
    for _ in range(20):
        path.unlink(missing_ok=True)
        with start(nearnash, "run", *grid, *OFTEN, "--threads", 1, "-o", path) as process:
            wait_for_a_state(path, process)
            process.send_signal(how)
            errors = process.communicate()[1]
        if process.returncode != 0 and has_a_state(path):
            break
    assert "stopped and saved" in errors
    assert process.returncode == 128 + how
    assert not read(path, "finished").all()


@pytest.mark.parametrize("options", [[], ["--stop-at", "2e-4"]], ids=["plain", "stop_at"])
def test_kills_at_random_moments_lose_nothing(nearnash, tmp_path, options):
    grid, whole, path = GRID + options, tmp_path / "whole.h5", tmp_path / "killed.h5"
    seconds = run_timed(nearnash, grid, whole)
    chance = random.Random(1)
    kills = 0
    while kills < KILLS:
        threads = chance.randint(1, 3)
        with start(nearnash, "run", *grid, *OFTEN, "--threads", threads, "-o", path) as process:
            if chance.random() < 0.5:  # Else a short grid might always die before it has a file.
                wait_for(path.exists)
            time.sleep(chance.uniform(0, seconds / 3))
            process.kill()
            errors = process.communicate()[1]
        assert process.returncode in (0, -signal.SIGKILL), errors
        if process.returncode == 0:
            assert_same(path, whole)
            path.unlink()
        elif path.exists():
            kills += 1
            check_what_is_counted(nearnash, path, whole)
    nearnash("run", *grid, "-o", path)
    assert_same(path, whole)
    assert sorted(os.listdir(tmp_path)) == ["killed.h5", "whole.h5"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGXCPU])
def test_a_signal_saves_and_stops(nearnash, tmp_path, whole, how):
    interrupt(nearnash, GRID, tmp_path / "a.h5", how)
    check_what_is_counted(nearnash, tmp_path / "a.h5", whole)
    nearnash("run", *GRID, "--threads", 2, "-o", tmp_path / "a.h5")
    assert_same(tmp_path / "a.h5", whole)


def test_a_signal_stops_a_run_that_is_still_reading_its_game(nearnash, tmp_path):
    game, path = tmp_path / "endless.efg", tmp_path / "a.h5"
    os.mkfifo(game)
    with start(nearnash, "run", "--game", game, "-o", path) as process, game.open("w"):
        process.terminate()
        assert "stopped before any run started" in process.communicate(timeout=60)[1]
    assert process.returncode == 128 + signal.SIGTERM
    nearnash("run", "--game", "kuhn", "--iterations", 16, "-o", path)
    assert read(path, "finished").all()


def test_damaged_states_cost_only_time(nearnash, tmp_path, whole):
    interrupt(nearnash, GRID, tmp_path / "a.h5")
    for states in (tmp_path / "a.h5.work").iterdir():
        damaged = bytearray(states.read_bytes())
        damaged[100::1000] = bytes(byte ^ 0x40 for byte in damaged[100::1000])
        states.write_bytes(damaged[:-50])
    nearnash("run", *GRID, "-o", tmp_path / "a.h5")
    assert_same(tmp_path / "a.h5", whole)


def test_an_unfinished_grid_can_grow(nearnash, tmp_path, whole):
    smaller = [word.replace("0-4", "1-3").replace(",path", "") for word in GRID]
    interrupt(nearnash, smaller, tmp_path / "a.h5")
    nearnash("run", *GRID, "-o", tmp_path / "a.h5")
    assert_same(tmp_path / "a.h5", whole)


def test_runs_begun_with_other_arithmetic_start_again(nearnash, tmp_path, whole):
    path = tmp_path / "a.h5"
    interrupt(nearnash, GRID, path)
    with h5py.File(path, "r+") as file:
        file.attrs["arithmetic"] = file.attrs["build"] = "another build"
        file["c1"][()] += 1e-9 * (file["finished"][()] == 0)[..., None]
    assert "start again" in nearnash("run", *GRID, "-o", path).stderr
    assert_same(path, whole)
    with h5py.File(path) as file:
        assert file.attrs["build"].startswith("another build\nnearnash ")


def test_a_compressed_copy_of_an_unfinished_file_resumes(nearnash, tmp_path, whole):
    interrupt(nearnash, GRID, tmp_path / "a.h5")
    subprocess.run(["h5repack", "-f", "GZIP=1", "a.h5", "b.h5"], check=True, cwd=tmp_path)
    nearnash("run", *GRID, "-o", tmp_path / "b.h5")
    assert_same(tmp_path / "b.h5", whole)


@pytest.mark.parametrize("share", [0.001, 0.3, 0.9])
def test_a_write_error_leaves_a_file_that_resumes(nearnash, tmp_path, whole, share):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * whole.stat().st_size),) * 2)

    def fail():
        failed = nearnash("run", *GRID, "-o", path, status=1, preexec_fn=limit_file_size)
        assert "cannot write" in failed.stderr and "File too large" in failed.stderr

    path = tmp_path / "a.h5"
    fail()
    assert os.listdir(tmp_path) == []
    interrupt(nearnash, GRID, path)
    fail()
    check_what_is_counted(nearnash, path, whole)
    nearnash("run", *GRID, "-o", path)
    assert_same(path, whole)


@pytest.mark.parametrize("share", [0.01, 0.5, 1.01])
def test_a_full_disk_leaves_a_file_that_resumes(nearnash, tmp_path, whole, share):
    """The disk fills in the file's first bytes, in its values, or at the first saved state."""
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*private, "true"], check=False).returncode != 0:
        pytest.skip("needs a mount namespace")
    run = shlex.join([nearnash.path, "run", *GRID, *OFTEN, "-o", "disk/a.h5"])
    script = f"""
        mkdir disk && mount -t tmpfs -o size={int(share * whole.stat().st_size)} none disk
        {run}; echo "status $?"; cp -r disk kept"""
    full = subprocess.run(
        [*private, script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert full.stdout == "status 1\n" and "No space left on device" in full.stderr

    path = tmp_path / "kept" / "a.h5"
    assert path.exists() == (share > 1)
    if path.exists():
        check_what_is_counted(nearnash, path, whole)
    nearnash("run", *GRID, "-o", path)
    assert_same(path, whole)
