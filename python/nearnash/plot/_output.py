"""Every figure that a file allows, as picture files or in one web page."""

import base64
import inspect
import io
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from .. import _core
from .._arguments import FilePath, Names, join_names
from .._core import InputError
from ..results import Report
from . import _figures
from ._figures import Source, Time, as_report
from ._style import STYLE

FIGURES: dict[str, Callable[..., Figure]] = {
    "compute": _figures.compute,
    "ratios": _figures.ratios,
    "parameters": _figures.parameters,
    "curves": _figures.curves,
    "average": _figures.average,
    "last_iterate": _figures.last_iterate,
    "regret": _figures.regret,
    "norm": _figures.norm,
}
FORMATS = ("pdf", "png", "svg")

_MOST_GAMES = 12
_MOST_ROWS = 2000
_MOST_ROWS_UNFOLDED = 30
_DIGITS = {"six": "{:.6g}", "three": "{:.3g}", "percent": "{:.1%}", "full": "{!r}"}
_CSS = """
body { font: 15px/1.45 system-ui, sans-serif; color: #222; max-width: 70rem; margin: 2rem auto;
       padding: 0 1rem }
details { margin: 1rem 0; overflow-x: auto }
summary { font-weight: 600; cursor: pointer }
table { border-collapse: collapse; margin: .5rem 0; font-size: 13px;
        font-variant-numeric: tabular-nums }
th, td { padding: .15rem .6rem; text-align: left; white-space: nowrap }
th { border-bottom: 1px solid #222 }
tr:nth-child(even) { background: #f4f4f4 }
.number { text-align: right }
figure { display: inline-block; vertical-align: top; margin: 1rem 1rem 1rem 0 }
img { max-width: 100% }
figcaption, .note { color: #555; font-size: 13px; margin: .2rem 0 }
"""


@dataclass(frozen=True)
class _Picture:
    name: str
    caption: str
    content: bytes
    inches: float  # Its width.


def save(
    source: Source,
    path: FilePath,
    *,
    figures: Names | None = None,
    format: str = "pdf",
    x: Time = "iteration",
    force: bool = False,
) -> list[Path]:
    """Writes the figures into a folder, or a single one to a .pdf, .png or .svg file.

    By default these are all that the file has the data for. Returns the paths that it wrote.
    """
    path = Path(path)
    single = path.suffix[1:].lower() in FORMATS
    if single:
        format = path.suffix[1:].lower()
        _core.check_output_path(path, force)
    elif format not in FORMATS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    elif path.exists() and not path.is_dir():
        raise InputError(f"{path} is not a folder")
    pictures = list(_pictures(as_report(source), figures, format, x))
    if not pictures:
        raise InputError("the file holds nothing to plot yet")
    if single and len(pictures) > 1:
        names = ", ".join(picture.name for picture in pictures)
        raise InputError(f"{path} can hold one figure, not {names}: choose one, or give a folder")
    if not single:
        path.mkdir(parents=True, exist_ok=True)
    paths = [path if single else path / f"{picture.name}.{format}" for picture in pictures]
    for target in paths:
        _core.check_output_path(target, force)
    for target, picture in zip(paths, pictures, strict=True):
        _core.write_file(target, picture.content, force)
    return paths


def html(
    source: Source,
    path: FilePath,
    *,
    figures: Names | None = None,
    x: Time = "iteration",
    force: bool = False,
) -> None:
    """Writes the report's tables and the figures as one page that needs no other file."""
    _core.check_output_path(path, force)
    report = as_report(source)
    summary, *tables = report._report.tables("all")
    title = escape(f"nearnash report: {report.summary['experiment'] or report.path.name}")
    page = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>{_CSS}</style>\n<h1>{title}</h1>",
        _html_table(summary),
        "<h2>Figures</h2>",
        *map(_html_figure, _pictures(report, figures, "svg", x)),
        "<h2>Tables</h2>",
        *map(_html_table, tables),
        "</html>\n",
    ]
    _core.write_file(path, "\n".join(page).encode(errors="replace"), force)


def _pictures(report: Report, figures: Names | None, format: str, x: Time) -> Iterator[_Picture]:
    asked = [name.strip() for name in (join_names(figures) or "").split(",") if name.strip()]
    if unknown := [name for name in asked if name not in FIGURES]:
        raise InputError(f"unknown figure {unknown[0]!r}; choose from {', '.join(FIGURES)}")
    if not report.summary["complete"]:
        warnings.warn(f"{report.path} is unfinished, so the figures will change", stacklevel=3)
    for name in dict.fromkeys(asked or FIGURES):
        try:
            yield from _for_each_game(report, name, format, x)
        except _figures.NotRecorded:
            if asked:
                raise
        except InputError as error:
            if asked:
                raise
            warnings.warn(f"{name} is left out: {error}", stacklevel=3)


def _for_each_game(report: Report, name: str, format: str, x: Time) -> Iterator[_Picture]:
    draw = FIGURES[name]
    caption = str(draw.__doc__)
    takes = inspect.signature(draw).parameters
    options: dict[str, Any] = {"x": x} if "x" in takes else {}
    games = _figures.games_of(report, draw) if "game" in takes else []
    if len(games) > _MOST_GAMES:
        warnings.warn(f"only the first {_MOST_GAMES} of {len(games)} games are drawn", stacklevel=4)
        games = games[:_MOST_GAMES]
    if len(games) <= 1:
        yield _render(draw(report, **options), name, caption, format)
        return
    refusals = []
    for number, game in enumerate(games, 1):
        stem = re.sub(r"[^\w+-]+", "_", game)[:60]
        try:
            figure = draw(report, game=game, **options)
        except _figures.NotRecorded as error:
            refusals.append(error)
        else:
            yield _render(figure, f"{name}-{number}-{stem}", f"{game}. {caption}", format)
    if len(refusals) == len(games):
        raise refusals[0]


def _render(figure: Figure, name: str, caption: str, format: str) -> _Picture:
    content = io.BytesIO()
    with mpl.rc_context(STYLE):
        figure.savefig(content, format=format)
    plt.close(figure)
    return _Picture(name, caption, content.getvalue(), figure.get_figwidth())


def _html_figure(picture: _Picture) -> str:
    data, caption = base64.b64encode(picture.content).decode(), escape(picture.caption)
    return (
        f'<figure><img alt="{caption}" width="{picture.inches * 140:.0f}" '
        f'src="data:image/svg+xml;base64,{data}"><figcaption>{caption}</figcaption></figure>'
    )


def _html_cell(value: object, digits: str) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return _DIGITS[digits].format(value)
    return "" if value is None else escape(str(value))


def _html_table(table: _core.Table) -> str:
    cells = table.cells()
    length = len(cells[0])
    columns = []
    for name, digits, values in zip(table.columns, table.digits, cells, strict=True):
        align = "" if any(isinstance(value, str) for value in values) else ' class="number"'
        shown = [f"<td{align}>{_html_cell(value, digits)}</td>" for value in values[:_MOST_ROWS]]
        columns.append([f"<th{align}>{escape(name)}</th>", *shown])
    notes = table.notes
    if length > _MOST_ROWS:
        notes = [*notes, f"These are the first {_MOST_ROWS} of {length} rows."]
    return "\n".join(
        [
            "<details open>" if length <= _MOST_ROWS_UNFOLDED else "<details>",
            f"<summary>{escape(table.title or table.name)}</summary>\n<table>",
            *(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True)),
            "</table>",
            *(f'<p class="note">{escape(note)}</p>' for note in notes),
            "</details>",
        ]
    )
