"""OpenSpiel's games and policies. Nothing here imports OpenSpiel until it is given one of them."""

import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import _core
from ._core import InputError

# The walk goes through OpenSpiel's Python interface, at microseconds a node.
MAX_NODES = 10_000_000

_PLAYOUTS = 100
_FEWEST_PLAYOUTS = 10  # Enough for an order of magnitude, once a game is known to be too large.
_COUNTLESS = 1e100  # Ends the long plays of games such as chess.
# The estimate is unbiased, so a game of n nodes is wrongly refused with a probability of at most
# n / (_MARGIN * max_nodes).
_MARGIN = 4
_CHANCE, _SIMULTANEOUS, _TERMINAL = -1, -2, -4  # OpenSpiel's player ids.


@dataclass(frozen=True, slots=True)
class _Infoset:
    index: int
    actions: list[int]
    state: Any  # The first of its states.


class Imported:
    """A game's tree, and what ties our infosets to OpenSpiel's.

    A simultaneous move becomes one decision of each player in seat order, none seeing the others'.
    """

    def __init__(self, game: Any, max_nodes: int) -> None:
        self.game = game
        self.max_nodes = max_nodes
        self._infosets: list[dict[str, _Infoset]] = [{} for _ in range(game.num_players())]
        try:
            _check_kind(game)
            _check_estimate(game, max_nodes)
            self.tree = self._walk(max_nodes)
        except InputError as error:
            raise InputError(f"{game}: {error}") from None
        except MemoryError:
            raise
        except Exception as error:  # Some games lack part of the interface, or need a set-up.
            raise InputError(f"{game}: OpenSpiel fails to play it: {error!r}") from error

    def _walk(self, max_nodes: int) -> _core.Game:
        builder = _core.Builder(str(self.game), len(self._infosets))
        deals: dict[tuple[tuple[int, float], ...], int] = {}
        stack = [iter([self.game.new_initial_state()])]
        while stack:
            state = next(stack[-1], None)
            if state is None:
                stack.pop()
                continue
            player = state.current_player()
            if player == _TERMINAL:
                if builder.terminal(state.returns()) > max_nodes:
                    raise _too_large(f"more than {max_nodes:,} nodes", max_nodes)
            elif player == _CHANCE:
                stack.append(map(state.child, _deal(builder, deals, state)))
            elif player == _SIMULTANEOUS:
                stack.append(self._joint_moves(builder, state, []))
            else:
                actions = state.legal_actions()
                self._decide(builder, state, player, actions)
                stack.append(map(state.child, actions))
        return builder.finish()

    def _joint_moves(self, builder: _core.Builder, state: Any, chosen: list[int]) -> Iterator[Any]:
        player = len(chosen)
        if player == len(self._infosets):
            yield _after(state, chosen)
            return
        if actions := state.legal_actions(player):
            self._decide(builder, state, player, actions)
        for action in actions or [_idle_action()]:
            yield from self._joint_moves(builder, state, [*chosen, action])

    def _decide(self, builder: _core.Builder, state: Any, player: int, actions: list[int]) -> None:
        key = state.information_state_string(player)
        infoset = self._infosets[player].get(key)
        if infoset is None:
            labels = [state.action_to_string(player, action) for action in actions]
            infoset = _Infoset(builder.add_infoset(player, key, labels), actions, state)
            self._infosets[player][key] = infoset
        elif infoset.actions != actions:
            raise InputError(f"the states of information state {key!r} differ in their actions")
        try:
            builder.decision(player, infoset.index)
        except InputError as error:
            raise InputError(f"{error} (information state {key!r})") from None

    def to_policy(self, profile: _core.Profile) -> Any:
        from open_spiel.python.policy import TabularPolicy

        class SeatedPolicy(TabularPolicy):  # type: ignore[misc]
            """Tells apart players who move at once under one information state string."""

            def _state_key(self, state: Any, player: int | None) -> str:
                seat = state.current_player() if player is None else player
                return f"player {seat}: {state.information_state_string(seat)}"

        shared = len(set().union(*self._infosets)) < sum(map(len, self._infosets))
        # Handing over one state for each infoset saves a second walk of the whole tree.
        states = {i.state.history_str(): i.state for own in self._infosets for i in own.values()}
        policy = (SeatedPolicy if shared else TabularPolicy)(self.game, states=states)
        for player, own in enumerate(self._infosets):
            probabilities = iter(profile.probabilities(player).tolist())
            for key, infoset in own.items():
                row = policy.policy_for_key(f"player {player}: {key}" if shared else key)
                row[infoset.actions] = [next(probabilities) for _ in infoset.actions]
        return policy

    def probabilities(self, policy: Any) -> list[float]:
        """Of every action, in the order of an NE line."""
        listed: list[float] = []
        for player, own in enumerate(self._infosets):
            for key, infoset in own.items():
                try:
                    given = dict(_ask(policy, infoset.state, player, key))
                except KeyError:
                    raise InputError(f"the policy lacks information state {key!r}") from None
                except _spiel_error() as error:
                    raise InputError(f"the policy fails at {key!r}: {error}") from None
                listed.extend(given.pop(action, 0.0) for action in infoset.actions)
                if any(given.values()):
                    raise InputError(f"the policy plays an illegal action at {key!r}")
        return listed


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


def _deal(builder: _core.Builder, deals: dict[Any, int], state: Any) -> list[int]:
    outcomes = tuple(state.chance_outcomes())
    actions = [action for action, _ in outcomes]
    if outcomes not in deals:
        probabilities = [probability for _, probability in outcomes]
        total = math.fsum(probabilities)
        if not abs(total - 1) <= 1e-9 or min(probabilities) < 0:
            raise InputError(f"chance probabilities {probabilities} sum to {total}")
        labels = [state.action_to_string(_CHANCE, action) for action in actions]
        deals[outcomes] = builder.add_chance_infoset(labels, probabilities)
    builder.chance(deals[outcomes])
    return actions


def _idle_action() -> int:
    import pyspiel

    return int(pyspiel.INVALID_ACTION)


def _after(state: Any, joint_move: list[int]) -> Any:
    child = state.clone()
    child.apply_actions(joint_move)
    return child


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
    if not game.get_type().provides_information_state_string:
        raise InputError("it has no information state strings, so its infosets are not known")


def _too_large(size: str, max_nodes: int) -> InputError:
    return InputError(
        f"the game is too large: it has {size}, and the limit is {max_nodes:,} "
        "(max_nodes in nearnash.load)"
    )
