"""Times calls within a process, in CPU seconds.

The peers work on the calling thread, whose clock is the default. That of the whole process moves
in coarse ticks once a cap on CPU time is set.
"""

import multiprocessing
import signal
from collections.abc import Callable, Mapping
from statistics import median
from time import thread_time
from typing import Any, TypeVar

T = TypeVar("T")
Clock = Callable[[], float]

# The timer that ends an attempt ticks coarsely. A call this quick is also worth repeating.
SHORTEST_CAP = 0.02


def timed(call: Callable[[], T], clock: Clock = thread_time) -> tuple[float, T]:
    began = clock()
    result = call()
    return clock() - began, result


def typical(call: Callable[[], T], budget: float, clock: Clock = thread_time) -> tuple[float, T]:
    """The median of as many calls as the budget allows, and of at least one, with a result."""
    spent, result = timed(call, clock)
    seconds = [spent]
    while spent < budget:
        seconds.append(timed(call, clock)[0])
        spent += seconds[-1]
    return median(seconds), result


def attempt(
    call: Callable[[], T], cap: float, answer: Callable[[T], Any]
) -> tuple[str, float, Any]:
    """Gives "answered", "capped" or "crashed", the time, and what `answer` makes of the result.

    It works in a forked process, since a peer cannot be interrupted and may crash.
    """
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def work() -> None:
        signal.setitimer(signal.ITIMER_PROF, max(cap, SHORTEST_CAP))
        seconds, result = timed(call)
        signal.setitimer(signal.ITIMER_PROF, 0)
        found = answer(result)
        if seconds < SHORTEST_CAP:  # The first call pays for cold caches and for the fork's pages.
            seconds, _ = typical(call, SHORTEST_CAP)
        sender.send((seconds, found))

    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    sender.close()
    try:
        seconds, found = receiver.recv()
    except EOFError:
        child.join()
        return "capped" if child.exitcode == -signal.SIGPROF else "crashed", cap, None
    child.join()
    return "answered", seconds, found


def quickest(
    methods: Mapping[str, Callable[[], T]], cap: float, accepts: Callable[[T], bool]
) -> dict[str, Any]:
    """Of the methods whose answer is accepted. Each runs no longer than the best so far took."""
    best, winner, outcomes = cap, None, {}
    for name, method in methods.items():
        outcome, seconds, accepted = attempt(method, best, accepts)
        outcomes[name] = "inaccurate" if outcome == "answered" and not accepted else outcome
        if accepted and seconds < best:
            best, winner = seconds, name
    return {"seconds": best, "method": winner, "outcomes": outcomes}


def learn(
    iterate: Callable[[], object], nashconv: Callable[[], float], budget: float
) -> dict[str, Any]:
    """The uniform profile's NashConv, and the cost of an iteration and of an evaluation."""
    evaluation, uniform = typical(nashconv, budget / 5)
    return {"uniform": uniform, "iteration": typical(iterate, budget)[0], "gap": evaluation}
