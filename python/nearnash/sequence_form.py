"""A game's sequence form, for algorithms that are written in NumPy."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._core import InputError
from .game import GameSource, load
from .strategy import ProfileSource, Strategy, read_strategies

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Vector = NDArray[np.float64]
Plans = Sequence[ArrayLike]

# By how much a plan may miss its constraints. LP solvers allow themselves 1e-7.
_SLACK = 1e-6


class SequenceForm:
    """Of the game as given, with nothing merged.

    A player's sequence 0 is the empty one, and sequence s ends in the action whose probability is
    `strategy[player][s - 1]`. A plan gives each sequence the product of the player's own
    probabilities along it.
    """

    def __init__(self, game: GameSource) -> None:
        self.game = load(game)
        tree = self.game._tree
        # By terminal: chance's probability, and for each player its last sequence and its payoff.
        self.chance, self.last, self.payoffs = _core.terminal_arrays(tree)
        # For each player, a row for each infoset: its parent sequence, first sequence and number of
        # actions. Parents come before their children.
        self.infosets = [_core.infoset_array(tree, seat) for seat in range(len(tree.players))]
        self._sizes = tree.sequences

    @cached_property
    def constraints(self) -> list[tuple["csr_array", Vector]]:
        """For each player (E, e), such that its plans are the x >= 0 with E @ x == e."""
        from scipy.sparse import csr_array

        pairs = []
        for infosets, size in zip(self.infosets, self._sizes, strict=True):
            own_rows = 1 + np.arange(len(infosets))
            rows = np.concatenate([[0], np.repeat(own_rows, infosets[:, 2]), own_rows])
            columns = np.concatenate([np.arange(size), infosets[:, 0]])
            signs = np.concatenate([np.ones(size), -np.ones(len(infosets))])
            matrix = csr_array((signs, (rows, columns)), shape=(1 + len(infosets), size))
            pairs.append((matrix, np.eye(1, 1 + len(infosets))[0]))
        return pairs

    @cached_property
    def matrices(self) -> list["csr_array"]:
        """Of a two-player game: A and B, such that the values are x @ A @ y and x @ B @ y."""
        from scipy.sparse import csr_array

        if len(self._sizes) != 2:
            raise InputError(
                "only a game of two players has matrices; use chance, last and payoffs"
            )
        cells, shape = tuple(self.last), tuple(self._sizes)
        return [csr_array((self.chance * own, cells), shape=shape) for own in self.payoffs]

    @cached_property
    def classes(self) -> list[NDArray[np.int64]]:
        """For each player and sequence, its class once symmetric parts are merged.

        A forced move has its parent's class. Some equilibrium has plans that are constant on each
        class, so a smaller program can solve for `reduced`, with `x = reduced[classes[player]]`.
        """
        return _core.class_arrays(self.game._tree)

    def plans(self, profile: ProfileSource | None = None) -> list[Vector]:
        """Of any profile that `verify` takes, by default the uniform one."""
        return _core.plans(self.game._tree, read_strategies(self.game, profile)[0]._profile)

    def strategy(self, plans: Plans) -> Strategy:
        """The profile with these plans. It is uniform where a player's own moves never lead."""
        vectors = self._vectors(plans)
        for seat, (plan, infosets) in enumerate(zip(vectors, self.infosets, strict=True)):
            sums = np.add.reduceat(plan, infosets[:, 1])
            error = np.concatenate(
                [[abs(plan[0] - 1)], -plan, abs(sums - plan[infosets[:, 0]])]
            ).max()
            if not error <= _SLACK:
                raise InputError(f"the plan of player {seat} misses its constraints by {error:.3g}")
        weights = np.maximum(np.concatenate([plan[1:] for plan in vectors]), 0)
        return Strategy(self.game, _core.normalised(self.game._tree, weights))

    def gradient(self, plans: Plans, player: int) -> Vector:
        """Of the player's value in its own plan, which is therefore `gradient @ plans[player]`."""
        vectors = self._vectors(plans)
        player = range(len(vectors))[player]
        if len(vectors) == 2:
            return np.asarray(self._gradient_matrices[player] @ vectors[1 - player])
        terms = self.chance * self.payoffs[player]
        for seat, plan in enumerate(vectors):
            if seat != player:
                terms *= plan[self.last[seat]]
        return np.bincount(self.last[player], terms, self._sizes[player]).astype(np.float64)

    def best_response(self, gradient: ArrayLike, player: int) -> Vector:
        """The pure plan x of the player with the highest `gradient @ x`."""
        player = range(len(self._sizes))[player]
        return _core.best_plan(self.game._tree, player, self._vector(gradient, player))

    def gains(self, plans: Plans) -> list[float]:
        """What each player would add by a best response, as `verify` finds it."""
        return _core.gains(self.game._tree, self.strategy(plans)._profile)

    def gap(self, plans: Plans) -> float:
        return max(self.gains(plans))

    @cached_property
    def _gradient_matrices(self) -> tuple[Any, Any]:
        return self.matrices[0], self.matrices[1].T.tocsr()

    def _vector(self, given: ArrayLike, player: int) -> Vector:
        vector = np.ascontiguousarray(given, dtype=np.float64)
        if vector.shape != (self._sizes[player],):
            raise InputError(
                f"player {player} has {self._sizes[player]} sequences, with the empty one, but its "
                f"vector has shape {vector.shape}"
            )
        return vector

    def _vectors(self, plans: Plans) -> list[Vector]:
        if len(plans) != len(self._sizes):
            raise InputError(f"expected {len(self._sizes)} plans, found {len(plans)}")
        return [self._vector(plan, seat) for seat, plan in enumerate(plans)]
