"""A report's tables, as the figures need them: by game, and with their labels."""

from collections.abc import Iterable, Mapping
from typing import Literal, TypeAlias

import pandas as pd
from matplotlib.cbook import is_math_text
from matplotlib.mathtext import MathTextParser

from .._arguments import FilePath
from .._core import InputError
from ..results import Report, report

Source: TypeAlias = FilePath | Report
Time: TypeAlias = Literal["iteration", "gradients", "seconds"]
Games: TypeAlias = str | Iterable[str] | None

MOST_GAMES = 12  # In one figure. More panels would not fit on a page.


class NotRecorded(InputError):
    """The file lacks a figure's data."""


def as_report(source: Source, labels: Mapping[str, str] | None = None) -> Report:
    if not isinstance(source, Report):
        return report(source, labels=labels)
    return source._relabelled(labels) if labels else source


def table_of(source: Report, name: str) -> pd.DataFrame:
    """The report's own frame, which must not be changed."""
    try:
        return source._frame(name)
    except InputError as error:
        raise NotRecorded(str(error)) from None


def literal(text: str) -> str:
    """Keeps a name from being read as mathematics."""
    return text.replace("$", r"\$")


def _shown(label: str, given: bool) -> str:
    """A label that the user wrote may hold mathematics, as in PCFR$^+$."""
    if not given:
        return literal(label)
    try:
        if is_math_text(label):
            MathTextParser("path").parse(label)
    except ValueError as error:
        raise InputError(f"the label {label!r} cannot be typeset: {error}") from None
    return label


def labels_of(source: Report, kind: Literal["game", "solver"]) -> pd.DataFrame:
    """By name. The solvers are all of the file's, so that narrowing a report changes no colour."""
    table = table_of(source, "labels")
    table = table[table["kind"] == kind].set_index("name")
    table["shown"] = list(map(_shown, table["label"], table["given"]))
    return table


def choose_games(held: Iterable[str], game: Games, labels: pd.DataFrame) -> list[str]:
    """Those that `game` names: as the tables do, by their label, or by their family."""
    held = list(dict.fromkeys(held))
    if not held:
        raise NotRecorded("nothing is recorded yet")
    chosen = held if game is None else []
    for wanted in [game] if isinstance(game, str) else game or []:
        exact = [name for name in held if wanted in (name, labels["label"].get(name))]
        found = exact or [name for name in held if name.startswith(f"{wanted}:")]
        if not found:
            raise NotRecorded(f"there is no game {wanted!r}; choose from {', '.join(held)}")
        chosen += found
    if not 0 < len(chosen) <= MOST_GAMES:
        raise InputError(f"choose 1 to {MOST_GAMES} games for one figure, from {', '.join(held)}")
    return chosen


def by_game(
    source: Report, table: pd.DataFrame, game: Games, pooling: str = ""
) -> list[tuple[str, pd.DataFrame]]:
    """The title and the rows of each chosen game. The title says what the game pools, and how."""
    labels = labels_of(source, "game")
    parts = []
    for name in choose_games(table["game"].unique(), game, labels):
        title, pooled = labels.loc[name, ["shown", "pooled"]]
        if pooled:
            title = f"{title}\n({pooling}{literal(pooled)})"
        parts.append((title, table[table["game"] == name].copy()))
    return parts
