"""The parts of a verdict that are slow or large, and so are made when they are asked for."""

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._frames import to_frame
from .strategy import Strategy

if TYPE_CHECKING:
    import pandas as pd


class Responses:
    strategy: Strategy  # The profile that was scored.

    @cached_property
    def _responses(self) -> list[tuple[_core.Profile, NDArray[np.float64]]]:
        return _core.responses(self.strategy.game._tree, self.strategy._profile)

    @cached_property
    def dominated(self) -> list[dict[str, Any]] | None:
        """Play that is worse under every belief. None for a tree too large to search."""
        game = self.strategy.game
        found = _core.verify_with_dominated(game._tree, self.strategy._profile, game.stakes)
        plays: list[dict[str, Any]] | None = json.loads(found)["dominated"]
        return plays

    @property
    def best_responses(self) -> list[Strategy]:
        """For each player, the profile in which it alone has changed to a pure best response."""
        return [Strategy(self.strategy.game, profile) for profile, _ in self._responses]

    @property
    def action_values(self) -> list[NDArray[np.float64]]:
        """For each player, beside `strategy[player]`: what it expects from taking each action.

        That is given the infoset, and with the profile followed afterwards. It is NaN where chance
        and the others never let play come.
        """
        return [values.copy() for _, values in self._responses]

    def table(self) -> "pd.DataFrame":
        """The strategy's table, with each action's `value`, `best_value` and `best_response`."""
        return to_frame(_core.action_table(self.strategy.game._tree, self.strategy._profile))

    def __getstate__(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if key != "_responses"}
