"""The nearnash package, timed from Python. It may work on threads other than the caller's."""

from functools import partial
from time import process_time
from typing import Any

from .timing import typical


def solve(games: list[str]) -> list[float]:
    import nearnash

    solving = partial(nearnash.solve, threads=1, progress=False)
    return [typical(partial(solving, nearnash.load(game)), 0.02, process_time) for game in games]


def statement(setup: str, timed: str, budget: float) -> float:
    names: dict[str, Any] = {}
    exec(setup, names)
    code = compile(timed, "<timed>", "exec")
    return typical(lambda: exec(code, names), budget, process_time)
