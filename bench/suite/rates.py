"""What an iteration and a checkpoint of `nearnash run` cost, with start-up taken out."""

from dataclasses import dataclass

from .bench import Bench
from .process import Finished


@dataclass(frozen=True)
class Rate:
    seconds: float  # Of one iteration of one run.
    iterations: int
    command: Finished  # The one that ran that many.


def run_solver(
    bench: Bench, games: list[str], solver: str, iterations: int, *options: object, threads: int = 1
) -> Finished:
    grid = ["--game", *games, "--solvers", solver, "--iterations", iterations]
    return bench.run(*grid, *(options or ["--checkpoints", 1]), threads=threads)


def recorded_seconds(bench: Bench) -> float:
    """The CPU time of each of the last file's runs. It leaves out building the game."""
    report = bench.ask("report", "run.h5")
    return float(report["cpu_seconds"] / report["instances"])


def iteration_rate(bench: Bench, games: list[str], solver: str, first: int = 16) -> Rate:
    """From the difference between a short run and one that takes about a second longer."""
    wanted = bench.sized(1.0, 0.05)
    run_solver(bench, games, solver, 1)
    fixed = recorded_seconds(bench)
    runs = bench.ask("report", "run.h5")["instances"]
    iterations = first
    while True:
        command = run_solver(bench, games, solver, 1 + iterations)
        extra = recorded_seconds(bench) - fixed
        if extra * runs >= wanted / 2:
            return Rate(extra / iterations, 1 + iterations, command)
        iterations = round(iterations * wanted / max(extra * runs, wanted / 100))


def checkpoint_seconds(bench: Bench, game: str, solver: str, iteration: float) -> float:
    """A checkpoint holds C1 as well as the gap, so this overstates the gap's own cost."""
    count = max(3, min(2000, int(bench.sized(0.02, 0.002) / iteration)))
    taken = []
    for checkpoints in (1, count):
        run_solver(bench, [game], solver, count, "--checkpoints", checkpoints, "--measures", "gap")
        taken.append(recorded_seconds(bench))
    return (taken[1] - taken[0]) / (count - 1)
