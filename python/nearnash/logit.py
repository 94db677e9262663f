"""Logit quantal response equilibria."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._arguments import Progress
from ._core import InputError
from .game import Game, GameSource, load
from .solving import Score
from .strategy import ProfileSource, Strategy, partial_input

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class LogitPoint(Score[float]):
    """A logit equilibrium. Its gap says how far it is from a Nash equilibrium."""

    strategy: Strategy
    lam: float  # Lambda, in the inverse of payoff units.
    residual: float  # The largest difference of a probability from its logit response.
    log_likelihood: float | None  # Of the counts, if any were given.


@dataclass(frozen=True)
class LogitFit(LogitPoint):
    """The point of the branch under which the counts are likeliest."""

    standard_error: float | None  # Of `lam`, for whole counts and a maximum inside the branch.
    at_end: bool  # The likelihood is largest where the branch was left, so `lam` is no estimate.


@dataclass(frozen=True)
class Branch:
    """Points of the principal branch. All that were asked for are there only if `reached`."""

    points: list[LogitPoint]
    fit: LogitFit | None
    bifurcations: list[float]  # The lambdas at which another branch crosses.
    stop: str  # "reached", "lost" or "time_limit".
    seconds: float

    @property
    def reached(self) -> bool:
        return self.stop == "reached"

    def table(self) -> "pd.DataFrame":
        """The strategy tables of the points and then the fit, as `nearnash qre -o` writes them."""
        import pandas as pd

        points = self.points + ([self.fit] if self.fit else [])
        tables = [point.strategy.table() for point in points]
        for number, (table, point) in enumerate(zip(tables, points, strict=True), 1):
            table.insert(0, "lambda", point.lam)
            table.insert(0, "profile", number)
        return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()

    def plot(self) -> "Figure":
        """Each action's probability against lambda."""
        from .plot import branch

        return branch(self.table())


def qre(
    game: GameSource,
    lambdas: float | Iterable[float] | None = None,
    *,
    fit: ProfileSource | None = None,
    max_lambda: float | None = None,
    time_limit: float | None = None,
    progress: Progress = True,
) -> Branch:
    """Follows the principal logit branch, in agent form on a tree, as `nearnash qre` does.

    `fit` holds how often each action was seen: a table, a dict of player, infoset and action, or
    one array for each player. With neither that nor `lambdas`, the points cover the whole branch.
    """
    loaded = load(game)
    listed = list(lambdas) if isinstance(lambdas, Iterable) else lambdas
    wanted = [] if listed is None else np.ravel(np.asarray(listed, dtype=float)).tolist()
    if isinstance(lambdas, str) or (lambdas is not None and not wanted):
        raise InputError(f"lambdas must be a number or some numbers, not {lambdas!r}")
    counts = None if fit is None else partial_input(loaded, fit, "count")
    found = _core.qre(loaded._tree, wanted, counts, max_lambda, time_limit, progress)
    found["points"] = [LogitPoint(*_fields(loaded, *point)) for point in found["points"]]
    if found["fit"]:
        point, *rest = found["fit"]
        found["fit"] = LogitFit(*_fields(loaded, *point), *rest)
    return Branch(**found)


def _fields(game: Game, profile: _core.Profile, score: dict[str, Any], *rest: Any) -> list[Any]:
    return [*score.values(), Strategy(game, profile), *rest]
