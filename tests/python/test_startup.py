"""What the command does to start quickly: see kernels/startup and cmake/static_hdf5.cmake."""

import platform
import subprocess

import pytest
from stored import read

import nearnash as nn


def test_the_command_chooses_the_simd_target_that_highway_chooses_for_python(nearnash, tmp_path):
    ours, highways = tmp_path / "command.h5", tmp_path / "python.h5"
    nearnash("run", "--game", "kuhn", "--solvers", "rm+_alt_w1", "--iterations", 128, "-o", ours)
    nn.run("kuhn", solvers="rm+_alt_w1", iterations=128, output=highways)
    assert read(ours, "target").tobytes() == read(highways, "target").tobytes() != b""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="other processors load Highway")
def test_the_command_loads_no_library_that_is_slow_to_start(nearnash):
    loaded = subprocess.check_output(["ldd", nearnash.path], text=True)
    assert "libtbb" in loaded
    assert "libhwy" not in loaded
    if platform.freedesktop_os_release().get("VERSION_CODENAME") == "bookworm":
        assert "libhdf5_serial" not in loaded
