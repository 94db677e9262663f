"""The figure of a logit branch."""

import os
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from .._arguments import FilePath
from .._core import InputError
from ._data import literal
from ._style import STYLE, panels, set_title, thin_ticks

_MOST_PANELS = 12
_MOST_NAMED = 8  # Actions in one legend.
_VISIBLE = 0.003  # A change of probability that a panel can show.
_LABELS = ["player", "infoset", "action"]
_NUMBERS = ["profile", "lambda", "probability", "reach"]
_PLACES = ["player_number", "infoset_number", "action_number"]


@mpl.rc_context(STYLE)
def branch(source: "pd.DataFrame | FilePath") -> Figure:
    """Each action's probability against lambda, with a panel for each infoset.

    `source` is the table of `nearnash.qre`, or the CSV file of `nearnash qre -o`. Of a large game
    it shows the infosets that play comes to most often.
    """
    table = _read(source) if isinstance(source, str | os.PathLike) else source
    if missing := [name for name in _LABELS + _NUMBERS + _PLACES if name not in table]:
        raise InputError(f"this is no table of a logit branch: it has no column {missing[0]}")
    table = table[table.groupby(_PLACES[:2])["action_number"].transform("max") > 1]
    if table["lambda"].nunique() < 2:
        raise InputError("a branch needs two lambdas and a choice to draw; ask qre for no lambda")
    reach = table.groupby(_PLACES[:2])["reach"].mean()
    shown = reach.nlargest(_MOST_PANELS).sort_index().index
    figure, grid = panels(len(shown), 3, sharex=True, sharey=True)
    infosets = table.groupby(_PLACES[:2])
    for axes, (player, infoset) in zip(grid, shown, strict=True):
        own = infosets.get_group((player, infoset))
        curves = own.pivot(index="profile", columns="action_number", values="probability")
        lambdas = own.groupby("profile")["lambda"].first()
        labels = own.groupby("action_number")["action"].first()
        named = curves.max().nlargest(_MOST_NAMED).index
        for action in curves:
            label = _name(labels[action], action) if action in named else None
            axes.plot(lambdas, curves[action], label=label, color=None if label else "0.8")
        title = _name(own["player"].iloc[0], player)
        if len(reach[player]) > 1 or own["infoset"].iloc[0]:
            title += f": {_name(own['infoset'].iloc[0], infoset)}"
        set_title(axes, title)
        axes.set_ylim(-0.02, 1.02)
        axes.legend()
    grid[0].set_xscale("log")
    grid[0].set_xlim(*_span(table))
    thin_ticks(grid[0])
    figure.supxlabel(r"$\lambda$")
    figure.supylabel("probability")
    if len(shown) < len(reach):
        figure.suptitle(f"The {len(shown)} most often reached of {len(reach)} infosets")
    return figure


def _read(path: FilePath) -> pd.DataFrame:
    try:
        kinds = dict.fromkeys(_LABELS, str) | dict.fromkeys(_NUMBERS, float)
        return pd.read_csv(path, dtype=kinds, keep_default_na=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{os.fspath(path)}: {error}") from None


def _name(label: str, number: Any) -> str:
    # Matplotlib leaves a label that begins with an underscore out of the legend.
    return (" " if label.startswith("_") else "") + (literal(label) or str(number))


def _span(table: pd.DataFrame) -> tuple[float, float]:
    """The lambdas outside of which nothing moves visibly."""
    curves = table.pivot(index="profile", columns=_PLACES, values="probability")
    lambdas = table.groupby("profile")["lambda"].first()
    positive = lambdas[lambdas > 0]
    moving = positive[((curves - curves.iloc[-1]).abs().max(axis=1) > _VISIBLE)[positive.index]]
    last = min(3 * moving.max(), positive.max()) if len(moving) else positive.max()
    return min(positive.min(), last / 10), last
