"""The figures without a time axis. Each raises InputError with what the file lacks for it."""

from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .._core import InputError
from . import _style
from ._data import (
    MOST_GAMES,
    Games,
    NotRecorded,
    Source,
    as_report,
    by_game,
    choose_games,
    labels_of,
    literal,
    table_of,
)
from ._style import BLUE, RED, STYLE, legend, lift_zeros, panels, set_title, thin_ticks

_NAMES = {"beta": r"tie refund $\beta$"}
_MARKERS = "os^vD<>p"


def ratios(source: Source, *, game: Games = None) -> Figure:
    """The distribution of each certificate over the exact gap."""
    source = as_report(source)
    table = table_of(source, "ratios")
    table = table[table["ratio"] > 0]
    if table.empty:
        raise NotRecorded("no checkpoint has a gap large enough to divide by")
    games = by_game(source, table, game)
    with mpl.rc_context(STYLE):
        figure, all_axes = panels(len(games), 4, sharey=True)
        for axes, (title, rows) in zip(all_axes, games, strict=True):
            for (name, bound), line in rows.groupby(["certificate", "bound"], sort=False):
                points = line[["ratio", "quantile"]].to_numpy(float).T
                axes.plot(*points, **_style.certificate_style(name, bound))
            # The last hundredth spans decades, and would squeeze the rest against the left edge.
            right = max(12, 1.5 * rows["ratio"][rows["quantile"] <= 0.99].max())
            axes.set(xscale="log", xlim=(0.9 * rows["ratio"].min(), right))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            set_title(axes, title)
            thin_ticks(axes)
        figure.supxlabel("certificate / exact gap")
        figure.supylabel("cumulative share of checkpoints")
        legend(figure)
    return figure


def parameters(source: Source, *, game: Games = None) -> Figure:
    """Each drawn parameter, such as biased Leduc's beta, against the selected profile's gap."""
    source = as_report(source)
    table = table_of(source, "parameters").dropna(subset="scaled_gap")
    table = table[table["game"].isin(choose_games(table["game"], game, labels_of(source, "game")))]
    heights, remark = lift_zeros(table[["scaled_gap", "scaled_bound"]].astype(float))
    parts = table.assign(gap=heights["scaled_gap"], bound=heights["scaled_bound"]).groupby(
        ["game", "parameter"], sort=False
    )
    with mpl.rc_context(STYLE):
        figure, all_axes = panels(len(parts), 3, sharey=True)
        for axes, ((family, name), rows) in zip(all_axes, parts, strict=True):
            value, gap, bound = rows[["value", "gap", "bound"]].to_numpy(float).T
            axes.vlines(value, gap, bound, color="0.7", linewidth=0.5)
            axes.plot(value, bound, "_", color="0.45", markersize=4, label="certificate")
            solved = _solved(rows).to_numpy()
            for part, label, marker, colour in [
                (solved, "solved", "o", BLUE),
                (~solved, "unsolved", "^", RED),
            ]:
                if part.any():
                    axes.plot(value[part], gap[part], marker, c=colour, ms=3, label=label)
            axes.axhline(source.summary["threshold"], c="black", ls="--", lw=0.7, label="threshold")
            axes.set(yscale="log", xlabel=_NAMES.get(name, name.replace("_", " ")), title=family)
        in_stakes = "payoff units" not in source.summary["threshold_units"]
        figure.supylabel(f"selected gap{' over the stakes' if in_stakes else ''}{remark}")
        legend(figure)
    return figure


def values(source: Source, *, game: Games = None, parameter: str | None = None) -> Figure:
    """The selected profiles' values, and chosen probabilities, against a parameter."""
    source = as_report(source)
    table = table_of(source, "values").dropna(subset="value_1")
    names = list(table.columns)
    varied = names[names.index("params") + 1 : names.index("solver")]
    answers = names[names.index("solved") + 1 :]
    chances = [name for name in answers if name.startswith("P(")]
    kinds = {
        "value": {name: f"player {name[6:]}" for name in answers if name not in chances},
        "probability": {name: literal(name) for name in chances},
    }
    labels = labels_of(source, "game")
    sweeps = [
        sweep
        for family in choose_games(table["game"], game, labels)
        for sweep in _sweeps(table[table["game"] == family], varied, parameter)
    ]
    if not sweeps:
        wanted = "no numeric parameter" if parameter is None else f"no parameter {parameter!r}"
        raise NotRecorded(f"{wanted} varies among the instances of a game; the file has {varied}")
    if len(sweeps) > MOST_GAMES:
        raise InputError(f"that is {len(sweeps)} sweeps; narrow the report to fewer")
    parts = [(*sweep, kind) for sweep in sweeps for kind in kinds if kinds[kind]]
    with mpl.rc_context(STYLE):
        figure, all_axes = panels(len(parts), 2 if chances else 3)
        for axes, (title, x, rows, joined, kind) in zip(all_axes, parts, strict=True):
            for column, label in kinds[kind].items():
                _points(axes, rows.dropna(subset=column), x, column, label, answers, joined)
            if not _solved(rows).all():
                axes.plot([], [], "o", c="0.4", mfc="white", ms=3.5, label="hollow: not solved")
            axes.set(xlabel=literal(x.replace("_", " ")), ylabel=kind)
            _hide_noise(axes, kind, rows)
            set_title(axes, literal(title))
        legend(figure)
    return figure


def _hide_noise(axes: Axes, kind: str, rows: pd.DataFrame) -> None:
    """An axis that fits a constant's small errors would show them as a trend."""
    gaps_high = 50  # A value is off by about the gap, which is then too little to see.
    least = gaps_high * rows.loc[_solved(rows), "gap"].astype(float).max()
    low, high = axes.get_ylim()
    if kind == "probability":
        axes.set_ylim(-0.05, 1.05)
    elif high - low < least:
        axes.set_ylim((low + high - least) / 2, (low + high + least) / 2)
    axes.ticklabel_format(axis="y", useOffset=False)


def _solved(rows: pd.DataFrame) -> pd.Series:
    return rows["solved"].astype("boolean").fillna(False).astype(bool)


def _sweeps(
    rows: pd.DataFrame, varied: list[str], parameter: str | None
) -> list[tuple[str, str, pd.DataFrame, bool]]:
    """One family's rows by setting: a title, the parameter, the rows, and whether to join them."""
    varied = [name for name in varied if rows[name].nunique() > 1]
    numeric = [name for name in varied if rows[name].infer_objects().dtype.kind in "if"]
    numeric = [name for name in numeric if name == parameter or (name != "seed" and not parameter)]
    if not numeric:
        return []
    x = max(numeric, key=lambda name: rows[name].nunique())
    family, rows = rows["game"].iloc[0], rows.sort_values(x)
    # What differs in every instance, as a drawn parameter does, makes no setting.
    others = [name for name in varied if name != x]
    fixed = [name for name in others if name != "seed" and rows[name].nunique() < len(rows)]
    free = [name for name in others if name not in fixed]
    note = f"\n({', '.join(free)} also varied)" if free else ""
    if not fixed:
        return [(family + note, x, rows, not free)]
    sweeps = []
    for setting, part in rows.groupby(fixed, dropna=False):
        spelt = ",".join(f"{name}={value}" for name, value in zip(fixed, setting, strict=True))
        sweeps.append((f"{family}:{spelt}{note}", x, part, not free))
    return sweeps


def _points(
    axes: Axes, rows: pd.DataFrame, x: str, y: str, label: str, answers: list[str], joined: bool
) -> None:
    """Only what is solved is filled in and joined, since only that is an equilibrium."""
    if rows.empty:
        return
    at = answers.index(y)
    look: dict[str, Any] = {
        "color": _style.COLOURS[at % len(_style.COLOURS)],
        "marker": _MARKERS[at % len(_MARKERS)],
        "markersize": 2.5 if at % 2 else 4.5,  # So that equal values hide neither.
    }
    places, heights = rows[[x, y]].to_numpy(float).T
    solved = _solved(rows).to_numpy()
    line = rows[y].where(solved).to_numpy(float)
    axes.plot(
        places,
        line,
        linestyle=("--" if at % 2 else "-") if joined else "",
        linewidth=0.9,
        label=label,
        **look,
    )
    axes.plot(places[~solved], heights[~solved], linestyle="", markerfacecolor="white", **look)
