"""Games from names, files, arrays, pygambit and OpenSpiel."""

import os
import pickle
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _openspiel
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
            return _from_text, own
        theirs = pickle.dumps(self._imported.game)
        return _reimport, (theirs, self._imported.max_nodes, self._tree.fingerprint, own)


def _from_text(name: str, text: bytes, format: str) -> Game:
    return Game(_core.load(name, text)[0], format)


def _reimport(theirs: bytes, max_nodes: int, fingerprint: int, own: tuple[str, bytes, str]) -> Game:
    """OpenSpiel pickles a game as its name, which may load another game or none."""
    with suppress(RuntimeError, InputError):
        game = load(pickle.loads(theirs), max_nodes=max_nodes)
        if game._tree.fingerprint == fingerprint:
            return game
    return _from_text(*own)


def load(game: GameSource, *, max_nodes: int = _openspiel.MAX_NODES) -> Game:
    """Builds a game once, for many calls.

    `game` is a built-in name such as "leduc:players=3", the path of an .efg, .nfg or .csv file, a
    pygambit game, an OpenSpiel game of at most `max_nodes` nodes, or payoff arrays: one for each
    player, with an axis for each player. A lone matrix is the first player's in a zero-sum game.
    """
    if isinstance(game, Game):
        return game
    if isinstance(game, str | os.PathLike):
        name = os.fspath(game)
        return Game(*_core.load(name), name if _core.is_builtin(name) else None)
    if isinstance(game, np.ndarray | list | tuple) or comes_from(game, "pandas"):
        return Game(_from_arrays(game), "arrays")
    if comes_from(game, "pygambit"):
        suffix, text = ("efg", game.to_efg()) if game.is_tree else ("nfg", game.to_nfg())
        return _from_text(f"pygambit.{suffix}", text.encode(), "pygambit")
    if comes_from(game, "pyspiel"):
        imported = _openspiel.Imported(game, max_nodes)
        return Game(imported.tree, "OpenSpiel", _imported=imported)
    raise TypeError(
        "a game is a built-in name, a path, payoff arrays, or a pygambit or OpenSpiel game, "
        f"not {type(game).__name__}"
    )


def _from_arrays(tables: Any) -> _core.Game:
    parts = tables if isinstance(tables, list | tuple) else [tables]
    if any(isinstance(part, np.ma.MaskedArray) and np.any(part.mask) for part in parts):
        raise InputError("some payoffs are masked")
    try:
        payoffs = _as_array(tables)
        if payoffs.dtype.kind == "c":
            raise TypeError("they are complex")
        if _needs_exact_reading(payoffs):
            payoffs = np.frompyfunc(_fraction, 1, 1)(payoffs)
        else:
            payoffs = payoffs.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"payoffs must be real arrays of one shape: {error}") from None
    if payoffs.ndim > 2 and payoffs.shape[-1] == payoffs.ndim - 1 and _ends_in_tuples(tables):
        raise InputError(
            "these tuples may be cells, with a payoff for each player, or rows of one player's "
            "payoffs: for cells pass numpy.moveaxis(payoffs, -1, 0), and for rows pass "
            "numpy.array(payoffs), or [A, B] with arrays or lists"
        )
    if payoffs.ndim == 2:
        payoffs = np.stack([payoffs, 0 - payoffs])
    if payoffs.ndim < 2 or len(payoffs) != payoffs.ndim - 1:
        raise InputError(
            "expected one array for each player, with an axis for each player, but together they "
            f"have shape {payoffs.shape}"
        )
    labels = _frame_labels(parts) or [[str(a + 1) for a in range(n)] for n in payoffs.shape[1:]]
    if payoffs.dtype == object:
        return _core.load("payoffs.nfg", _nfg_text(labels, payoffs).encode())[0]
    by_profile = payoffs.transpose(*range(1, payoffs.ndim), 0)
    return _core.matrix_game(labels, by_profile.ravel())


def _as_array(tables: Any) -> NDArray[Any]:
    """Of objects, where NumPy would round large integers to share a type with other numbers."""
    payoffs = np.asarray(tables)
    if payoffs.dtype.kind != "f" or isinstance(tables, np.ndarray):
        return payoffs
    large = np.abs(payoffs) >= np.float64(2**53)
    if not large.any():
        return payoffs
    objects = np.array(_as_objects(tables), dtype=object)
    return objects if any(isinstance(payoff, Integral) for payoff in objects[large]) else payoffs


def _as_objects(part: Any) -> Any:
    if isinstance(part, list | tuple):
        return [_as_objects(inner) for inner in part]
    return np.asarray(part.astype(object)).tolist() if hasattr(part, "astype") else part


def _fraction(payoff: Any) -> Fraction:
    return Fraction(int(payoff) if isinstance(payoff, bool | np.bool_) else str(payoff))


def _ends_in_tuples(tables: Any) -> bool:
    while isinstance(tables, list | tuple) and tables:
        if isinstance(tables, tuple) and np.ndim(tables[0]) == 0:
            return True
        tables = tables[0]
    return False


def _needs_exact_reading(payoffs: NDArray[Any]) -> bool:
    """Fractions and very large integers, whose differences doubles would lose."""
    if payoffs.ndim == 0 or payoffs.size == 0:
        return False
    if payoffs.dtype.kind in "iu":
        return max(int(payoffs.max()), -int(payoffs.min())) > 2**53
    return bool(payoffs.dtype == object)


def _nfg_text(labels: list[list[str]], payoffs: NDArray[Any]) -> str:
    def braced(names: list[str]) -> str:
        escaped = (name.replace("\\", "\\\\").replace('"', '\\"') for name in names)
        return "{ " + " ".join(f'"{name}"' for name in escaped) + " }"

    players = braced([f"Player {seat + 1}" for seat in range(len(labels))])
    numbers = " ".join(map(str, payoffs.ravel(order="F")))
    return f'NFG 1 R "" {players} {{ {" ".join(map(braced, labels))} }}\n{numbers}\n'


def _frame_labels(parts: Any) -> list[list[str]] | None:
    """The actions' names, if the payoffs are DataFrames."""
    labels = [
        [[str(label) for label in axis] for axis in part.axes]
        for part in parts
        if hasattr(part, "columns")
    ]
    if any(other != labels[0] for other in labels):
        raise InputError("the players' DataFrames differ in their rows, columns or order")
    return labels[0] if labels else None
