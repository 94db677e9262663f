"""What an iteration and a checkpoint of `nearnash run` cost, with start-up taken out."""

from dataclasses import dataclass

from .bench import Bench
from .process import Finished
from .tables import Figure, seconds

# CPU seconds of one sample. A longer one is hardly steadier.
SAMPLE = 0.4
# Rows in the file of a sample of checkpoints.
FEWEST_CHECKPOINTS, MOST_CHECKPOINTS = 8, 4000


@dataclass(frozen=True)
class Rate:
    iteration: Figure  # Of one run.
    fixed: float  # What a run of one iteration and one checkpoint records.
    shortest: Finished  # That run's whole command.


def recorded_seconds(bench: Bench) -> float:
    """The CPU time for each of the last file's instances. It leaves out building the game."""
    report = bench.ask("report", "run.h5")
    return float(report["cpu_seconds"] / report["instances"])


def iteration_rate(bench: Bench, games: list[str], solver: str, instances: int = 1) -> Rate:
    """From the difference between a run of one iteration and a longer one."""
    wanted = bench.sized(SAMPLE, 0.02) / instances
    shortest = bench.run(games, solver, 1)
    fixed = recorded_seconds(bench)
    # The fixed part costs about ten iterations, and must not drown them.
    iterations = max(64, round(10 * wanted / fixed))
    while True:
        bench.run(games, solver, 1 + iterations)
        extra = recorded_seconds(bench) - fixed
        if extra >= wanted / 2:
            return Rate(seconds(extra / iterations), fixed, shortest)
        iterations = round(iterations * wanted / max(extra, wanted / 100))


def checkpoint_seconds(bench: Bench, game: str, solver: str, rate: Rate) -> Figure:
    """With the default measures: the gap, C1 and C0."""
    count = int(bench.sized(SAMPLE, 0.02) / 10 / rate.iteration.value)
    count = min(max(count, FEWEST_CHECKPOINTS), MOST_CHECKPOINTS)
    bench.run([game], solver, 1 + count, 1 + count)
    return seconds((recorded_seconds(bench) - rate.fixed) / count - rate.iteration.value)
