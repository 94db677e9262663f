"""The figures with a time axis. Each raises InputError with what the file lacks for it."""

from collections.abc import Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .._core import InputError
from ..results import Report
from . import _style
from ._data import Games, NotRecorded, Source, Time, as_report, by_game, labels_of, table_of
from ._style import CERTIFICATES, STYLE, legend, lift_zeros, panels, set_title, thin_ticks

_MOST_SOLVERS = 40
_MOST_PANELS = 48
_MOST_BANDS = 6  # More would hide the lines.
_MARKERS = 5  # On a line.
_QUARTILES = ["q25", "median", "q75"]
_TIMES = {"iteration": "iteration", "gradients": "gradient evaluations", "seconds": "CPU seconds"}


def exploitability(
    source: Source,
    *,
    game: Games = None,
    x: Time = "iteration",
    labels: Mapping[str, str] | None = None,
) -> Figure:
    """The average profile's exploitability: the mean of what the players gain by deviating."""
    source = as_report(source, labels)
    return _by_solver(source, game, x, {"exploitability": "exploitability"}, "gap")


def average(source: Source, *, game: Games = None, x: Time = "iteration") -> Figure:
    """NashConv, or the duality gap, of the average profile."""
    return _by_solver(source, game, x, {"nashconv": "NashConv, average profile"}, "gap")


def last_iterate(source: Source, *, game: Games = None, x: Time = "iteration") -> Figure:
    """NashConv, or the duality gap, of the current iterate and of the best one so far."""
    columns = {
        "current_nashconv": "NashConv, last iterate",
        "best_current_nashconv": "NashConv, best iterate",
    }
    return _by_solver(source, game, x, columns, "current_gap")


def regret(source: Source, *, game: Games = None, x: Time = "iteration") -> Figure:
    """The largest external regret of any player, not divided by the iterations."""
    columns = {"player_external_regret": "external regret"}
    return _by_solver(source, game, x, columns, "external_regret")


def norm(source: Source, *, game: Games = None, x: Time = "iteration") -> Figure:
    """The largest norm of any player's own positive regrets."""
    columns = {"player_regret_norm": "norm of the regrets"}
    return _by_solver(source, game, x, columns, "regret_norm")


def curves(source: Source, *, game: Games = None, x: Time = "iteration") -> Figure:
    """The gap and the certificates over time, for each solver: medians and quartiles."""
    source = as_report(source)
    table = _curves(source, ["gap", *CERTIFICATES], x, "gap")
    table[_QUARTILES], remark = lift_zeros(table[_QUARTILES])
    games = by_game(source, table, game, "median of ")
    names = labels_of(source, "solver")["shown"]
    count = sum(rows["solver"].nunique() for _, rows in games)
    if count > _MOST_PANELS:
        raise InputError(f"that is {count} panels; choose fewer games or solvers")
    with mpl.rc_context(STYLE):
        figure, free = panels(count, 4, sharex=len(games) == 1, sharey=len(games) == 1)
        for title, rows in games:
            for solver, own in rows.groupby("solver", sort=False):
                axes = free.pop(0)
                for (name, bound), line in own.groupby(["column", "bound"], sort=False):
                    gap = {"label": "exact gap", "color": "black", "zorder": 3, "linewidth": 0.9}
                    look = gap if name == "gap" else _style.certificate_style(name, bound)
                    _line(axes, line, x, look, band=True)
                set_title(axes, names[solver] if len(games) == 1 else f"{title}\n{names[solver]}")
                # One solver's band can reach rounding error, which would flatten all the lines.
                bottom = max(rows["q25"].min() / 2, rows["median"].min() / 100)
                axes.set(xscale="log", yscale="log", ylim=(bottom, 2 * rows["q75"].max()))
        for axes in figure.axes:
            thin_ticks(axes)
        figure.supxlabel(_TIMES[x])
        figure.supylabel(f"payoff units{remark}")
        legend(figure, games[0][0] if len(games) == 1 else None)
    return figure


def compute(source: Source, *, game: Games = None) -> Figure:
    """The share of instances solved against the cost of one instance, for pools and solvers."""
    source = as_report(source)
    table = table_of(source, "compute")
    what = "solved" if table["solved_fraction"].notna().any() else "certified"
    table = table.dropna(subset=f"{what}_fraction")
    if table.empty:
        raise NotRecorded("no instance is finished")
    solvers, pools = (table["pool"][table["kind"] == k].unique() for k in ["solver", "pool"])
    styles = _solver_styles(source, solvers) if len(solvers) <= _MOST_SOLVERS else {}
    for pool, dashes in zip(pools if len(solvers) > 1 else [], ["-", "--", ":"], strict=False):
        name = "all solvers" if pool == "all" else pool
        styles[pool] = {"color": "black", "linestyle": dashes, "linewidth": 1.6, "label": name}
    costs = {"cpu_seconds": _TIMES["seconds"], "gradients": _TIMES["gradients"]}
    costs = {cost: label for cost, label in costs.items() if (table[cost] > 0).any()}
    parts = [(*part, cost) for part in by_game(source, table, game) for cost in costs]
    with mpl.rc_context(STYLE):
        figure, all_axes = panels(len(parts), 2 if len(parts) <= 6 else 4, sharey=True)
        for axes, (title, rows, cost) in zip(all_axes, parts, strict=True):
            for pool, style in styles.items():
                own = rows[(rows["pool"] == pool) & (rows[cost] > 0)]
                steps = own[[cost, f"{what}_fraction"]].to_numpy(float).T
                axes.step(*steps, where="post", **style, markevery=[-1] if len(own) else None)
            axes.set(xscale="log", xlabel=f"{costs[cost]} per instance", ylim=(-0.03, 1.03))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            if cost == next(iter(costs)):
                in_stakes = labels_of(source, "game")["in_stakes"][rows["game"].iloc[0]]
                threshold = _style.threshold_label(source.summary["threshold"], in_stakes)
                axes.set_ylabel(f"{what} at {threshold}")
            set_title(axes, title)
            thin_ticks(axes)
        legend(figure)
    return figure


def _curves(source: Report, columns: list[str], x: Time, measure: str) -> pd.DataFrame:
    if x not in _TIMES:
        raise InputError(f"x must be one of {', '.join(_TIMES)}, not {x!r}")
    table = table_of(source, "curves")
    if table.empty:
        raise NotRecorded("nothing is recorded yet")
    table = table[table["column"].isin(columns) & (table[x] > 0)].copy()
    if table.empty:
        raise NotRecorded(f"the run did not record {measure}; see --measures")
    if table["solver"].nunique() > _MOST_SOLVERS:
        raise InputError(f"choose at most {_MOST_SOLVERS} solvers for one figure")
    return table


def _solver_styles(source: Report, solvers: Any) -> dict[str, dict[str, Any]]:
    labels = labels_of(source, "solver")
    styles = _style.solver_styles(labels["rule"].to_dict())
    return {solver: styles[solver] | {"label": labels["shown"][solver]} for solver in solvers}


def _line(axes: Axes, rows: pd.DataFrame, x: Time, style: dict[str, Any], band: bool) -> None:
    # Arrays, since NumPy 1.24.0 cannot mask a Series.
    times, low, median, high = rows[[x, *_QUARTILES]].to_numpy(float).T
    style = {"marker": "." if len(rows) == 1 else "", **style}
    axes.plot(times, median, **style)
    if band and rows["instances"].max() > 1:
        axes.fill_between(times, low, high, color=style["color"], alpha=0.12, linewidth=0)


def _markers(times: pd.Series, phase: float) -> list[int]:
    """A few rows, evenly along a logarithmic axis. Each line has its own phase, from 0 to 1."""
    logs = np.log(times.to_numpy(float))
    places = logs[0] + (logs[-1] - logs[0]) * (np.arange(_MARKERS) + phase) / _MARKERS
    return sorted({int(np.abs(logs - place).argmin()) for place in places})


def _scale(rows: pd.DataFrame, measure: str) -> str:
    """A gap is logarithmic. Regrets are linear if they level off at comparable heights."""
    sizes = rows["median"].abs()
    if measure.endswith("gap"):
        return "log"
    if sizes.max() < 30 * sizes.quantile(0.1):
        return "linear"
    return "symlog" if measure == "external_regret" and (rows["q25"] <= 0).any() else "log"


def _by_solver(
    source: Source, game: Games, x: Time, columns: dict[str, str], measure: str
) -> Figure:
    """A panel for each game and column, with a line for each solver."""
    source = as_report(source)
    table = _curves(source, list(columns), x, measure)
    styles = _solver_styles(source, table["solver"].unique())
    games = by_game(source, table, game, "median of ")
    count = len(games) * len(columns)
    with mpl.rc_context(STYLE):
        across = 2 if count == 4 or (len(columns) == 2 and count <= 6) else 4
        figure, free = panels(count, across, sharey=len(games) == 1)
        if count == 1 and len(styles) > _MOST_BANDS:
            figure.set_size_inches(_style.PAGE_WIDTH, 3.2)
        for title, rows in games:
            scale, remark = _scale(rows, measure), ""
            if scale == "log":
                rows[_QUARTILES], remark = lift_zeros(rows[_QUARTILES])
            for column, label in columns.items():
                axes = free.pop(0)
                lines = rows[rows["column"] == column].groupby("solver", sort=False)
                for at, (solver, line) in enumerate(lines, 1):
                    style = styles[solver] | {"markevery": _markers(line[x], at / len(lines))}
                    _line(axes, line, x, style, band=len(styles) <= _MOST_BANDS)
                axes.set(xscale="log", yscale=scale)
                alone = count == 1 or len(columns) > 1
                axes.set_ylabel(label + remark if alone else remark.strip(" ()"))
                set_title(axes, title)
        for axes in figure.axes:
            thin_ticks(axes)
        if count == 1:
            figure.axes[0].set_xlabel(_TIMES[x])
        else:
            figure.supxlabel(_TIMES[x])
        if count > 1 and len(columns) == 1:
            figure.supylabel(*columns.values())
        legend(figure)
    return figure
