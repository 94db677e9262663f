"""The nearnash package, timed from Python. It may work on threads other than the caller's."""

from functools import partial
from time import process_time
from typing import Any

from .timing import timed, typical


def solve(
    games: list[str], targets: list[float | None], cap: float, budget: float
) -> list[dict[str, Any]]:
    import nearnash

    solving = partial(nearnash.solve, time_limit=cap, threads=1, progress=False)
    results = []
    for game in games:
        loading, loaded = timed(partial(nearnash.load, game), process_time)
        for target in targets:
            seconds, found = typical(partial(solving, loaded, target=target), budget, process_time)
            results.append({"seconds": seconds, "reached": found.reached, "loading": loading})
    return results


def logit(game: str, lam: float) -> tuple[float, list[float]]:
    """The time to that point of the branch, and its probabilities."""
    import nearnash

    tracing = partial(nearnash.qre, nearnash.load(game), lam, progress=False)
    seconds, branch = typical(tracing, 0.05, process_time)
    point = branch.points[0].strategy
    return seconds, [float(p) for player in range(len(point)) for p in point[player]]


def statement(setup: str, code: str, budget: float) -> float:
    names: dict[str, Any] = {}
    exec(setup, names)
    compiled = compile(code, "<timed>", "exec")
    return typical(lambda: exec(compiled, names), budget, process_time)[0]
