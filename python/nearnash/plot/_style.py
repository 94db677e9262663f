"""What the figures share: sizes for a paper, colours, and axes that can show a zero."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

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
_COLOURS = [BLUE, RED, GREEN, ORANGE, PINK, SKY]
_COLOURS += ["#332288", "#999933", "#882255", GREY, "#663300", "#AA44EE", "#99DDBB"]
_DASHES = ["-", "--", ":", "-."]

# The name and the colour of each certificate, in the order of a legend.
CERTIFICATES = {
    "c1": ("$C_1$", BLUE),
    "c0": ("$C_0$", RED),
    "c0_shifted": ("$C_0$, shifted", ORANGE),
    "c_md": (r"$C_\mathrm{MD}$", GREEN),
    "aligned": ("aligned", PINK),
    "pinsker": ("Pinsker", GREY),
}


def literal(text: str) -> str:
    """Keeps a user's text from being read as mathematics."""
    return text.replace("$", r"\$")


def scientific(number: float) -> str:
    mantissa, exponent = f"{number:e}".split("e")
    factor = "" if float(mantissa) == 1 else rf"{float(mantissa):g} \times "
    return f"${factor}10^{{{int(exponent)}}}$" if number else "0"


def log_time(axes: Axes) -> None:
    """A logarithmic x axis, with only as many labels between powers of ten as a panel holds."""

    def label(tick: float, _: float) -> str:
        lowest, highest = axes.get_xlim()
        digits = "" if highest > 100 * lowest else "3" if highest > 4 * lowest else "2346"
        return scientific(tick) if f"{tick:e}".startswith(tuple(f"{d}.00" for d in digits)) else ""

    axes.set_xscale("log")
    axes.xaxis.set_minor_formatter(label)


def solver_styles(solvers: Sequence[str]) -> dict[str, dict[str, Any]]:
    """A colour each if they are few. Otherwise one for each rule, whose solvers differ in dash."""
    few = len(solvers) <= 6
    colours: dict[str, str] = {}
    seen: Counter[str] = Counter()
    styles = {}
    for solver in solvers:
        key = solver if few else solver.partition("_")[0]
        colour = colours.setdefault(key, _COLOURS[len(colours) % len(_COLOURS)])
        styles[solver] = {"color": colour, "linestyle": _DASHES[seen[colour] % len(_DASHES)]}
        seen[colour] += 1
    return styles


def panels(count: int, most_columns: int, **sharing: Any) -> tuple[Figure, list[Axes]]:
    """One panel fills a column of text, and more fill the page's width."""
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    width = COLUMN_WIDTH if count == 1 else PAGE_WIDTH
    height = rows * min(2.0, 0.8 * width / columns) + 0.6
    figure, grid = plt.subplots(rows, columns, figsize=(width, height), squeeze=False, **sharing)
    axes = list(grid.flat)
    for at in range(count, len(axes)):
        axes[at].remove()
        axes[at - columns].tick_params(which="both", labelbottom=True)
    return figure, axes[:count]


def legend(figure: Figure, most_columns: int) -> None:
    """One for all the panels, above them, in room of its own."""
    handles: dict[str, Any] = {}
    for axes in figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            handles.setdefault(label, handle)
    rows = math.ceil(len(handles) / most_columns)
    columns = math.ceil(len(handles) / rows)
    figure.legend(
        handles.values(), handles, loc="outside upper center", ncols=columns, columnspacing=1.2
    )
    figure.set_figheight(figure.get_figheight() + 0.15 * rows)


def lift_zeros(values: Any) -> tuple[Any, str]:
    """A DataFrame's values for a logarithmic axis, and a remark for its label if any were moved."""
    if not (values <= 0).any(axis=None):
        return values, ""
    smallest = values[values > 0].min(axis=None)
    power = -16 if math.isnan(smallest) else math.floor(math.log10(smallest)) - 1
    return values.clip(lower=10.0**power), f" (0 at {scientific(10.0**power)})"
