"""Games written in Python, as one play of them."""

import inspect
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from . import _core
from ._arguments import count
from ._core import InputError
from .game import Game

# Far more than a game that can be solved has, and few enough to refuse an endless one at once.
_MAX_MOVES = 1000


def build(
    function: Callable[..., Any], /, *, players: int = 2, max_moves: int = _MAX_MOVES, **params: Any
) -> Game:
    """The game that `function(game, **params)` plays once, returning each player's payoff.

    It moves with `game.chance(outcomes, weights, seen_by)` and `game.choose(player, actions,
    seen_by)`, and tells players more with `game.show(value, seen_by)`. Players count from 0, and
    by default all of them see. `run` can sweep the parameters.
    """
    players, max_moves = count("players", players, 1), count("max_moves", max_moves, 1)
    signature = inspect.signature(function)
    given = params | ({"players": players} if "players" in signature.parameters else {})
    signature.bind(None, **given)
    defaults = {k: p.default for k, p in signature.parameters.items() if p.default is not p.empty}
    name = getattr(getattr(function, "func", function), "__name__", "game")

    play = _core.Play(name, players, max_moves)
    try:
        tree = play._build(partial(function, **given) if given else function)
    except (InputError, RecursionError) as error:
        cause = error if isinstance(error, InputError) else "a play never ends, or nests too deeply"
        told = InputError(f"{name}: {cause}. The play so far: {play._story()}")
        raise told.with_traceback(error.__traceback__) from None
    except BaseException as error:
        error.add_note(f"The play so far: {play._story()}")
        raise
    again = partial(build, function, players=players, max_moves=max_moves, **params)
    return Game(tree, "Python", params=defaults | given, _rebuild=again)


def _listed(options: Iterable[Any]) -> list[Any]:
    """For the moves of a play. A set has no order of its own that another process would repeat."""
    if isinstance(options, set | frozenset):
        return sorted(options, key=lambda item: (not isinstance(item, int | float), _rank(item)))
    return options.tolist() if isinstance(options, np.ndarray) else list(options)


def _rank(item: Any) -> Any:
    return item if isinstance(item, int | float) else repr(item)
