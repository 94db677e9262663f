"""One function for each figure. Each raises InputError with what the file lacks for it."""

from typing import Any, Literal, TypeAlias

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

from .._arguments import FilePath
from .._core import InputError
from ..results import Report, report
from . import _style
from ._style import BLUE, CERTIFICATES, RED, STYLE, legend, lift_zeros, literal, panels

Source: TypeAlias = FilePath | Report
Time: TypeAlias = Literal["iteration", "gradients"]

_MOST_SOLVERS = 40
_QUARTILES = ["q25", "median", "q75"]
_TIME_LABELS = {"iteration": "iteration", "gradients": "gradient evaluations"}
_NAMES = {"beta": r"tie refund $\beta$"}


class NotRecorded(InputError):
    """The file lacks a figure's data."""


def _table(source: Report, name: str) -> pd.DataFrame:
    try:
        return source[name]
    except InputError as error:
        raise NotRecorded(str(error)) from None


def as_report(source: Source) -> Report:
    return source if isinstance(source, Report) else report(source)


def games_of(source: Report, figure: object) -> list[str]:
    """What the figure takes as `game`."""
    return list(_table(source, "parameters" if figure is parameters else "curves")["game"].unique())


def ratios(source: Source) -> Figure:
    """The distribution of each certificate over the exact gap."""
    table = _table(as_report(source), "ratios")
    table = table[table["ratio"] > 0]
    if table.empty:
        raise NotRecorded("no checkpoint has a gap large enough to divide by")
    with mpl.rc_context(STYLE):
        figure, (axes,) = panels(1, 1)
        for (name, bound), rows in table.groupby(["certificate", "bound"], sort=False):
            axes.plot(rows["ratio"], rows["quantile"], **_certificate_style(name, bound))
        axes.set(
            xscale="log", xlabel="certificate / exact gap", ylabel="cumulative share of checkpoints"
        )
        # The last hundredth spans decades, and would squeeze the rest against the left edge.
        axes.set_xlim(right=max(12, 1.5 * table["ratio"][table["quantile"] <= 0.99].max()))
        axes.set_xlim(left=0.9 * table["ratio"].min())
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        legend(figure, 3)
    return figure


def curves(source: Source, *, game: str | None = None, x: Time = "iteration") -> Figure:
    """The gap and the certificates over time, for each solver: medians and quartiles."""
    table = _curves(source, game, ["gap", *CERTIFICATES], x)
    table[_QUARTILES], remark = lift_zeros(table[_QUARTILES])
    with mpl.rc_context(STYLE):
        figure, all_axes = panels(table["solver"].nunique(), 4, sharex=True, sharey=True)
        for axes, (solver, own) in zip(all_axes, table.groupby("solver", sort=False), strict=True):
            for (name, bound), rows in own.groupby(["column", "bound"], sort=False):
                gap = {"label": "exact gap", "color": "black", "zorder": 3, "linewidth": 0.9}
                _band(axes, rows, x, gap if name == "gap" else _certificate_style(name, bound))
            axes.set(yscale="log", title=solver)
            _style.log_time(axes)
        # One solver's band can reach rounding error, which would flatten every panel's lines.
        all_axes[0].set_ylim(bottom=max(table["q25"].min() / 2, table["median"].min() / 100))
        all_axes[0].set_ylim(top=2 * table["q75"].max())
        for axis in [all_axes[0].xaxis, all_axes[0].yaxis]:
            lowest, highest = axis.get_view_interval()
            if highest > 100 * lowest:  # Minor ticks then only crowd, and they are slow to draw.
                axis.set_minor_locator(NullLocator())
        figure.supxlabel(_TIME_LABELS[x])
        figure.supylabel(f"payoff units{remark}")
        legend(figure, 3 if len(all_axes) == 1 else 7)
    return figure


def parameters(source: Source, *, game: str | None = None) -> Figure:
    """Each drawn parameter, such as biased Leduc's beta, against the selected profile's gap."""
    source = as_report(source)
    table = _one_game(_table(source, "parameters").dropna(subset="gap"), game)
    table[["gap", "c1"]], remark = lift_zeros(table[["gap", "c1"]])
    with mpl.rc_context(STYLE):
        figure, all_axes = panels(table["parameter"].nunique(), 3, sharey=True)
        by_name = table.groupby("parameter", sort=False)
        for axes, (name, rows) in zip(all_axes, by_name, strict=True):
            axes.vlines(rows["value"], rows["gap"], rows["c1"], color="0.7", linewidth=0.5)
            axes.plot(rows["value"], rows["c1"], "_", color="0.45", markersize=4, label="$C_1$")
            solved = rows["solved"].fillna(False).astype(bool)
            for part, label, marker, colour in [
                (rows[solved], "solved", "o", BLUE),
                (rows[~solved], "unsolved", "^", RED),
            ]:
                if not part.empty:
                    axes.plot(part["value"], part["gap"], marker, c=colour, ms=3, label=label)
            if source.summary["threshold_units"] == "payoff units":
                threshold = source.summary["threshold"]
                axes.axhline(threshold, c="black", ls="--", linewidth=0.7, label="threshold")
            axes.set(yscale="log", xlabel=_NAMES.get(name, name.replace("_", " ")))
        figure.supylabel(f"gap of the selected profile{remark}")
        legend(figure, 4)
    return figure


def regret(source: Source, *, game: str | None = None, x: Time = "iteration") -> Figure:
    """The largest external regret of any player, not divided by the iterations."""
    return _by_solver(source, game, x, {"player_external_regret": "external regret"}, signed=True)


def norm(source: Source, *, game: str | None = None, x: Time = "iteration") -> Figure:
    """The largest norm of any player's own positive regrets."""
    return _by_solver(source, game, x, {"player_regret_norm": "norm of the regrets"})


def last_iterate(source: Source, *, game: str | None = None, x: Time = "iteration") -> Figure:
    """NashConv, or the duality gap, of the current iterate and of the best one so far."""
    labels = {
        "current_nashconv": "NashConv, last iterate",
        "best_current_nashconv": "NashConv, best iterate",
    }
    return _by_solver(source, game, x, labels)


def average(source: Source, *, game: str | None = None, x: Time = "iteration") -> Figure:
    """NashConv, or the duality gap, of the average profile."""
    return _by_solver(source, game, x, {"nashconv": "NashConv, average profile"})


def compute(source: Source) -> Figure:
    """The share of instances solved against the cost of one instance, for pools and solvers."""
    source = as_report(source)
    table = source["compute"]
    what = "solved" if table["solved_fraction"].notna().any() else "certified"
    table = table.dropna(subset=f"{what}_fraction")
    if table.empty:
        raise NotRecorded("no instance is finished")
    solvers, pools = (table["pool"][table["kind"] == k].unique() for k in ["solver", "pool"])
    styles = _style.solver_styles(solvers) if len(solvers) <= _MOST_SOLVERS else {}
    for pool, dashes in zip(pools if len(solvers) > 1 else [], ["-", "--", ":"], strict=False):
        styles[pool] = {"color": "black", "linestyle": dashes, "linewidth": 1.6}
    costs = {"cpu_seconds": "CPU seconds", "gradients": _TIME_LABELS["gradients"]}
    costs = {cost: label for cost, label in costs.items() if (table[cost] > 0).any()}
    with mpl.rc_context(STYLE):
        figure, all_axes = panels(len(costs), 2, sharey=True)
        for axes, (cost, label) in zip(all_axes, costs.items(), strict=True):
            for pool, style in styles.items():
                rows = table[(table["pool"] == pool) & (table[cost] > 0)]
                name = "all solvers" if pool == "all" else pool
                look: dict[str, Any] = {"linewidth": 0.9, "marker": _marker(rows), **style}
                axes.step(rows[cost], rows[f"{what}_fraction"], where="post", label=name, **look)
            axes.set(xlabel=f"{label} per instance", ylim=(-0.03, 1.03))
            _style.log_time(axes)
        all_axes[0].set_ylabel(
            f"instances {what} at {_style.scientific(source.summary['threshold'])}"
        )
        all_axes[0].yaxis.set_major_formatter(PercentFormatter(1))
        legend(figure, 4)
    return figure


def _certificate_style(name: str, bound: bool) -> dict[str, Any]:
    label, colour = CERTIFICATES.get(name, (name.replace("_", " "), _style.SKY))
    if bound:
        return {"label": label, "color": colour}
    return {"label": f"{label} (no bound)", "color": colour, "linestyle": "--"}


def _one_game(table: pd.DataFrame, game: str | None) -> pd.DataFrame:
    games = list(table["game"].unique())
    if not games:
        raise NotRecorded("nothing is recorded yet")
    if game is None and len(games) == 1:
        return table
    if game not in games:
        raise NotRecorded(f"choose one game from {', '.join(games)}")
    return table[table["game"] == game].copy()


def _curves(source: Source, game: str | None, columns: list[str], x: Time) -> pd.DataFrame:
    if x not in _TIME_LABELS:
        raise InputError(f"x must be {' or '.join(_TIME_LABELS)}, not {x!r}")
    table = _one_game(_table(as_report(source), "curves"), game)
    table = table[table["column"].isin(columns)].copy()
    if table.empty:
        measure = columns[0].removeprefix("player_")
        raise NotRecorded(f"the run did not record {measure}; see --measures")
    if table["solver"].nunique() > _MOST_SOLVERS:
        raise InputError(f"choose at most {_MOST_SOLVERS} solvers for one figure")
    return table


def _marker(rows: pd.DataFrame) -> str:
    return "." if len(rows) == 1 else ""


def _band(axes: Axes, rows: pd.DataFrame, x: Time, style: dict[str, Any]) -> None:
    axes.plot(rows[x], rows["median"], marker=_marker(rows), **style)
    if rows["instances"].max() > 1:
        colour = style["color"]
        axes.fill_between(rows[x], rows["q25"], rows["q75"], color=colour, alpha=0.12, linewidth=0)


def _scale(table: pd.DataFrame, signed: bool) -> str:
    """Linear if the lines level off at comparable heights, as a bounded regret does."""
    sizes = table["median"].abs()
    if sizes.max() < 30 * sizes.quantile(0.1):
        return "linear"
    return "symlog" if signed and (table["q25"] <= 0).any() else "log"


def _by_solver(
    source: Source, game: str | None, x: Time, labels: dict[str, str], *, signed: bool = False
) -> Figure:
    """A panel for each column, with a line for each solver."""
    table = _curves(source, game, list(labels), x)
    scale, remark = _scale(table, signed), ""
    if scale == "log":
        table[_QUARTILES], remark = lift_zeros(table[_QUARTILES])
    styles = _style.solver_styles(table["solver"].unique())
    if len(styles) > 6:
        table["instances"] = 1  # So many bands would hide the lines.
    with mpl.rc_context(STYLE):
        figure, all_axes = panels(len(labels), 2, sharey=True)
        wide = len(labels) > 1 or len(styles) > 6
        if wide:
            figure.set_figwidth(_style.PAGE_WIDTH)
        for axes, (column, label) in zip(all_axes, labels.items(), strict=True):
            for solver, rows in table[table["column"] == column].groupby("solver", sort=False):
                _band(axes, rows, x, {"label": literal(solver)} | styles[solver])
            axes.set(xlabel=_TIME_LABELS[x], ylabel=label + remark)
            _style.log_time(axes)
            axes.set_yscale(scale)
        legend(figure, 4 if wide else 2)
    return figure
