"""pygambit's games and profiles, from version 16.4 to 17.

In 17 players and actions are mere labels, and a game's class says whether it is a tree.
"""

import io
from typing import Any

from . import _core


def _is_tree(game: Any) -> bool:
    return bool(getattr(game, "is_tree", hasattr(game, "mixed_behavior_profile")))


def _goes_by_labels(game: Any) -> bool:
    return not hasattr(game, "is_tree")


def tree_of(game: Any) -> _core.Game:
    suffix, text = ("efg", game.to_efg()) if _is_tree(game) else ("nfg", game.to_nfg())
    return _core.load(f"pygambit.{suffix}", text.encode())[0]


def is_twin(game: Any, tree: _core.Game) -> bool:
    """It may have been read from our file, in which a payoff can move by its last bit."""
    theirs = tree_of(game).fingerprint
    return theirs == tree.fingerprint or theirs == _core.load(*tree.to_text())[0].fingerprint


def game_of(tree: _core.Game) -> Any:
    import pygambit

    suffix, text = tree.with_gambit_labels().to_text()
    return (pygambit.read_efg if suffix == ".efg" else pygambit.read_nfg)(io.BytesIO(text))


def _in_tree_order(player: Any) -> list[Any]:
    """In 16, a player's infosets by first appearance, which need not be by number."""
    first: dict[int, Any] = {}
    for node in player.game.nodes:
        if not node.is_terminal and node.player == player:
            first.setdefault(node.infoset.number, node.infoset)
    return list(first.values())


def moves(profile: Any) -> list[list[tuple[str, Any]]]:
    """For each player, the label and the probability of every action, in an NE line's order."""
    game = profile.game
    if _is_tree(game) and hasattr(profile, "as_behavior"):
        profile = profile.as_behavior()

    def of(player: Any) -> list[tuple[str, Any]]:
        if _goes_by_labels(game) and _is_tree(game):
            mixed = dict(iter(profile[player]))
            return [move for history in game.get_infosets(player) for move in mixed[history]]
        if _goes_by_labels(game):
            return list(profile[player])
        if _is_tree(game):
            return [(a.label, profile[a]) for at in _in_tree_order(player) for a in at.actions]
        return [(strategy.label, profile[strategy]) for strategy in player.strategies]

    return [of(player) for player in game.players]


def to_profile(game: Any, mixes: list[list[list[float]]]) -> Any:
    """From probabilities by player, infoset in order of first appearance, and action."""
    if not _is_tree(game):
        return game.mixed_strategy_profile([own[0] for own in mixes])
    if not _goes_by_labels(game):
        mixes = list(mixes)
        for seat, player in enumerate(game.players):
            numbers = (infoset.number for infoset in _in_tree_order(player))
            by_number = dict(zip(numbers, mixes[seat], strict=True))
            mixes[seat] = [by_number[infoset.number] for infoset in player.infosets]
    return game.mixed_behavior_profile(mixes)
