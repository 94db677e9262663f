"""What the Python package adds to the engine's time. It needs `nearnash` importable and on PATH."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import nearnash


def seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def process_seconds(*command: object) -> float:
    words = [str(word) for word in command]
    return seconds(lambda: subprocess.run(words, check=True, stdout=subprocess.DEVNULL))


def small_games() -> None:
    games = np.random.default_rng(0).uniform(-1, 1, (1000, 2, 3, 3))
    times = [1e3 * seconds(nearnash.solve, game) for game in games]
    median, high = np.percentile(times, [50, 90])
    print(f"3x3 solve: median {median:.3f} ms, 90th percentile {high:.3f} ms")


def grid(path: Path, iterations: int, repeats: int) -> None:
    """Whole processes, so Python's start and imports count. The two take turns."""
    command = (
        "nearnash run --game biased_leduc --seeds 0-63 --solvers pool16 --checkpoints 128 "
        f"--iterations {iterations} --force --quiet -o"
    )
    program = (
        "import nearnash; nearnash.run('biased_leduc', seeds=range(64), solvers='pool16', "
        f"checkpoints=128, iterations={iterations}, force=True, progress=False, "
        f"output={str(path)!r})"
    )
    pairs = [
        (process_seconds(*command.split(), path), process_seconds(sys.executable, "-c", program))
        for _ in range(repeats)
    ]
    direct, python = map(min, zip(*pairs, strict=True))
    print(f"grid: command {direct:.2f} s, Python {python:.2f} s ({python / direct - 1:+.1%})")


def open_and_report(path: Path) -> None:
    def overview() -> object:
        nearnash.open(path)
        report = nearnash.report(path)
        return report.summary, [report[name] for name in ["selected", "pools", "solvers"]]

    def everything() -> object:
        return nearnash.open(path), dict(nearnash.report(path))

    first = seconds(overview)
    print(f"open and report, first call with the imports of xarray and pandas: {first:.3f} s")
    for name, call in [("summary and main tables", overview), ("every table", everything)]:
        print(
            f"open and report, {name}: {statistics.median(seconds(call) for _ in range(3)):.3f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=16384, help="of the grid")
    parser.add_argument("--repeats", type=int, default=3, help="of the grid")
    parser.add_argument("--results", type=Path, help="report on this file, not the grid's")
    options = parser.parse_args()
    small_games()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "grid.h5"
        if options.repeats > 0:
            grid(path, options.iterations, options.repeats)
        open_and_report(options.results or path)


if __name__ == "__main__":
    main()
