"""Strategy profiles, and their ways in and out."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _openspiel
from ._arguments import FilePath, comes_from
from ._core import InputError
from ._frames import to_frame
from .game import Game, load

if TYPE_CHECKING:
    import pandas as pd

# A Strategy or Solution, a path, a strategy table, an OpenSpiel policy, a pygambit profile, or one
# array of probabilities for each player.
ProfileSource: TypeAlias = Any


@dataclass(frozen=True, eq=False, repr=False)
class Strategy:
    """A behaviour strategy for each player. It unpacks to one array each: `x, y = strategy`."""

    game: Game
    _profile: _core.Profile

    def __len__(self) -> int:
        return len(self.game.players)

    def __getitem__(self, player: int) -> NDArray[np.float64]:
        """The player's probabilities, from seat 0: infosets in order, then their actions."""
        return self._profile.probabilities(range(len(self))[player])

    def table(self) -> "pd.DataFrame":
        """One labelled row for each action."""
        return to_frame(self._profile.table(self.game._tree))

    def ne_line(self) -> str:
        """In Gambit's form, "NE,p,p,..."."""
        return self._profile.ne_line()

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Writes an NE line to .ne, or the table to .csv or .json."""
        self._profile.save(self.game._tree, path, force)

    def to_openspiel(self, game: Any = None) -> Any:
        """As a TabularPolicy. `game` is OpenSpiel's twin of a game that did not come from there."""
        return _twin(self.game, game).to_policy(self._profile)

    def __repr__(self) -> str:
        return f"<Strategy for {self.game.title!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_ne_line, (self.game, self.ne_line())


def _from_ne_line(game: Game, line: str) -> Strategy:
    return Strategy(game, _core.Profile(game._tree, line))


def _twin(game: Game, other: Any) -> _openspiel.Imported:
    """The OpenSpiel game whose infosets and actions are those of `game`, in the same order."""
    if game._imported is not None and (other is None or other is game._imported.game):
        return game._imported
    twin = None if other is None else load(other)
    if twin is None or twin._imported is None:
        raise InputError(f"{game.title} did not come from OpenSpiel, so its twin there is needed")
    if twin._tree.fingerprint != game._tree.fingerprint:
        raise InputError(f"{twin.title} differs from {game.title} in its tree or payoffs")
    return twin._imported


def profile_input(game: Game, source: ProfileSource) -> tuple[str, str | None]:
    """A name and a text for the engine's reader, which checks them. No text means a file."""
    source = getattr(source, "strategy", source)
    if isinstance(source, str) and source.startswith("NE,"):
        return "the profile", source
    if isinstance(source, str | os.PathLike):
        return os.fspath(source), None
    if isinstance(source, Strategy):
        return "the strategy", _ne_line(_by_player(game, source))
    if comes_from(source, "pandas") and hasattr(source, "columns"):
        return "the table", source.to_csv(index=False)
    if comes_from(source, "open_spiel", "pyspiel"):
        twin = _twin(game, None if game._imported else getattr(source, "game", None))
        return "the policy", _ne_line(twin.probabilities(source))
    if comes_from(source, "pygambit"):
        return "the profile", _ne_line(_from_gambit(game, source))
    if isinstance(source, np.ndarray | list | tuple):
        return "the profile", _ne_line(_by_player(game, source))
    raise TypeError(
        "a profile is a Strategy, a path, a DataFrame, an OpenSpiel policy, a pygambit profile or "
        f"one array for each player, not {type(source).__name__}"
    )


def _ne_line(probabilities: list[Any]) -> str:
    return ",".join(["NE", *map(str, probabilities)])


def _by_player(game: Game, source: Any) -> list[Any]:
    arrays = [np.ravel(probabilities) for probabilities in source]
    found, expected = [len(array) for array in arrays], [n - 1 for n in game.sequences]
    if found != expected:
        raise InputError(f"expected {expected} probabilities for the players, found {found}")
    return [probability for array in arrays for probability in array.tolist()]


def _from_gambit(game: Game, profile: Any) -> list[Any]:
    players = list(profile.game.players)
    if not profile.game.is_tree:
        return _by_player(game, [[profile[s] for s in player.strategies] for player in players])
    behaviour = profile.as_behavior() if hasattr(profile, "as_behavior") else profile
    return _by_player(
        game,
        [[behaviour[a] for infoset in _in_tree_order(p) for a in infoset.actions] for p in players],
    )


def _in_tree_order(player: Any) -> list[Any]:
    """A pygambit player's infosets by first appearance, which need not be by number."""
    first: dict[int, Any] = {}
    for node in player.game.nodes:
        if not node.is_terminal and node.player == player:
            first.setdefault(node.infoset.number, node.infoset)
    return list(first.values())
