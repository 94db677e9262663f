"""What an iteration and a checkpoint of `nearnash run` cost, with start-up taken out."""

from dataclasses import dataclass

from .bench import Bench
from .process import Finished
from .tables import Figure, seconds

# CPU seconds of one sample. The best of several short ones is steadier than a long one.
SAMPLE, SAMPLES = 0.2, 3
# A large game's fixed cost varies by that of a few iterations, and a sample must outweigh this.
FEWEST_ITERATIONS, FEWEST_CHECKPOINTS = 128, 16
MOST_CHECKPOINTS = 4000  # Each is a row of the file.


@dataclass(frozen=True)
class Rate:
    iteration: Figure  # Of one run.
    fixed: float  # What a run of one iteration and one checkpoint records.
    shortest: Finished  # That run's whole command.


def recorded_seconds(bench: Bench) -> float:
    """The CPU time for each of the last file's instances. It leaves out building the game."""
    report = bench.ask("report", "run.h5")
    return float(report["cpu_seconds"] / report["instances"])


def _sample(bench: Bench, games: list[str], solver: str, iterations: int, rows: int = 1) -> float:
    """The least recorded time. A game that is slow to build gets fewer samples."""
    recorded: list[float] = []
    spent = 0.0
    while len(recorded) < bench.sized(SAMPLES, 1) and spent < 2 * SAMPLES * SAMPLE:
        spent += bench.run(games, solver, iterations, rows).cpu
        recorded.append(recorded_seconds(bench))
    return min(recorded)


def iteration_rate(bench: Bench, games: list[str], solver: str, instances: int = 1) -> Rate:
    """From the difference between a run of one iteration and a longer one."""
    wanted = bench.sized(SAMPLE, 0.02) / instances
    shortest = bench.run(games, solver, 1)
    fixed = recorded_seconds(bench)
    # The fixed part costs about ten iterations, and must not drown them.
    iterations = max(FEWEST_ITERATIONS, round(10 * wanted / fixed))
    while True:
        extra = _sample(bench, games, solver, 1 + iterations) - fixed
        if extra >= wanted / 2:
            return Rate(seconds(extra / iterations), fixed, shortest)
        iterations = round(iterations * wanted / max(extra, wanted / 100))


def checkpoint_seconds(bench: Bench, game: str, solver: str, rate: Rate) -> Figure:
    """With the default measures: the gap, C1 and C0."""
    count = int(bench.sized(SAMPLE, 0.02) / 10 / rate.iteration.value)
    count = min(max(count, FEWEST_CHECKPOINTS), MOST_CHECKPOINTS)
    # Both runs are equally long, since a game's layout depends on that.
    many, one = (_sample(bench, [game], solver, 1 + count, rows) for rows in (1 + count, 1))
    return seconds((many - one) / count)
