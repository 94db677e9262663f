"""Figures, tables and targets, as Markdown and as JSON."""

import math
from dataclasses import dataclass, field

SCALED_UNITS = {
    "s": [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
    "B": [(1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1.0, "B")],
}


@dataclass(frozen=True)
class Figure:
    value: float
    unit: str = ""
    at_least: bool = False  # A cap was hit, so the true figure is larger.

    def __str__(self) -> str:
        scales = SCALED_UNITS.get(self.unit, [(1.0, self.unit)])
        scale, unit = next((s for s in scales if abs(self.value) >= s[0]), scales[-1])
        number = self.value / scale
        digits = f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"
        space = "" if unit in ("", "x", "%") else " "
        return f"{'> ' if self.at_least else ''}{digits}{space}{unit}"


# Text stands where a measurement failed.
Cell = Figure | str | int


def seconds(value: float) -> Figure:
    return Figure(value, "s")


def size(value: float) -> Figure:
    return Figure(value, "B")


def ratio(above: Cell, below: Cell) -> Cell:
    if not isinstance(above, Figure) or not isinstance(below, Figure):
        return ""
    # A difference of two timings can drown in their noise.
    if below.at_least or min(above.value, below.value) <= 0:
        return ""
    return Figure(above.value / below.value, "x", above.at_least)


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[Cell]] = field(default_factory=list)
    note: str = ""

    def add(self, *cells: Cell) -> None:
        self.rows.append([*cells, *[""] * (len(self.columns) - len(cells))])

    def markdown(self) -> str:
        def text(cell: Cell) -> str:
            return f"{cell:,}" if isinstance(cell, int) else str(cell).replace("|", "\\|")

        def rule(column: int) -> str:
            return "---" if all(isinstance(row[column], str) for row in self.rows) else "--:"

        rules = [rule(column) for column in range(len(self.columns))]
        cells = [self.columns, rules, *([text(cell) for cell in row] for row in self.rows)]
        lines = [f"| {' | '.join(row)} |" for row in cells]
        return "\n\n".join(filter(None, [f"### {self.title}", "\n".join(lines), self.note]))


@dataclass(frozen=True)
class Target:
    """Bounds on `measured`, which is often the ratio of `ours` and `other`."""

    name: str
    measured: Cell
    ours: Cell = ""
    other: Cell = ""
    least: float = -math.inf
    most: float = math.inf

    def row(self) -> list[Cell]:
        unit = self.measured.unit if isinstance(self.measured, Figure) else ""
        has_floor = math.isfinite(self.least)
        goal = f"≥ {Figure(self.least, unit)}" if has_floor else f"≤ {Figure(self.most, unit)}"
        return [self.name, self.ours, self.other, self.measured, goal, self._verdict()]

    def _verdict(self) -> str:
        if not isinstance(self.measured, Figure):
            return "not measured"
        if self.least <= self.measured.value <= self.most:
            return "met"
        return "unknown" if self.measured.at_least else "**missed**"


@dataclass
class Findings:
    """Sections add to it as they go, so that a failure keeps what came before."""

    tables: list[Table] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)

    def table(self, title: str, *columns: str, note: str = "") -> Table:
        self.tables.append(Table(title, list(columns), note=note))
        return self.tables[-1]
