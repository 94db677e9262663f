"""Strategy profiles, and their ways in and out."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core, _gambit, _openspiel
from ._arguments import FilePath, comes_from
from ._core import InputError
from ._frames import to_frame
from .game import Game, load

if TYPE_CHECKING:
    import pandas as pd

# A Strategy or Solution, a path, a strategy table, a dict as for partial_input, an OpenSpiel
# policy, a pygambit profile, one array of probabilities for each player, or a batched function of
# OpenSpiel's tensors and masks.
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

    def to_pygambit(self, game: Any = None) -> Any:
        """As a behaviour profile of a tree, or a mixed profile of a table.

        It is for pygambit's `game`, else for the one that ours came from, else for a new copy.
        """
        tree = self.game._tree
        game = self.game._gambit_game if game is None else game
        if game is None:
            game = _gambit.game_of(tree)
        elif not _gambit.is_twin(game, tree):
            raise InputError(f"pygambit's game differs from {tree.title!r} in its tree or payoffs")
        mixes = []
        for seat in range(len(self)):
            own = iter(self[seat].tolist())
            mixes.append([list(islice(own, len(labels))) for labels in tree.action_labels(seat)])
        return _gambit.to_profile(game, mixes)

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


def read_strategies(game: Game, source: ProfileSource | None) -> list[Strategy]:
    """The profiles that the source holds, or the uniform one. Most sources hold one."""
    source = getattr(source, "strategy", source)
    if isinstance(source, Strategy) and source.game is game:
        return [source]
    if source is None:
        weights = np.ones(sum(game.sequences) - len(game.sequences))
    elif _is_batched(source):
        weights = _from_batched(game, source)
    else:
        return read_input(game, profile_input(game, source))
    return [Strategy(game, _core.normalised(game._tree, weights))]


def read_input(game: Game, given: tuple[str, str | None]) -> list[Strategy]:
    return [Strategy(game, profile) for profile in _core.read_profiles(game._tree, *given)]


def _is_batched(source: Any) -> bool:
    """A function for all players, or one for each. OpenSpiel's own policies can be called too."""
    parts = source if isinstance(source, list | tuple) and source else [source]
    return all(callable(p) and not comes_from(p, "open_spiel", "pyspiel") for p in parts)


def _from_batched(game: Game, policy: Any) -> NDArray[np.float64]:
    if game._imported is None:
        raise InputError(
            "a function is given OpenSpiel's tensors, so pass the OpenSpiel game as the game, as "
            "in verify(nearnash.load(pyspiel.load_game(name)), function)"
        )
    return game._imported.batch.weights(policy)


def profile_input(game: Game, source: ProfileSource) -> tuple[str, str | None]:
    """A name and a text for the engine's reader, which checks them. No text means a file."""
    source = getattr(source, "strategy", source)
    if isinstance(source, str) and source.startswith("NE,"):
        return "the profile", source
    if isinstance(source, str | os.PathLike):
        return os.fspath(source), None
    if isinstance(source, Strategy):
        return "the strategy", _ne_line(_from_strategy(game, source))
    if isinstance(source, Mapping):
        return partial_input(game, source, "probability")
    if comes_from(source, "pandas") and hasattr(source, "columns"):
        return "the table", source.to_csv(index=False)
    if comes_from(source, "open_spiel", "pyspiel"):
        return "the policy", _ne_line(_from_policy(game, source))
    if _is_batched(source):
        return "the policy", _ne_line(_from_batched(game, source).tolist())
    if comes_from(source, "pygambit"):
        return "the profile", _ne_line(_from_gambit(game, source))
    if isinstance(source, np.ndarray | list | tuple):
        return "the profile", _ne_line(_from_arrays(game, source))
    raise TypeError(
        "a profile is a Strategy, a path, a DataFrame, a dict, an OpenSpiel policy, a pygambit "
        f"profile, a batched function or one array for each player, not {type(source).__name__}"
    )


def partial_input(game: Game, source: ProfileSource, column: str) -> tuple[str, str | None]:
    """As profile_input, and also {player: {infoset: {action: number}}}, by their labels.

    In a matrix game it is {player: {action: number}}.
    """
    if not isinstance(source, Mapping):
        return profile_input(game, source)
    rows = []
    for player, own in source.items():
        if not isinstance(own, Mapping):
            raise TypeError(f"expected a dict of infosets or actions for player {player!r}")
        nested = all(isinstance(actions, Mapping) for actions in own.values())
        for infoset, actions in own.items() if nested else [("", own)]:
            place = {"player": str(player), "infoset": str(infoset)}
            rows += [place | {"action": str(a), column: str(n)} for a, n in actions.items()]
    return "the dict", json.dumps(rows)


def _ne_line(probabilities: list[Any]) -> str:
    return ",".join(["NE", *map(str, probabilities)])


def _by_player(game: Game, source: Any) -> list[Any]:
    arrays = [np.ravel(probabilities) for probabilities in source]
    found, expected = [len(array) for array in arrays], [n - 1 for n in game.sequences]
    if found != expected:
        raise InputError(f"expected {expected} probabilities for the players, found {found}")
    return [probability for array in arrays for probability in array.tolist()]


def _check_order(game: Game, seat: int, labels: Iterable[Any]) -> None:
    """Refuses labels, one for each of the player's actions, that contradict their positions."""
    given = map(str, labels)
    for own in game._tree.action_labels(seat):
        known = set(own)
        for expected, label in zip(own, given, strict=False):
            if label and label != expected and label in known:
                raise InputError(
                    f"the profile has action {label!r} of player {seat + 1} where the game has "
                    f"{expected!r}; put it in the game's order, or pass a table with only the "
                    "columns player, infoset, action and probability"
                )


def _from_strategy(game: Game, strategy: Strategy) -> list[Any]:
    probabilities = _by_player(game, strategy)
    if strategy.game is not game:
        names = strategy.game.players
        if names != game.players and sorted(names) == sorted(game.players):
            raise InputError(f"the strategy's players are {names}, and the game's {game.players}")
        for seat in range(len(strategy)):
            _check_order(game, seat, chain.from_iterable(strategy.game._tree.action_labels(seat)))
    return probabilities


def _from_arrays(game: Game, arrays: Any) -> list[Any]:
    if any(isinstance(array, dict) for array in arrays):
        raise TypeError("a player's probabilities are an array or a pandas Series, not a dict")
    probabilities = _by_player(game, arrays)
    for seat, array in enumerate(arrays):
        if comes_from(array, "pandas") and array.ndim == 1:
            index = getattr(array, "index", array).get_level_values(-1)
            if _names_actions(game, seat, index):
                _check_order(game, seat, index)
    return probabilities


def _names_actions(game: Game, seat: int, index: Any) -> bool:
    """Integers may be mere row numbers, unless they are the very labels of the actions."""
    if index.dtype.kind not in "iu":
        return True
    labels = chain.from_iterable(game._tree.action_labels(seat))
    return list(index) != list(range(len(index))) and set(map(str, index)) == set(labels)


def _from_policy(game: Game, policy: Any) -> list[float]:
    try:
        twin = _twin(game, None if game._imported else getattr(policy, "game", None))
    except InputError as error:
        raise InputError(
            f"{error}: with an OpenSpiel policy, pass the OpenSpiel game as the game, as in "
            "verify(pyspiel.load_game(name), policy)"
        ) from None
    return twin.probabilities(policy)


def _from_gambit(game: Game, profile: Any) -> list[Any]:
    moves = _gambit.moves(profile)
    probabilities = _by_player(game, [[probability for _, probability in own] for own in moves])
    for seat, own in enumerate(moves):
        _check_order(game, seat, (label for label, _ in own))
    return probabilities
