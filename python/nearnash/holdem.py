"""Hold'em spots: solving one, and reading its answer."""

import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _core
from ._arguments import FilePath, Progress, count
from ._core import InputError
from ._frames import to_frame
from .game import Game
from .strategy import Strategy

if TYPE_CHECKING:
    import pandas as pd


class Spot(Game):
    """A spot from `load("SPOT.toml")`. Its explicit tree is built only for what needs one."""

    _spot: _core.Spot
    info: dict[str, Any]  # What `nearnash check --json` prints: hands, lines, memory_bytes...

    def __init__(self, name: FilePath, text: bytes | None = None) -> None:
        """`text` stands for the file's contents."""
        spot = _core.Spot(name, text)
        info = json.loads(spot.description)
        vars(self).update(
            format="holdem", params={}, _builtin=os.fspath(name), _spot=spot, info=info
        )

    @cached_property
    def _tree(self) -> _core.Game:
        return self._spot.expand()

    @property
    def title(self) -> str:
        return str(self.info["title"])

    @property
    def players(self) -> list[str]:
        return list(self.info["player_names"])

    @property
    def infosets(self) -> list[int]:
        return list(self.info["infosets"])

    @property
    def sequences(self) -> list[int]:
        return list(self.info["sequences"])

    @property
    def terminals(self) -> int:
        return int(self.info["terminals"])

    def __repr__(self) -> str:
        return f"<Spot {self._builtin!r}: hands {self.info['hands']}, {self.info['lines']} lines>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Spot, (self._builtin, self._spot.text)


@dataclass(frozen=True)
class SpotScore:
    """Of a profile on the whole spot, in chips or prizes. Gains keep to the spot's locks."""

    gap: float  # The largest gain.
    nashconv: float  # The sum of the gains.
    gains: list[float]
    values: list[float]
    exploitability: float  # The mean gain.
    exploitability_of_pot: float  # 0.001 is 0.1% of the pot.
    pots: list[float]  # What the starting pot is worth to each player.
    lock_costs: list[float] | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class SpotSolution(SpotScore):
    """An answer, with its score. `show` reads it."""

    reached: bool
    target_of_pot: float
    stop: str  # "reached", "time_limit", "iterations" or "exhausted".
    solver: str
    seconds: float
    iterations: int
    continued_from: int
    spot: Spot
    _answer: _core.SpotSolution = field(repr=False)

    @cached_property
    def strategy(self) -> Strategy:
        """As a profile of the explicit tree, for a spot that is small enough."""
        return Strategy(self.spot, self._answer.profile())

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Writes .h5, or for a small spot a profile as .ne, .csv or .json."""
        self._answer.save(path, force)


AnswerSource: TypeAlias = SpotSolution | FilePath


def solve_spot(
    spot: Spot | FilePath,
    *,
    exploitability: float | str | None = None,
    target: float | None = None,
    time_limit: float | None = None,
    iterations: int | None = None,
    solver: str | None = None,
    lock: FilePath | None = None,
    start: FilePath | None = None,
    output: FilePath | None = None,
    force: bool = False,
    threads: int = 0,
    progress: Progress = True,
) -> SpotSolution:
    """Solves a spot as `nearnash solve` does, to "0.1%" of the pot by default.

    If the target is missed, this warns and returns its best answer. Ctrl-C writes that to `output`
    and raises KeyboardInterrupt, whose `solution` it is; the same call again continues.
    """
    loaded = spot if isinstance(spot, Spot) else Spot(spot)
    try:
        answer = loaded._spot.solve(
            None if exploitability is None else str(exploitability),
            target,
            time_limit,
            None if iterations is None else count("iterations", iterations),
            solver,
            count("threads", threads),
            lock,
            start,
            output,
            force,
            progress,
        )
    except BaseException as error:
        if unfinished := vars(error).pop("_found", None):
            vars(error)["solution"] = _solution(loaded, unfinished)
        raise
    return _solution(loaded, answer)


def _solution(spot: Spot, answer: _core.SpotSolution) -> SpotSolution:
    return SpotSolution(**json.loads(answer.json()), spot=spot, _answer=answer)


def solve_as_spot(spot: Spot, needs_tree: bool, **options: Any) -> Any:
    """For `solve`: a SpotSolution, or None where it should go on with the explicit tree."""
    start, lock = options["start"], options.get("lock")
    needs_tree |= not (start is None or is_answer(start))
    needs_tree |= not (lock is None or isinstance(lock, str | os.PathLike))
    if not needs_tree:
        if isinstance(start, SpotSolution):
            raise InputError("to continue an answer, save it as .h5 and start from that file")
        return solve_spot(spot, **options)
    if spot.info["locks"]:
        raise InputError("a spot's own locks cannot go with options that need its explicit tree")
    return None


def verify_if_spot(game: Game, profile: Any, exact: bool) -> Any:
    """For `verify`: a SpotScore, or None where it should go on with the explicit tree."""
    if not isinstance(game, Spot) or not (is_answer(profile) or (profile is None and not exact)):
        return None
    if exact:
        raise InputError("exact=True needs a profile of the explicit tree, such as `strategy`")
    if profile is None or isinstance(profile, SpotSolution):
        answer: _core.SpotAnswer | None = None if profile is None else profile._answer
    else:
        answer = _core.read_answer(profile)
    return SpotScore(**json.loads(game._spot.verify(answer)))


def is_answer(profile: object) -> bool:
    if isinstance(profile, str | os.PathLike):
        return _core.names_answer(profile)
    return isinstance(profile, SpotSolution)


def show(
    answer: AnswerSource,
    line: str = "",
    *,
    player: int | None = None,
    game: str = "",
    solvers: str = "",
) -> "pd.DataFrame":
    """A row for each hand after a line such as "check, bet 90, call, 7d".

    `answer` is a solution, its .h5 file, or a grid's results, of which `game` names one spot.
    `player` counts from 1, and is by default the one who acts. `attrs` has the tables `players`
    and `actions`, as lists of rows.
    """
    chosen = None if player is None else count("player", player)
    *others, hands = map(to_frame, tables := _view(answer, game, solvers).tables(line, chosen))
    for table, frame in zip(tables, others, strict=False):
        hands.attrs[table.name] = frame.to_dict("records")
    return hands


def write_page(
    answer: AnswerSource,
    path: FilePath,
    line: str = "",
    *,
    cards: str = "",
    game: str = "",
    solvers: str = "",
    force: bool = False,
) -> None:
    """Writes the .html page of `nearnash show`, with these turn and river `cards`, if any."""
    if not os.fspath(path).lower().endswith(".html"):
        raise InputError("a page's name must end in .html")
    _view(answer, game, solvers).write(path, force, line, None, cards)


def _view(answer: AnswerSource, game: str, solvers: str) -> _core.SpotView:
    if isinstance(answer, SpotSolution):
        return answer._answer.view()
    return _core.open_view(answer, game, solvers)
