"""Figures, and what one section finds: a table and the verdicts on its targets."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from statistics import geometric_mean

from .process import Failure

SCALED_UNITS = {
    "s": [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
    "B": [(1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1.0, "B")],
}


@dataclass(frozen=True)
class Figure:
    """Where a cap was hit, the true figure is `over` or `under` the value. Both mean unknown."""

    value: float
    unit: str = ""
    over: bool = False
    under: bool = False

    def __str__(self) -> str:
        if self.over and self.under:
            return "unknown"
        scales = SCALED_UNITS.get(self.unit, [(1.0, self.unit)])
        scale, unit = next((s for s in scales if abs(self.value) >= s[0]), scales[-1])
        number = self.value / scale
        digits = f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"
        space = "" if unit in ("", "x", "%") else " "
        return f"{'over ' * self.over}{'under ' * self.under}{digits}{space}{unit}"


Cell = Figure | str | int


def seconds(value: float, *, over: bool = False) -> Figure:
    return Figure(value, "s", over)


def size(value: float) -> Figure:
    return Figure(value, "B")


def ratio(above: Figure, below: Figure) -> Figure:
    if min(above.value, below.value) <= 0:  # A difference of two timings drowned in their noise.
        return Figure(1, "x", over=True, under=True)
    over, under = above.over or below.under, above.under or below.over
    return Figure(above.value / below.value, "x", over, under)


def mean(figures: Sequence[Figure]) -> Figure:
    """The geometric one."""
    value = geometric_mean(figure.value for figure in figures)
    return replace(_with_bounds_of(figures), value=value)


def lowest(figures: Sequence[Figure]) -> Figure:
    return _ranked(figures, 0)


def best_of_turns(times: Sequence[Figure]) -> list[Figure]:
    """For each of two sides that took turns."""
    return [lowest(times[0::2]), lowest(times[1::2])]


def median(figures: Sequence[Figure]) -> Figure:
    return _ranked(figures, (len(figures) - 1) // 2)


def _ranked(figures: Sequence[Figure], rank: int) -> Figure:
    """It may be higher if any up to it may be, and lower if any from it on may be."""
    ordered = sorted(figures, key=lambda figure: figure.value)
    over, under = _with_bounds_of(ordered[: rank + 1]).over, _with_bounds_of(ordered[rank:]).under
    return replace(ordered[rank], over=over, under=under)


def _with_bounds_of(figures: Sequence[Figure]) -> Figure:
    over, under = any(f.over for f in figures), any(f.under for f in figures)
    return replace(figures[0], over=over, under=under)


def markdown(columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    def text(cell: Cell) -> str:
        return f"{cell:,}" if isinstance(cell, int) else str(cell).replace("|", "\\|")

    def rule(column: int) -> str:
        return "---" if all(isinstance(row[column], str) for row in rows) else "--:"

    rules = [rule(column) for column in range(len(columns))]
    cells = [columns, rules, *([text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


@dataclass
class Findings:
    """A section adds to it as it goes, so that a failure keeps what came before."""

    columns: list[str] = field(default_factory=lambda: ["Case", "Result"])
    rows: list[list[Cell]] = field(default_factory=list)
    targets: list[list[Cell]] = field(default_factory=list)
    failed: bool = False

    def add(self, *cells: Cell) -> None:
        self.rows.append([*cells, *[""] * (len(self.columns) - len(cells))])

    @contextmanager
    def case(self, name: str) -> Iterator[None]:
        """A failure within it becomes a row, and the section goes on."""
        try:
            yield
        except Failure as failure:
            self.add(name, f"**{failure}**")
            self.failed = True

    def target(
        self, what: str, measured: Figure, *, least: float = -math.inf, most: float = math.inf
    ) -> None:
        has_floor = math.isfinite(least)
        goal = (
            f"≥ {Figure(least, measured.unit)}" if has_floor else f"≤ {Figure(most, measured.unit)}"
        )
        may_be_better, may_be_worse = measured.over, measured.under
        if not has_floor:
            may_be_better, may_be_worse = may_be_worse, may_be_better
        if least <= measured.value <= most:
            verdict = "not shown" if may_be_worse or self.failed else "met"
        else:
            verdict = "not shown" if may_be_better else "**missed**"
        self.targets.append([what, goal, measured, verdict])
