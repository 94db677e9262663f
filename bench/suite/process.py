"""Runs a command, and measures its time and peak memory."""

import json
import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import Any

TIMED_OUT = 124  # The status of `timeout`.


class Failure(Exception):
    """A measurement could not be taken. The message is short enough for a table."""


@dataclass(frozen=True)
class Finished:
    wall: float
    cpu: float  # User and system time of all threads.
    peak_bytes: int
    output: str
    status: int

    def json(self) -> Any:
        return json.loads(self.output)


def execute(
    command: Sequence[object],
    folder: Path,
    cap: float,
    *,
    environment: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0,),
) -> Finished:
    """`cap` is in seconds of wall time."""
    with (
        TemporaryFile("w+") as output,
        TemporaryFile("w+") as errors,
        NamedTemporaryFile("w+") as peak,
    ):
        # A child's peak memory starts from its parent's, so a small program goes in between.
        measuring = ["time", "--quiet", "--format=%M", f"--output={peak.name}"]
        capping = ["timeout", "--foreground", "--kill-after=2", str(cap)]
        began = time.perf_counter()
        child = subprocess.Popen(
            [*measuring, *capping, *map(str, command)],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode not in statuses:
            if wall >= cap:
                raise Failure(f"stopped after {cap:g} s")
            last = "".join(errors.read().strip().splitlines()[-1:])
            raise Failure(f"failed with status {child.returncode}: {last[:160]}")
        cpu = usage.ru_utime + usage.ru_stime
        return Finished(wall, cpu, 1024 * int(peak.read()), output.read(), child.returncode)
