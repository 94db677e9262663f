"""Games from names, files, arrays, pygambit and OpenSpiel."""

import os
import pickle
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from . import _core, _gambit, _openspiel, _tables
from ._arguments import FilePath, comes_from
from ._core import InputError

# A built-in name, a path, payoff arrays, or a pygambit, OpenSpiel or nearnash game.
GameSource: TypeAlias = Any


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """A game in memory, from `load`."""

    _tree: _core.Game
    format: str  # How it was read, such as "efg" or "csv, long table".
    _builtin: str | None = None
    _imported: _openspiel.Imported | None = None
    _gambit_game: Any = None
    params: Mapping[str, Any] = field(default_factory=dict)  # Of the function that `build` played.
    _rebuild: "Callable[..., Game] | None" = None

    @property
    def title(self) -> str:
        return self._tree.title

    @property
    def players(self) -> list[str]:
        return self._tree.players

    @property
    def infosets(self) -> list[int]:
        """How many each player has."""
        return self._tree.infosets

    @property
    def sequences(self) -> list[int]:
        """How many each player has, with the empty one."""
        return self._tree.sequences

    @property
    def terminals(self) -> int:
        return self._tree.terminals

    @property
    def payoff_ranges(self) -> list[float]:
        """Each player's highest payoff minus its lowest."""
        return self._tree.payoff_ranges

    @cached_property
    def stakes(self) -> list[float]:
        """Each player's yardstick for its gain."""
        return self._tree.stakes()

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Writes .efg, or .nfg for a one-shot game."""
        self._tree.save(path, force)

    def __repr__(self) -> str:
        layout = f", read as {self.format}" if self.format.startswith("csv") else ""
        sizes = f"infosets {self.infosets}, {self.terminals} terminals"
        return f"<Game {self.title!r}: {sizes}{layout}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self._builtin is not None:
            return load, (self._builtin,)
        suffix, text = self._tree.to_text()
        own = (f"pickle{suffix}", text, self.format)
        if self._imported is None or not _openspiel.has_loadable_name(self._imported.game):
            return _from_text, (*own, {k: v for k, v in self.params.items() if not callable(v)})
        theirs = pickle.dumps(self._imported.game)
        return _reimport, (theirs, self._imported.max_nodes, self._tree.fingerprint, own)


def _from_text(name: str, text: bytes, format: str, params: dict[str, Any] | None = None) -> Game:
    return Game(_core.load(name, text)[0], format, params=params or {})


def _reimport(theirs: bytes, max_nodes: int, fingerprint: int, own: tuple[str, bytes, str]) -> Game:
    """OpenSpiel pickles a game as its name, which may load another game or none."""
    with suppress(RuntimeError, InputError):
        game = load(pickle.loads(theirs), max_nodes=max_nodes)
        if game._tree.fingerprint == fingerprint:
            return game
    return _from_text(*own)


def load(
    game: GameSource, *, max_nodes: int = _openspiel.MAX_NODES, sheet: str | None = None
) -> Game:
    """Builds a game once, for many calls.

    `game` is a built-in name such as "leduc:players=3", the path of an .efg, .nfg or .csv file, a
    pygambit game, an OpenSpiel game of at most `max_nodes` nodes, or payoff arrays: one for each
    player, with an axis for each player. A lone matrix is the first player's in a zero-sum game.
    Of an .xlsx workbook with several sheets, `sheet` names the one that holds the game.
    """
    if isinstance(game, Game):
        return game
    if isinstance(game, str | os.PathLike):
        name = os.fspath(game)
        if _core.is_spot(name):
            from .holdem import Spot  # It is a kind of Game, so it imports this module.

            return Spot(name)
        if _tables.is_workbook(name):
            return Game(*_tables.from_workbook(name, sheet))
        return Game(*_core.load(name), name if _core.is_builtin(name) else None)
    if isinstance(game, np.ndarray | list | tuple) or comes_from(game, "pandas"):
        return Game(_tables.from_arrays(game), "arrays")
    if comes_from(game, "pygambit"):
        return Game(_gambit.tree_of(game), "pygambit", _gambit_game=game)
    if comes_from(game, "pyspiel"):
        imported = _openspiel.Imported(game, max_nodes)
        return Game(imported.tree, "OpenSpiel", _imported=imported)
    raise TypeError(
        "a game is a built-in name, a path, payoff arrays, or a pygambit or OpenSpiel game, "
        f"not {type(game).__name__}"
    )
