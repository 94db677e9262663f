"""Reads results files with h5py alone, as the manual describes them."""

import subprocess
import time

import h5py
import numpy as np

EFG = """EFG 2 R "Entry" { "Entrant" "Incumbent" }
p "" 1 1 "" { "in" "out" } 0
p "" 2 1 "" { "fight" "share" } 0
t "" 1 "" { -1, -1 }
t "" 2 "" { 2, 1 }
t "" 3 "" { 0, 3 }
"""


def best_profile(file, instance, solver, iterate="average"):
    tags = file[f"profiles/{iterate}_checkpoint"][instance, solver]
    counted = np.where(tags < file["recorded"][instance, solver], tags, -1)
    slot = counted.argmax()
    size = file["profiles/size"][instance]
    start = file["profiles/start"][instance] + (solver * len(tags) + slot) * size
    return counted[slot], file[f"profiles/{iterate}"][start : start + size]


def contents(path):
    """The bytes of every result but the timings."""
    with h5py.File(path) as file:
        found = {
            name: repr(item[()].tolist()) if item.dtype == object else item[()].tobytes()
            for name, item in file.items()
            if isinstance(item, h5py.Dataset) and name != "cpu_seconds"
        }
        for iterate in {"average", "current"} & set(file["profiles"]):
            for pair in np.ndindex(file["recorded"].shape):
                checkpoint, packed = best_profile(file, *pair, iterate)
                found[f"{iterate} {pair}"] = (checkpoint, packed.tobytes())
        return found


def assert_same(path, other):
    first, second = contents(path), contents(other)
    assert first.keys() == second.keys()
    assert [name for name in first if first[name] != second[name]] == []


def read(path, name):
    with h5py.File(path, locking=False) as file:
        return file[name][()]


def start(nearnash, *arguments):
    command = [nearnash.path, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def has_a_state(path):
    return any(path.parent.glob(f"{path.name}.work/states-[0-9]*"))


def wait_for_a_state(path, process):
    wait_for(lambda: has_a_state(path) or process.poll() is not None)
