"""Solving one game, and verifying anyone's profile."""

import json
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, Generic, Literal, TypeVar, cast, overload

from . import _core
from ._arguments import Progress, count
from ._core import InputError
from ._responses import Responses
from .game import Game, GameSource, load
from .holdem import Spot, solve_as_spot, verify_if_spot
from .strategy import (
    ProfileSource,
    Strategy,
    partial_input,
    profile_input,
    read_input,
    read_strategies,
)

Number = TypeVar("Number", float, Fraction)
_Record = TypeVar("_Record")


@dataclass(frozen=True)
class Score(Generic[Number]):
    """Of a profile on the game as given, in payoff units."""

    gap: Number  # The largest gain.
    nashconv: Number  # The sum of the gains.
    gains: list[Number]  # What each player would add by a best response.
    values: list[Number]

    @property
    def exploitability(self) -> Number:
        """The mean gain."""
        return self.nashconv / len(self.gains)


@dataclass(frozen=True)
class Verdict(Score[Number], Responses):
    """A score with where to deviate, in the form that `nearnash verify --json` prints."""

    deviations: list[list[dict[str, Any]]]  # The moves of each player's best deviation.
    subgame_gap: Number  # The largest gain within a proper subgame.
    worst_subgame: dict[str, Any] | None
    stakes: list[float]  # Each player's yardstick for its gain.


@dataclass(frozen=True, eq=False, repr=False)
class ScoredStrategy(Strategy):
    """A strategy that `solve` found, with the fields of its `Score`."""

    gap: float
    nashconv: float
    gains: list[float]
    values: list[float]
    fractions: list[list[Fraction]] | None = None  # Of an equilibrium that `all` listed exactly.
    exact_values: list[Fraction] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        score = self.gap, self.nashconv, self.gains, self.values, self.fractions, self.exact_values
        return _scored, (Strategy(self.game, self._profile), score)


def _scored(strategy: Strategy, score: tuple[Any, ...]) -> ScoredStrategy:
    return ScoredStrategy(strategy.game, strategy._profile, *score)


@dataclass(frozen=True)
class Refinement:
    """What was verified about one solution, in the form that `nearnash solve --json` prints."""

    verified: str  # "none", "nash", "subgame_perfect" or "sequential".
    # The play that is worse under every belief; None if it was not looked for.
    dominated: list[dict[str, Any]] | None = field(default_factory=list)
    lock_costs: list[float] | None = None  # What each player would add by ignoring its locks.
    # With `sequential`, by player and then by infoset, or for the trembles by action.
    beliefs: list[list[list[float]]] | None = None
    losses: list[list[float]] | None = None
    trembles: list[list[list[float]]] | None = None


@dataclass(frozen=True)
class Solution(Score[float]):
    """`strategy`, with its score. It is an equilibrium only if `reached`."""

    reached: bool
    strategy: ScoredStrategy
    equilibria: list[ScoredStrategy]  # All that were found, beginning with `strategy`.
    targets: list[float]  # The most that each player was allowed to gain.
    stop: str  # Why the search ended, as in the command's JSON.
    seconds: float
    stakes: list[float]  # Each player's yardstick for its gain.
    subgame_gap: float  # The largest gain within a proper subgame.
    refinements: list[Refinement]  # One for each equilibrium. The properties are the first's.
    # With `all`.
    complete: bool = False  # Every extreme equilibrium is listed.
    has_all_pure: bool = False
    components: list[list[int]] = field(default_factory=list)  # Indices into `equilibria`.
    subgame_perfect: ScoredStrategy | None = None
    subgame_perfect_component: int | None = None

    @property
    def verified(self) -> str:
        return self.refinements[0].verified

    @property
    def beliefs(self) -> list[list[list[float]]] | None:
        return self.refinements[0].beliefs

    @property
    def lock_costs(self) -> list[float] | None:
        return self.refinements[0].lock_costs


def _listing(
    game: Game, scored: list[ScoredStrategy], text: str, perfect: list[Any]
) -> dict[str, Any]:
    """The fields that `all` adds to a Solution. It gives the leading strategies their fractions."""
    listing: dict[str, Any] = json.loads(text)
    for k, exact in enumerate(listing.pop("exact", [])):
        fractions, values = _exactly(exact["profile"]), _exactly(exact["values"])
        scored[k] = replace(scored[k], fractions=fractions, exact_values=values)
    for profile, score in perfect:
        listing["subgame_perfect_component"] = listing["subgame_perfect"]["component"]
        listing["subgame_perfect"] = ScoredStrategy(game, profile, **score)
    return listing


def _filled(kind: type[_Record], values: dict[str, Any]) -> _Record:
    """A frozen dataclass's own __init__ takes longer than solving a small game does.

    Fields that are left out read as the class's plain defaults.
    """
    record = object.__new__(kind)
    object.__setattr__(record, "__dict__", values)
    return record


def _solution(game: Game, found: dict[str, Any]) -> Solution:
    solutions = found.pop("solutions")
    found |= solutions[0][1]
    scored = []
    for profile, score in solutions:
        score["game"], score["_profile"] = game, profile
        scored.append(_filled(ScoredStrategy, score))
    found["components"] = []
    if "listing" in found:
        found |= _listing(game, scored, *found.pop("listing"))
    found["strategy"], found["equilibria"] = scored[0], scored if found["reached"] else []
    found["refinements"] = [
        Refinement(**json.loads(text))
        if text
        else _filled(Refinement, {"verified": kind, "dominated": []})
        for kind, text in found["refinements"]
    ]
    return _filled(Solution, found)


def solve(
    game: GameSource,
    *,
    method: Literal["auto", "pool", "path"] = "auto",
    target: float | None = None,
    exploitability: float | str | None = None,
    time_limit: float | None = None,
    start: ProfileSource | None = None,
    equilibria: int = 1,
    all: bool = False,
    symmetric: bool = False,
    sequential: bool = False,
    lock: ProfileSource | None = None,
    seed: int = 0,
    threads: int = 0,
    progress: Progress = True,
) -> Solution:
    """Finds a verified equilibrium of anything that `load` takes, as `nearnash solve` does.

    `target` is in payoff units, and by default 1e-9 of each player's own stakes. If it is missed,
    this warns and returns the best profile that it saw. After Ctrl-C, that is the `solution` of the
    KeyboardInterrupt. `lock` is a partial strategy table, or a dict of player, infoset and action.

    A hold'em spot gives what `solve_spot` does, unless an option needs its explicit tree.
    """
    loaded = load(game)
    if isinstance(loaded, Spot) and (
        answer := solve_as_spot(
            loaded,
            method != "auto" or equilibria != 1 or all or symmetric or sequential,
            target=target,
            exploitability=exploitability,
            time_limit=time_limit,
            start=start,
            lock=lock,
            threads=threads,
            progress=progress,
        )
    ):
        return cast(Solution, answer)
    if isinstance(exploitability, str):
        raise InputError("an exploitability as a share of the pot is for a spot's own solver")
    try:
        found = _core.solve(
            loaded._tree,
            method,
            target,
            None if exploitability is None else float(exploitability),
            time_limit,
            None if start is None else profile_input(loaded, start),
            count("equilibria", equilibria),
            count("seed", seed),
            count("threads", threads),
            bool(sequential),
            None if lock is None else partial_input(loaded, lock, "probability"),
            bool(all),
            bool(symmetric),
            progress,
        )
    except BaseException as error:
        if unfinished := vars(error).pop("_found", None):
            vars(error)["solution"] = _solution(loaded, unfinished)
            error.add_note(
                "The best profile so far is this exception's `solution`, which at a prompt is "
                "sys.last_value.solution."
            )
        raise
    return _solution(loaded, found)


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
    if score := verify_if_spot(loaded, profile, exact):
        return cast(Verdict[float], score)
    if exact:
        given = None if profile is None else profile_input(loaded, profile)
        found = json.loads(_core.verify_exactly(loaded._tree, given, loaded.stakes))
        strategies = read_input(loaded, given) if given else read_strategies(loaded, None)
    else:
        strategies = read_strategies(loaded, profile)
        held = [strategy._profile for strategy in strategies]
        found = json.loads(_core.verify(loaded._tree, held, loaded.stakes))
    gaps = [own["gap"] for own in found.get("profiles", [found])]
    found |= {key: _exactly(text) for key, text in found.get("exact", {}).items()}
    verdict: Verdict[Any] = Verdict(**{own.name: found[own.name] for own in fields(Verdict)})
    # Not a field, so that verdicts compare and print as their numbers.
    vars(verdict)["strategy"] = strategies[gaps.index(max(gaps))]
    return verdict


def _exactly(text: str | list[str]) -> Any:
    if isinstance(text, list):
        return [_exactly(item) for item in text]
    # Python's own parser of integers refuses more than 4300 digits.
    return Fraction(*(int(Decimal(digits)) for digits in text.split("/")))
