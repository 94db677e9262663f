"""Runs four shards on the test cluster and interrupts each in a different way.

usage: cluster.sh python scenario.py NEARNASH SLURM_ARGUMENT...

The jobs write grid.h5 in the present folder.
"""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

SHARDS = Path("grid.h5.shards")


def call(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wait_for(condition, pause=0.2):
    deadline = time.monotonic() + 90
    while not (found := condition()):
        assert time.monotonic() < deadline, call("squeue")
        time.sleep(pause)
    return found


def freeze_mid_run(shard):
    """Holds a shard's process still, so that it cannot finish before Slurm's signal comes."""
    wait_for((SHARDS / f"shard-{shard}.h5").exists, pause=0.005)
    # Only the cluster's own processes can be seen from here.
    pid = int(call("pgrep", "--full", "--", f" --shard={shard}/4 "))
    time.sleep(0.05)
    os.kill(pid, signal.SIGSTOP)
    return pid


def start(array, shard):
    call("scontrol", "release", f"{array}_{shard}")
    return freeze_mid_run(shard)


def main(program, *arguments):
    options = ["--shards", "4", "-o", "grid.h5", "--submit", "--", "--hold", "--comment=it's ours"]
    printed = call(program, "slurm", *arguments, *options).splitlines()
    array, merge = (line.split()[-1] for line in printed[-2:])
    assert call("squeue", "--noheader", "--format=%k").splitlines() == ["it's ours"] * 2
    call("scontrol", "release", merge)

    # Pre-empted by a job that needs the whole node. Slurm thaws a job before it ends it.
    start(array, 0)
    call("sbatch", "--partition=urgent", "--cpus-per-task=4", "--output=/dev/null", "--wrap=true")
    wait_for(lambda: "Restarts=1" in call("scontrol", "show", "job", f"{array}_0"))

    start(array, 1)
    call("scontrol", "requeue", f"{array}_1")

    # Warned of the time limit. The last task has the array's own job id, a trap for requeueing.
    call("scontrol", "release", f"{array}_2")
    pid = start(array, 3)
    call("scancel", "--batch", "--signal=USR1", f"{array}_3")
    wait_for(lambda: "ShdPnd:\t" + "0" * 16 not in Path(f"/proc/{pid}/status").read_text())
    os.kill(pid, signal.SIGCONT)

    wait_for(lambda: not call("squeue", "--noheader"))


if __name__ == "__main__":
    main(*sys.argv[1:])
