"""A build under test, and the folder in which it works."""

import csv
import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from .process import Failure, Finished, execute

T = TypeVar("T")

ROOT = Path(__file__).resolve().parents[2]
# Seconds after which any one process is taken to be stuck.
PROCESS_CAP = 150
# Seconds for which a quick command is repeated.
REPEAT_BUDGET = 0.3


@dataclass(frozen=True)
class Bench:
    build: Path
    folder: Path
    quick: bool = False
    full: bool = False
    match: str = ""
    holdem_peer: str | None = None
    earlier: "Bench | None" = None
    command: Path | None = None  # In place of the build's own.
    avx2_command: Path | None = None  # Of the same code, built without AVX-512.

    @property
    def program(self) -> Path:
        return self.command or self.build / "nearnash"

    @property
    def baseline(self) -> "Bench":
        if self.earlier is None:
            raise Failure("not measured: it needs --baseline")
        return self.earlier

    def on_avx2(self) -> "Bench":
        (folder := self.folder / "avx2").mkdir()
        earlier = self.earlier and self.earlier.on_avx2()
        return replace(self, folder=folder, command=self.avx2_command, earlier=earlier)

    @property
    def version(self) -> str:
        return self.nearnash("--version").output.split()[1]

    def sized(self, usual: T, quick: T) -> T:
        return quick if self.quick else usual

    def cap(self, usual: float) -> float:
        """The seconds that a side may take."""
        return usual * (10 if self.full else self.sized(1, 0.1))

    def chosen(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if re.search(self.match, name)]

    def execute(self, *command: object, **options: Any) -> Finished:
        return execute(command, self.folder, max(PROCESS_CAP, self.cap(PROCESS_CAP)), **options)

    def nearnash(self, *arguments: object) -> Finished:
        return self.execute(self.program, *arguments)

    def repeated(self, *arguments: object) -> Finished:
        """A shell repeats a quick command, and the times are then their mean."""
        ran = self.nearnash(*arguments)
        times = int(self.sized(REPEAT_BUDGET, 0.03) / ran.wall)
        if times < 2:
            return ran
        loop = f'for _ in {"x " * times}; do "$@" >/dev/null || exit; done'
        looped = self.execute("sh", "-c", loop, "sh", self.program, *arguments)
        return replace(ran, wall=looped.wall / times, cpu=looped.cpu / times)

    def ask(self, *arguments: object) -> Any:
        return self.nearnash(*arguments, "--json").json()

    def run(
        self,
        games: Sequence[object],
        solvers: str,
        iterations: int,
        checkpoints: int = 1,
        *options: object,
        threads: int = 1,
    ) -> Finished:
        """Writes run.h5."""
        grid = ["--game", *games, "--solvers", solvers, "--iterations", iterations]
        fixed = ["--threads", threads, "--quiet", "--force", "-o", "run.h5"]
        return self.nearnash("run", *grid, "--checkpoints", checkpoints, *options, *fixed)

    def exported(self, table: str = "checkpoints") -> list[dict[str, str]]:
        printed = self.nearnash("export", "run.h5", "--table", table).output
        return list(csv.DictReader(printed.splitlines()))

    def simd_target(self) -> str:
        self.run(["kuhn"], "rm+", 1)
        return self.exported("costs")[0]["target"]

    def worker(self, job: str, **arguments: object) -> Finished:
        """Calls "MODULE.FUNCTION" of the workers, with this build's Python package."""
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(str, [self.build / "python", ROOT])),
            # NumPy's idle threads would spin, and count as CPU time.
            "OPENBLAS_NUM_THREADS": "1",
        }
        call = ["-m", f"{__package__}.workers", *job.split("."), json.dumps(arguments)]
        return self.execute(sys.executable, *call, environment=environment)
