"""Runs a command, and measures its time and peak memory."""

import json
import os
import resource
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import Any


class Failure(Exception):
    """A measurement could not be taken. The message is short enough for a table."""


@dataclass(frozen=True)
class Finished:
    wall: float
    cpu: float  # User and system time of all threads.
    peak_bytes: int
    output: str

    def json(self) -> Any:
        return json.loads(self.output)


def execute(
    command: Sequence[object],
    folder: Path,
    *,
    environment: Mapping[str, str] | None = None,
    cpu_cap: int | None = None,
    statuses: Sequence[int] = (0,),
) -> Finished:
    def limit() -> None:
        assert cpu_cap is not None
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (cpu_cap, cpu_cap + 1))

    with (
        TemporaryFile("w+") as output,
        TemporaryFile("w+") as errors,
        NamedTemporaryFile("w+") as peak,
    ):
        began = time.perf_counter()
        # A child's peak memory starts from its parent's, so a small program goes in between.
        child = subprocess.Popen(
            ["time", "--quiet", "--format=%M", f"--output={peak.name}", *map(str, command)],
            cwd=folder,
            env=environment,
            stdout=output,
            stderr=errors,
            preexec_fn=limit if cpu_cap else None,
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - began
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode == 128 + signal.SIGXCPU:
            raise Failure(f"stopped at its cap of {cpu_cap} s")
        if child.returncode not in statuses:
            last = "".join(errors.read().strip().splitlines()[-1:])
            raise Failure(f"failed with status {child.returncode}: {last[:160]}")
        cpu = usage.ru_utime + usage.ru_stime
        return Finished(wall, cpu, 1024 * int(peak.read()), output.read())
