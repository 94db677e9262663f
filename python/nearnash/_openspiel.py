"""OpenSpiel's games and policies. Nothing here imports OpenSpiel until it is given one of them."""

import math
import random
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import InputError

# The walk goes through OpenSpiel's Python interface, at a microsecond or two a node.
MAX_NODES = 10_000_000

_PLAYOUTS = 100
_FEWEST_PLAYOUTS = 10  # Enough for an order of magnitude, once a game is known to be too large.
_COUNTLESS = 1e100  # Ends the long plays of games such as chess.
# The estimate is unbiased, so a game of n nodes is wrongly refused with a probability of at most
# n / (_MARGIN * max_nodes).
_MARGIN = 4
# A softmax in single precision may leave this much of a row on its masked actions.
_ILLEGAL_SHARE = 1e-6

# For each player, by information state string: the infoset's index, actions and first state.
_Infosets = list[dict[str, tuple[int, list[int], Any]]]


class Imported:
    """A game's tree, and what ties our infosets to OpenSpiel's."""

    def __init__(self, game: Any, max_nodes: int) -> None:
        self.game = game
        self.max_nodes = max_nodes
        try:
            _check_kind(game)
            self.tree, self._infosets = _walk(game, max_nodes)
        except InputError as error:
            raise InputError(f"{game}: {error}") from None
        except MemoryError:
            raise
        except Exception as error:  # Some games lack part of the interface, or need a set-up.
            raise InputError(f"{game}: OpenSpiel fails to play it: {error!r}") from error

    @cached_property
    def batch(self) -> "Batch":
        return Batch(self.game, self._infosets)

    def to_policy(self, profile: _core.Profile) -> Any:
        from open_spiel.python.policy import TabularPolicy

        class SeatedPolicy(TabularPolicy):  # type: ignore[misc]
            """Tells apart players who move at once under one information state string."""

            def _state_key(self, state: Any, player: int | None) -> str:
                seat = state.current_player() if player is None else player
                return f"player {seat}: {state.information_state_string(seat)}"

        shared = len(set().union(*self._infosets)) < sum(map(len, self._infosets))
        # Handing over one state for each infoset saves a second walk of the whole tree.
        states = {s.history_str(): s for own in self._infosets for _, _, s in own.values()}
        policy = (SeatedPolicy if shared else TabularPolicy)(self.game, states=states)
        for player, own in enumerate(self._infosets):
            probabilities = iter(profile.probabilities(player).tolist())
            for key, (_, actions, _) in own.items():
                row = policy.policy_for_key(f"player {player}: {key}" if shared else key)
                row[actions] = [next(probabilities) for _ in actions]
        return policy

    def probabilities(self, policy: Any) -> list[float]:
        """Of every action, in the order of an NE line."""
        listed: list[float] = []
        for player, own in enumerate(self._infosets):
            for key, (_, actions, state) in own.items():
                try:
                    given = dict(_ask(policy, state, player, key))
                except KeyError:
                    raise InputError(f"the policy lacks information state {key!r}") from None
                except _spiel_error() as error:
                    raise InputError(f"the policy fails at {key!r}: {error}") from None
                listed.extend(given.pop(action, 0.0) for action in actions)
                if any(given.values()):
                    raise InputError(f"the policy plays an illegal action at {key!r}")
        return listed


class Batch:
    """The tensors and masks of all infosets, with the players in order, gathered once."""

    def __init__(self, game: Any, infosets: _Infosets) -> None:
        if not game.get_type().provides_information_state_tensor:
            raise InputError(f"{game} has no information state tensors")
        self._keys = [key for own in infosets for key in own]
        self._ends = np.cumsum([0, *map(len, infosets)])
        self._tensors = np.empty((len(self._keys), game.information_state_tensor_size()), "float32")
        self._masks = np.zeros((len(self._keys), game.num_distinct_actions()), bool)
        legal: list[int] = []
        firsts: list[int] = []
        for player, own in enumerate(infosets):
            for row, (_, actions, state) in enumerate(own.values(), len(firsts)):
                self._tensors[row] = state.information_state_tensor(player)
                firsts.append(len(legal))
                legal += [row * self._masks.shape[1] + action for action in actions]
        self._legal, self._firsts = np.array(legal, np.intp), np.array(firsts, np.intp)
        self._masks.ravel()[self._legal] = True

    def weights(self, policy: Any) -> NDArray[np.float64]:
        """Of every action, in the order of an NE line. `policy` is a function, or one each."""
        if callable(policy):
            rows = self._call(policy, slice(None))
        elif len(policy) == len(self._ends) - 1:
            seats = map(slice, self._ends, self._ends[1:])
            rows = np.concatenate(list(map(self._call, policy, seats)))
        else:
            raise InputError(f"expected one function, or {len(self._ends) - 1}, not {len(policy)}")
        weights = rows.ravel()[self._legal].astype(np.float64)
        totals = np.add.reduceat(weights, self._firsts)
        illegal = np.abs(rows)
        illegal.ravel()[self._legal] = 0
        for fault, found in {
            "is negative, as logits are": np.minimum.reduceat(weights, self._firsts) < 0,
            "does not sum to a positive number": ~(np.isfinite(totals) & (totals > 0)),
            "plays an illegal action": ~(np.einsum("ij->i", illegal) <= _ILLEGAL_SHARE * totals),
        }.items():
            if found.any():
                raise InputError(f"the policy {fault}, at {self._keys[found.argmax()]!r}")
        return weights

    def _call(self, function: Any, seat: slice) -> NDArray[Any]:
        # Copies, since the function may work in place.
        masks = self._masks[seat]
        rows = np.ascontiguousarray(function(self._tensors[seat].copy(), masks.copy()))
        if rows.shape != masks.shape:
            raise InputError(f"the policy must return shape {masks.shape}, not {rows.shape}")
        return rows if rows.dtype.kind == "f" else rows.astype(np.float64)


def _walk(game: Any, max_nodes: int) -> tuple[_core.Game, _Infosets]:
    """A small game is walked in less time than its size is estimated, so that waits."""
    try:
        if not game.get_type().provides_information_state_string:
            raise InputError("it has no information state strings, so its infosets are not known")
        walked = _core.walk_openspiel(game, max_nodes, lambda: _check_estimate(game, max_nodes))
    except InputError:
        _check_estimate(game, max_nodes)  # No other fault is worth mending in so large a game.
        raise
    if walked is None:
        raise _too_large(f"more than {max_nodes:,} nodes", max_nodes)
    return walked


def has_loadable_name(game: Any) -> bool:
    """False for a game that was made in memory, from matrices or from text."""
    import pyspiel

    name = game.get_type().short_name
    from_text = name in ("efg_game", "nfg_game") and not game.get_parameters().get("filename")
    return name in pyspiel.registered_names() and not from_text


def _spiel_error() -> type[Exception]:
    import pyspiel

    error: type[Exception] = pyspiel.SpielError
    return error


def _ask(policy: Any, state: Any, player: int, key: str) -> Any:
    if state.current_player() == player:
        return policy.action_probabilities(state)
    if not hasattr(policy, "get_state_policy_as_parallel_vectors"):
        return policy.action_probabilities(state, player)
    # At a simultaneous move, some C++ policies take only a state and a player, and the rest a key.
    try:
        return policy.get_state_policy(state, player)
    except TypeError:
        return zip(*policy.get_state_policy_as_parallel_vectors(key), strict=True)


def _idle_action() -> int:
    import pyspiel

    return int(pyspiel.INVALID_ACTION)


def _check_kind(game: Any) -> None:
    kind = game.get_type()
    if kind.dynamics.name == "MEAN_FIELD":
        raise InputError("a mean-field game has no finite tree")
    if kind.chance_mode.name == "SAMPLED_STOCHASTIC":
        raise InputError("it samples its chance moves without giving their probabilities")


def _check_estimate(game: Any, max_nodes: int) -> None:
    """Refuses a huge game at once, by Knuth's (1975) estimate of a tree's size from random play."""
    choose = random.Random(0).choice
    total = 0
    for playouts in range(1, _PLAYOUTS + 1):
        state, width = game.new_initial_state(), 1
        while not state.is_terminal():
            if state.is_simultaneous_node():
                options = [state.legal_actions(p) for p in range(game.num_players())]
                width *= math.prod(len(own) or 1 for own in options)
                state.apply_actions([choose(own) if own else _idle_action() for own in options])
            else:
                actions = state.legal_actions()
                width *= len(actions)
                state.apply_action(choose(actions))
            total += width
            if total > _COUNTLESS:
                raise _too_large(f"over {_COUNTLESS:.0e} nodes, by an estimate", max_nodes)
        if playouts >= _FEWEST_PLAYOUTS and total > _PLAYOUTS * _MARGIN * max_nodes:
            raise _too_large(f"some {total / playouts:.0e} nodes, by an estimate", max_nodes)


def _too_large(size: str, max_nodes: int) -> InputError:
    return InputError(
        f"the game is too large: it has {size}, and the limit is {max_nodes:,} "
        "(max_nodes in nearnash.load)"
    )
