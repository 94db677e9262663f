"""The games that several sections share, and their files."""

import re
from functools import cache

from .bench import Bench
from .process import Failure

STANDARD_SUITE = [
    "leduc:ranks=5",
    "leduc:ranks=9",
    "leduc:ranks=13",
    "leduc:ranks=12,raises=6",
    "liars_dice:sides=4",
    "liars_dice:sides=6",
    "blind_goofspiel:cards=4",
    "blind_goofspiel:cards=5",
    "battleship:width=2,height=2",
    "battleship:width=2,height=3",
]
# OpenSpiel's Leduc without suits, which is the form that our reduction finds.
RANK_ONLY_LEDUC = "leduc_poker(players={},suit_isomorphism=True)"


def standard_suite(bench: Bench) -> list[str]:
    return bench.sized(STANDARD_SUITE, ["liars_dice:sides=4", "blind_goofspiel:cards=4"])


def _is_model(game: str) -> bool:
    """One of workers/models.py, such as "auction 2 30 30"."""
    return " " in game


@cache
def game_file(bench: Bench, game: str) -> str:
    """Of a built-in game, a model, or one of OpenSpiel's, whose parameters are in parentheses."""
    suffix = ".nfg" if game.startswith("random_matrix") else ".efg"
    file = str(bench.folder / (re.sub(r"\W", "_", game) + suffix))
    if "(" in game:
        bench.worker("openspiel.write_efg", game=game, output=file)
    elif _is_model(game):
        bench.worker("models.write", model=game, output=file)
    else:
        bench.nearnash("convert", game, file)
    return file


@cache
def sources(bench: Bench, game: str) -> list[tuple[Bench, str]]:
    """This build and the baseline, each with what it loads: a file if it lacks the game."""
    baseline = bench.baseline
    if _is_model(game):
        return [(side, game_file(bench, game)) for side in (bench, baseline)]
    try:
        baseline.nearnash("check", game)
    except Failure:
        return [(bench, game), (baseline, game_file(bench, game))]
    return [(bench, game), (baseline, game)]
