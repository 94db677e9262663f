"""Games in memory as the instances of a grid."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from numbers import Integral, Real
from typing import Any
from urllib.parse import quote

import numpy as np

from ._core import InputError
from ._tables import is_workbook
from .game import Game, GameSource, load

Sweep = Mapping[str, Iterable[Any]]

# A larger array or dict is data, which would make a name too long to read.
_MOST_SPELT = 16


def instances(
    games: Iterable[GameSource], sweep: Sweep | None
) -> tuple[list[str], list[tuple[str, str, bytes]]]:
    """The names that the engine loads itself, and a name, parameters and text for each other."""
    names: list[str] = []
    texts: dict[tuple[str, str], bytes] = {}
    for source in _swept(games, sweep) if sweep else games:
        if isinstance(source, str | os.PathLike) and not is_workbook(os.fspath(source)):
            names.append(os.fspath(source))
        elif (game := load(source))._builtin is not None:
            names.append(game._builtin)
        else:
            suffix, text = game._tree.to_text()
            params = ";".join(f"{key}={_spelt(value)}" for key, value in game.params.items())
            # The games of one function share a name, and so are a family.
            name = f"{game.title}.efg"
            if game.format != "Python" or (name, params) in texts:
                name = f"#{len(texts) + 1} {game.title}".rstrip() + suffix
            texts[name, params] = text
    return names, [(*key, text) for key, text in texts.items()]


def _swept(games: Iterable[GameSource], sweep: Sweep) -> Iterator[Game]:
    """Each game at every combination, one at a time, so that only their texts are kept."""
    for key, values in sweep.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"the sweep of {key} must be a list of values, not {values!r}")
    points = [dict(zip(sweep, point, strict=True)) for point in product(*sweep.values())]
    for game in games:
        if not isinstance(game, Game) or game._rebuild is None:
            raise InputError(f"only a game from nearnash.build can be swept, not {game!r:.80}")
        for point in points:
            yield game._rebuild(**point)


def _spelt(value: Any) -> str:
    """The same in every process, so that a run can be resumed, and free of separators."""
    if isinstance(value, np.ndarray | np.generic) and value.size <= _MOST_SPELT:
        value = value.tolist()
    if isinstance(value, Mapping) and len(value) <= _MOST_SPELT:
        value = list(value.items())
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, Integral):
        return str(int(value))
    if isinstance(value, Real):
        return repr(float(value)).removesuffix(".0")  # 0 and 0.0 are one point of a sweep.
    if isinstance(value, list | tuple | range):
        return f"({' '.join(map(_spelt, value))})"
    if isinstance(value, str) or value is None:
        return "".join(c if c.isprintable() and c not in "=;," else quote(c) for c in str(value))
    return quote(getattr(value, "__name__", type(value).__name__), safe="<>")
