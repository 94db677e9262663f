"""Time and peak memory of grids of 10,000 and 100,000 small pairs, and of merging the larger.

usage: python3 bench/store_scale.py build/nearnash

The files go in a temporary folder under the present one, so that they are on a real disk.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOLVERS = 16
SHARDS = 4


def grid(pairs: int) -> list[str]:
    games = ["--game", "random_matrix:actions=3x3", "--seeds", f"1-{pairs // SOLVERS}"]
    return [*games, "--solvers", "pool16", "--iterations", "256", "--checkpoints", "8", "--quiet"]


def measure(label: str, command: list[str], output: Path) -> tuple[float, float]:
    began = time.monotonic()
    with subprocess.Popen([*command, "-o", str(output)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{label} failed")
    seconds, megabytes = time.monotonic() - began, usage.ru_maxrss / 1024
    print(
        f"{label:<16}{seconds:8.2f}{usage.ru_utime + usage.ru_stime:8.2f}"
        f"{megabytes:11.1f}{output.stat().st_size / 1e6:9.1f}"
    )
    return seconds, megabytes


def main(program: str) -> None:
    print(f"{'':<16}{'wall s':>8}{'CPU s':>8}{'memory MB':>11}{'file MB':>9}")
    with tempfile.TemporaryDirectory(dir=".") as name:
        folder = Path(name)
        small, large = (
            measure(f"{pairs:,} pairs", [program, "run", *grid(pairs)], folder / f"{pairs}.h5")
            for pairs in (10_000, 100_000)
        )
        shards = [folder / f"shard-{i}.h5" for i in range(SHARDS)]
        for i, shard in enumerate(shards):
            part = f"{i}/{SHARDS}"
            measure(f"shard {part}", [program, "run", *grid(100_000), "--shard", part], shard)
        measure("merge", [program, "merge", *map(str, shards)], folder / "merged.h5")
    print(f"ten times the pairs: {large[0] / small[0]:.1f} times the time,", end=" ")
    print(f"{large[1] / small[1]:.2f} times the memory")


if __name__ == "__main__":
    main(sys.argv[1])
