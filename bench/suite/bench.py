"""The programs under test, and the folder in which they work."""

import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from .process import Finished, execute

T = TypeVar("T")

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Bench:
    build: Path
    folder: Path
    quick: bool
    full: bool
    peer_bytes: float

    @property
    def program(self) -> Path:
        return self.build / "nearnash"

    def sized(self, usual: T, quick: T) -> T:
        return quick if self.quick else usual

    def nearnash(self, *arguments: object) -> Finished:
        return execute([self.program, *arguments], self.folder)

    def ask(self, *arguments: object) -> Any:
        return self.nearnash(*arguments, "--json").json()

    def run(self, *arguments: object, threads: int = 1, output: str = "run.h5") -> Finished:
        fixed = ["--threads", threads, "--quiet", "--force", "-o", output]
        return self.nearnash("run", *arguments, *fixed)

    def worker(self, job: str, cpu_cap: int | None = None, **arguments: object) -> Finished:
        """Calls "MODULE.FUNCTION" of the workers."""
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(str, [self.build / "python", ROOT])),
            # NumPy's idle threads would spin, and count as CPU time.
            "OPENBLAS_NUM_THREADS": "1",
        }
        call = [*job.split("."), json.dumps(arguments)]
        command = [sys.executable, "-m", f"{__package__}.workers", *call]
        return execute(command, self.folder, environment=environment, cpu_cap=cpu_cap)

    def game_file(self, game: str, file: str) -> str:
        """Writes a built-in game, or one of OpenSpiel's, whose parameters are in parentheses."""
        if "(" in game:
            self.worker("openspiel.write_efg", game=game, output=file)
        else:
            self.nearnash("convert", game, file, "--force")
        return file
