"""Times calls within a process, in CPU seconds.

The peers work on the calling thread, whose clock is the default. That of the whole process moves
in coarse ticks once a cap on CPU time is set.
"""

from collections.abc import Callable
from statistics import median
from time import thread_time
from typing import Any, TypeVar

T = TypeVar("T")
Clock = Callable[[], float]


def timed(call: Callable[[], T], clock: Clock = thread_time) -> tuple[float, T]:
    began = clock()
    result = call()
    return clock() - began, result


def typical(call: Callable[[], object], budget: float, clock: Clock = thread_time) -> float:
    """The median of as many calls as the budget allows, and of at least one."""
    seconds: list[float] = []
    spent = 0.0
    while not seconds or spent < budget:
        seconds.append(timed(call, clock)[0])
        spent += seconds[-1]
    return median(seconds)


def learn(
    iterate: Callable[[], object],
    nashconv: Callable[[], float],
    target: float,
    first_look: int,
    cap: float,
) -> dict[str, Any]:
    """Iterates until the NashConv has met the target and the rate is known, or until the cap.

    `above` is the time of learning until the last look that missed the target, and so no more than
    the time that the target takes. The looks themselves are not charged.
    """
    first_evaluation, uniform = timed(nashconv)
    evaluations = [first_evaluation]
    iterations, seconds, above, next_look, reached = 0, 0.0, 0.0, first_look, False
    while seconds < (cap / 10 if reached else cap):
        seconds += timed(iterate)[0]
        iterations += 1
        if reached or first_evaluation > cap or (iterations < next_look and seconds < cap):
            continue
        evaluation, found = timed(nashconv)
        evaluations.append(evaluation)
        reached = found <= target
        above = above + seconds / iterations if reached else seconds
        next_look = iterations + 1 + iterations // 8
    return {
        "uniform": uniform,
        "iteration": seconds / iterations,
        "gap": median(evaluations),
        "above": above,
        "reached": reached,
    }
