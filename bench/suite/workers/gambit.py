"""Gambit's quickest method on each game, among the answers that verify, and its logit branch."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pygambit
from pygambit import nash

from .timing import attempt, quickest

# A tree with more has too many pure strategies for the methods that work on its strategic form.
MOST_INFOSETS = 40
# Of each player's payoff range, which is no less than the stakes that our own target uses.
ACCEPTED_GAIN = 1e-9

# Likely winners go first, so that the others are cut short.
TREE_ORDER = ["lp", "lcp", "logit", "enumpure", "enumpoly", "ipa", "gnm", "simpdiv"]
MATRIX_ORDER = ["enumpure", "ipa", "gnm", "lp", "lcp", "logit", "enumpoly", "simpdiv"]

Method = Callable[[], Any]


def solve(nearnash: str, files: list[str], cap: float) -> list[dict[str, Any]]:
    return [_race(nearnash, file, cap) for file in files]


def logit(file: str, lam: float, cap: float) -> tuple[str, float, Any]:
    game = _read(file)
    return attempt(
        lambda: pygambit.qre.logit_solve_lambda(game, [lam])[0],
        cap,
        lambda point: [point[at] for at in range(len(point))],
    )


def _read(file: str) -> Any:
    return (pygambit.read_efg if file.endswith(".efg") else pygambit.read_nfg)(file)


def _race(nearnash: str, file: str, cap: float) -> dict[str, Any]:
    game = _read(file)
    ranges = json.loads(subprocess.check_output([nearnash, "check", file, "--json"]))[
        "payoff_ranges"
    ]
    targets = [ACCEPTED_GAIN * own for own in ranges]

    def accepts(result: Any) -> bool:
        lines = (_ne_line(game, profile) for profile in result.equilibria)
        return any(_verifies(nearnash, file, line, targets) for line in lines)

    share = min(targets) / float(game.max_payoff - game.min_payoff)
    return quickest(_methods(game, share), cap, accepts)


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
