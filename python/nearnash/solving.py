"""Solving one game, and verifying anyone's profile."""

import json
from dataclasses import dataclass, fields
from decimal import Decimal
from fractions import Fraction
from typing import Any, Generic, Literal, TypeVar, overload

from . import _core
from ._arguments import Progress, count
from .game import GameSource, load
from .strategy import ProfileSource, Strategy, profile_input

Number = TypeVar("Number", float, Fraction)


@dataclass(frozen=True)
class Score(Generic[Number]):
    """Of a profile on the game as given, in payoff units."""

    gap: Number  # The largest gain.
    nashconv: Number  # The sum of the gains.
    gains: list[Number]  # What each player would add by a best response.
    values: list[Number]


@dataclass(frozen=True)
class Verdict(Score[Number]):
    """A score with where to deviate, in the form that `nearnash verify --json` prints."""

    deviations: list[list[dict[str, Any]]]  # The moves of each player's best deviation.
    subgame_gap: Number  # The largest gain within a proper subgame.
    worst_subgame: dict[str, Any] | None


@dataclass(frozen=True)
class Solution(Score[float]):
    """`strategy`, with its score. It is an equilibrium only if `reached`."""

    reached: bool
    strategy: Strategy
    equilibria: list[Strategy]  # All that were found, beginning with `strategy`.
    targets: list[float]  # The most that each player was allowed to gain.
    stop: str  # "reached", "exhausted", "time_limit" or "too_large".
    seconds: float


def solve(
    game: GameSource,
    *,
    method: Literal["auto", "pool", "path"] = "auto",
    target: float | None = None,
    time_limit: float | None = None,
    start: ProfileSource | None = None,
    equilibria: int = 1,
    seed: int = 0,
    threads: int = 0,
    progress: Progress = True,
) -> Solution:
    """Finds a verified equilibrium of anything that `load` takes, as `nearnash solve` does.

    `target` is in payoff units, and by default 1e-9 of each player's own payoff range. If it is
    missed, this warns and returns the best profile that it saw.
    """
    loaded = load(game)
    score, profiles, reached, targets, stop, seconds = _core.solve(
        loaded._tree,
        method,
        target,
        time_limit,
        None if start is None else profile_input(loaded, start),
        count("equilibria", equilibria),
        count("seed", seed),
        count("threads", threads),
        progress,
    )
    found = [Strategy(loaded, profile) for profile in profiles]
    return Solution(*score, reached, found[0], found if reached else [], targets, stop, seconds)


@overload
def verify(
    game: GameSource, profile: ProfileSource | None = None, *, exact: Literal[False] = False
) -> Verdict[float]: ...
@overload
def verify(
    game: GameSource, profile: ProfileSource | None = None, *, exact: Literal[True]
) -> Verdict[Fraction]: ...
def verify(
    game: GameSource, profile: ProfileSource | None = None, *, exact: bool = False
) -> Verdict[float] | Verdict[Fraction]:
    """Scores a profile, the uniform one by default, against full best responses.

    With `exact`, in Fractions. Of a file with several profiles, this returns the largest gap.
    """
    loaded = load(game)
    given = None if profile is None else profile_input(loaded, profile)
    found = json.loads(_core.verify(loaded._tree, given, exact))
    found |= {key: _exactly(text) for key, text in found.get("exact", {}).items()}
    return Verdict(**{field.name: found[field.name] for field in fields(Verdict)})


def _exactly(text: str | list[str]) -> Any:
    if isinstance(text, list):
        return [_exactly(item) for item in text]
    # Python's own parser of integers refuses more than 4300 digits.
    return Fraction(*(int(Decimal(digits)) for digits in text.split("/")))
