import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Program:
    """The built command. Calling it checks the exit status and returns the finished process."""

    path = os.environ.get("NEARNASH_PROGRAM", str(ROOT / "build" / "nearnash"))

    def __call__(self, *arguments, status=0, **options):
        command = [self.path, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
        assert done.returncode == status, done.stderr
        return done


@pytest.fixture(scope="session")
def nearnash():
    return Program()
