"""The time of Gambit's quickest method on each game, among the answers that verify."""

import json
import multiprocessing
import signal
import subprocess
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pygambit
from pygambit import nash

from .timing import timed, typical

# A tree with more has too many pure strategies for the methods that work on its strategic form.
MOST_INFOSETS = 40
# The timer that ends an attempt ticks coarsely.
SHORTEST_CAP = 0.02

# Likely winners go first, so that the others are cut short.
TREE_ORDER = ["lp", "lcp", "logit", "enumpure", "enumpoly", "ipa", "gnm", "simpdiv"]
MATRIX_ORDER = ["enumpure", "ipa", "gnm", "lp", "lcp", "logit", "enumpoly", "simpdiv"]

Method = Callable[[], Any]


def measure(nearnash: str, games: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [_race(nearnash, **game) for game in games]


def _race(nearnash: str, file: str, targets: list[float], cap: float) -> dict[str, Any]:
    """Tries every method, each for no longer than the best so far took."""
    game = (pygambit.read_efg if file.endswith(".efg") else pygambit.read_nfg)(file)
    share = min(targets) / float(game.max_payoff - game.min_payoff)
    best, winner, outcomes = cap, None, {}
    for name, method in _methods(game, share).items():
        outcome, seconds, lines = _attempt(game, method, max(best, SHORTEST_CAP))
        if outcome == "answered":
            verified = any(_verifies(nearnash, file, line, targets) for line in lines)
            outcome = "verified" if verified else "inaccurate" if lines else "no answer"
        if outcome == "verified" and seconds < best:
            best, winner = seconds, name
        outcomes[name] = outcome
    return {"seconds": best, "method": winner, "outcomes": outcomes}


def _methods(game: Any, share: float) -> dict[str, Method]:
    """Those that apply. `share` is the accuracy, of the payoffs' range."""
    methods: dict[str, Method] = {}
    if len(game.players) == 2:
        if game.is_const_sum:
            methods["lp"] = lambda: nash.lp_solve(game, rational=False)
        first = {} if game.is_tree else {"stop_after": 1}
        methods["lcp"] = lambda: nash.lcp_solve(game, rational=False, **first)
    methods["logit"] = lambda: nash.logit_solve(game, maxregret=share)
    methods["enumpoly"] = lambda: nash.enumpoly_solve(game, stop_after=1, maxregret=share)
    if not game.is_tree or len(game.infosets) <= MOST_INFOSETS:
        methods["enumpure"] = lambda: nash.enumpure_solve(game)
        methods["ipa"] = lambda: nash.ipa_solve(game)
        methods["gnm"] = lambda: nash.gnm_solve(game)
        methods["simpdiv"] = lambda: nash.simpdiv_solve(
            game.mixed_strategy_profile(rational=True), maxregret=pygambit.Rational(str(share))
        )
    order = TREE_ORDER if game.is_tree else MATRIX_ORDER
    return {name: methods[name] for name in order if name in methods}


def _attempt(game: Any, method: Method, cap: float) -> tuple[str, float, list[str]]:
    """In a forked process, since Gambit cannot be interrupted and may crash."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=_answer, args=(game, method, cap, sender)
    )
    child.start()
    sender.close()
    try:
        seconds, lines = receiver.recv()
    except EOFError:
        child.join()
        return "capped" if child.exitcode == -signal.SIGPROF else "failed", cap, []
    child.join()
    return "answered", seconds, lines


def _answer(game: Any, method: Method, cap: float, sender: Connection) -> None:
    signal.setitimer(signal.ITIMER_PROF, cap)
    seconds, result = timed(method)
    signal.setitimer(signal.ITIMER_PROF, 0)
    if seconds < SHORTEST_CAP:  # The first call pays for cold caches and for the fork's pages.
        seconds = typical(method, SHORTEST_CAP)
    sender.send((seconds, [_ne_line(game, profile) for profile in result.equilibria]))


def _ne_line(game: Any, profile: Any) -> str:
    if game.is_tree and isinstance(profile, pygambit.MixedStrategyProfile):
        profile = profile.as_behavior()
    choices = [
        own
        for player in game.players
        for own in ([i.actions for i in player.infosets] if game.is_tree else [player.strategies])
    ]
    numbers = []
    for own in choices:
        # Where Gambit gives no distribution, at an infoset that is never reached, any will do.
        weights = [max(0.0, float(profile[choice] or 0)) for choice in own]
        numbers += [w / sum(weights) if any(weights) else 1 / len(weights) for w in weights]
    return ",".join(["NE", *map(repr, numbers)])


def _verifies(nearnash: str, file: str, line: str, targets: list[float]) -> bool:
    profile = Path(file).with_suffix(".ne")
    profile.write_text(line + "\n")
    printed = subprocess.check_output([nearnash, "verify", file, "--profile", profile, "--json"])
    gains = json.loads(printed)["gains"]
    return all(gain <= target for gain, target in zip(gains, targets, strict=True))
