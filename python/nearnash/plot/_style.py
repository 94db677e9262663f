"""What the figures share: sizes for a paper, colours, and axes that can show a zero."""

import colorsys
import math
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

COLUMN_WIDTH = 3.4  # Inches, as in a two-column paper.
PAGE_WIDTH = 7.0

STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.labelsize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 8,
    "figure.constrained_layout.use": True,
    "figure.labelsize": 8,
    "font.size": 8,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markeredgewidth": 0.6,
    "lines.markersize": 2.6,
    "pdf.fonttype": 42,  # Publishers refuse the default, Type 3.
    "savefig.dpi": 300,
    "xtick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.labelsize": 7,
    "ytick.major.width": 0.6,
}

# Okabe and Ito's colours, which readers with colour blindness can tell apart, then some of Tol's.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PINK, SKY, GREY = "#CC79A7", "#56B4E9", "#888888"
INDIGO, OLIVE, WINE, TEAL, BROWN = "#332288", "#999933", "#882255", "#44AA99", "#8C5A2B"
VIOLET = "#9955DD"
COLOURS = [BLUE, RED, GREEN, ORANGE, PINK, SKY, INDIGO, OLIVE, WINE, TEAL, BROWN, VIOLET]

# A rule looks the same in every figure of every file. There are more rules than colours that can be
# told apart, so those that share a colour differ in their marker.
_RULES = {
    "rm": (SKY, "o"),
    "rm+": (BLUE, "s"),
    "pcfr+": (GREEN, "^"),
    "dcfr": (ORANGE, "v"),
    "lcfr": (OLIVE, "<"),
    "dcfr+": (BROWN, ">"),
    "pdcfr+": (INDIGO, "D"),
    "hedge": (TEAL, "p"),
    "oomd": (PINK, "X"),
    "mmd": (VIOLET, "P"),
    "mccfr-es": (GREY, "x"),
    "mccfr-os": (WINE, "+"),
    "dprm+": (PINK, "o"),
    "hs-pcfr+": (TEAL, "s"),
    "hs-dcfr": (OLIVE, "D"),
    "sprm+": (SKY, "^"),
    "stprm+": (VIOLET, "v"),
    "exrm+": (GREY, "<"),
    "irprm+": (WINE, ">"),
    "iregprm+": (BROWN, "p"),
    "path": (GREY, "*"),
}
# The user's own rules are what a figure is about, so they stand out.
_OWN_RULES = [("#D7191C", "o"), ("#000000", "s"), ("#FF00AA", "^"), ("#00B800", "D")]
_DASHES = ["-", (0, (4, 1.2)), (0, (1, 1)), (0, (4, 1.2, 1, 1.2))]
# The ends of a sweep, in lightness. Its hue turns a little too, which keeps neighbours apart.
_LIGHTEST, _DARKEST, _HUE_TURN = 0.68, 0.24, 0.08

# The name and the colour of each certificate, in the order of a legend.
CERTIFICATES = {
    "c1": ("$C_1$", BLUE),
    "c0": ("$C_0$", RED),
    "c0_shifted": ("$C_0$, shifted", ORANGE),
    "c_md": (r"$C_\mathrm{MD}$", GREEN),
    "aligned": ("aligned", PINK),
    "pinsker": ("Pinsker", GREY),
}


def scientific(number: float) -> str:
    mantissa, exponent = f"{number:e}".split("e")
    factor = "" if float(mantissa) == 1 else rf"{float(mantissa):g} \times "
    return f"${factor}10^{{{int(exponent)}}}$" if number else "0"


def threshold_label(threshold: float, in_stakes: bool) -> str:
    return scientific(threshold) + (" of the stakes" if in_stakes else "")


def certificate_style(name: str, bound: bool) -> dict[str, Any]:
    label, colour = CERTIFICATES[name]
    if bound:
        return {"label": label, "color": colour}
    return {"label": f"{label} (no bound)", "color": colour, "linestyle": "--"}


def thin_ticks(axes: Axes) -> None:
    """Gives a logarithmic axis only as many ticks and labels as a small panel holds."""
    for axis in [axes.xaxis, axes.yaxis]:
        if axis.get_scale() != "log":
            continue
        lowest, highest = axis.get_view_interval()
        # Side by side, labels between two powers of ten would run into theirs.
        wide = axis is axes.xaxis and math.log10(highest) >= math.ceil(math.log10(lowest)) + 1
        if wide or highest > 100 * lowest:  # Minor ticks then only crowd, and are slow to draw.
            axis.set_major_locator(LogLocator(numticks=6))
            axis.set_minor_locator(NullLocator())
        elif highest > 1.5 * lowest:
            axis.set_minor_formatter(partial(_minor_label, "3" if highest > 4 * lowest else "2346"))


def _minor_label(digits: str, tick: float, _: float) -> str:
    return scientific(tick) if f"{tick:e}".startswith(tuple(f"{d}.00" for d in digits)) else ""


def _shade(colour: str, place: float) -> str:
    """For a place in a sweep, from 0 to 1."""
    hue, _, saturation = colorsys.rgb_to_hls(*to_rgb(colour))
    lightness = _LIGHTEST + place * (_DARKEST - _LIGHTEST)
    return to_hex(colorsys.hls_to_rgb((hue + (0.5 - place) * _HUE_TURN) % 1, lightness, saturation))


def solver_styles(rules: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """From each solver's rule. A rule's solvers go from light to dark, and differ in dash."""
    own = [rule for rule in dict.fromkeys(rules.values()) if rule not in _RULES]
    spare = [*_OWN_RULES, *((colour, "*") for colour in COLOURS)]
    looks = _RULES | {rule: spare[at % len(spare)] for at, rule in enumerate(own)}
    styles = {}
    for rule in dict.fromkeys(rules.values()):
        sweep = [solver for solver in rules if rules[solver] == rule]
        colour, marker = looks[rule]
        for at, solver in enumerate(sweep):
            styles[solver] = {
                "color": _shade(colour, at / (len(sweep) - 1)) if len(sweep) > 1 else colour,
                "linestyle": _DASHES[at % len(_DASHES)],
                "marker": marker,
                "linewidth": 1.4 if rule in own else 0.9,
                "zorder": 3 if rule in own else 2,
            }
    return styles


def set_title(axes: Axes, title: str) -> None:
    """Breaks a long name after its commas, so that neighbouring titles do not run together."""
    spec = axes.get_subplotspec()
    columns = spec.get_geometry()[1] if spec else 1
    room = int(16 * axes.figure.bbox.width / axes.figure.dpi / columns) - 4  # In letters.
    lines: list[str] = []
    for line in title.split("\n") if len(title) > room else [title.replace("\n", " ")]:
        lines.append("")
        for piece in [line] if "$" in line else re.split(r"(?<=[,:/ ])", line):
            if lines[-1] and len(lines[-1] + piece) > room:
                lines.append("")
            lines[-1] += piece
    axes.set_title("\n".join(lines))


def panels(count: int, most_columns: int, **sharing: Any) -> tuple[Figure, list[Axes]]:
    """One panel fills a column of text, and more fill the page's width."""
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    width = COLUMN_WIDTH if count == 1 else PAGE_WIDTH
    height = rows * min(2.1, 0.9 * width / columns) + 0.6
    figure, grid = plt.subplots(rows, columns, figsize=(width, height), squeeze=False, **sharing)
    axes = list(grid.flat)
    for at in range(count, len(axes)):
        axes[at].remove()
        axes[at - columns].tick_params(which="both", labelbottom=True)
    return figure, axes[:count]


def legend(figure: Figure, title: str | None = None) -> None:
    """One for all the panels, above them, in room of its own."""
    handles: dict[str, Any] = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            handles.setdefault(label, handle)
    if not handles:
        return
    entry = 0.55 + 0.055 * max(
        len(re.sub(r"[$^_{}]|\\\w+", "", label)) for label in handles
    )  # Inches.
    rows = math.ceil(len(handles) / max(1, figure.get_figwidth() // entry))
    figure.legend(
        handles.values(),
        handles,
        loc="outside upper center",
        ncols=math.ceil(len(handles) / rows),
        columnspacing=1.2,
        handlelength=2.6,
        title=title and title.replace("\n", " "),
    )
    figure.set_figheight(figure.get_figheight() + 0.15 * (rows + bool(title)))


def lift_zeros(values: Any) -> tuple[Any, str]:
    """A DataFrame's values for a logarithmic axis, and a remark for its label if any were moved."""
    if not (values <= 0).any(axis=None):
        return values, ""
    smallest = values[values > 0].min(axis=None)
    power = -16 if math.isnan(smallest) else math.floor(math.log10(smallest)) - 1
    return values.clip(lower=10.0**power), f" (0 at {scientific(10.0**power)})"
