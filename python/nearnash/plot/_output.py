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
import pandas as pd
from matplotlib.figure import Figure

from .. import _core
from .._arguments import FilePath, Names, join_names
from .._core import InputError
from ..results import Report
from . import _figures, _over_time
from ._branch import branch
from ._data import MOST_GAMES, NotRecorded, Source, Time, as_report, table_of
from ._style import STYLE

FIGURES: dict[str, Callable[..., Figure]] = {
    "exploitability": _over_time.exploitability,
    "compute": _over_time.compute,
    "ratios": _figures.ratios,
    "parameters": _figures.parameters,
    "values": _figures.values,
    "curves": _over_time.curves,
    "average": _over_time.average,
    "last_iterate": _over_time.last_iterate,
    "regret": _over_time.regret,
    "norm": _over_time.norm,
}
FORMATS = ("pdf", "png", "svg")

_MOST_PAGES = 12  # Of one figure.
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
    parameter: str | None = None,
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
    pictures = list(_pictures(as_report(source), figures, format, x=x, parameter=parameter))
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


def save_branch(table: FilePath, path: FilePath, *, force: bool) -> None:
    format = Path(path).suffix[1:].lower()
    if format not in FORMATS:
        raise InputError(f"{path}: a branch is drawn to a .pdf, .png or .svg file")
    _core.check_output_path(path, force)
    _core.write_file(path, _render(branch(table), "branch", "", format).content, force)


def html(
    source: Source,
    path: FilePath,
    *,
    figures: Names | None = None,
    x: Time = "iteration",
    parameter: str | None = None,
    force: bool = False,
) -> None:
    """Writes the report's tables and the figures as one page that needs no other file."""
    _core.check_output_path(path, force)
    report = as_report(source)
    summary, *tables = [report._frame(name) for name in report._printed]
    title = escape(f"nearnash report: {report.summary['experiment'] or report.path.name}")
    page = [
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>{_CSS}</style>\n<h1>{title}</h1>",
        _html_table(summary),
        "<h2>Figures</h2>",
        *map(_html_figure, _pictures(report, figures, "svg", x=x, parameter=parameter)),
        "<h2>Tables</h2>",
        *(_html_table(table) for table in tables if not table.empty),
        "</html>\n",
    ]
    _core.write_file(path, "\n".join(page).encode(errors="replace"), force)


def _pictures(
    report: Report, figures: Names | None, format: str, **options: Any
) -> Iterator[_Picture]:
    asked = [name.strip() for name in (join_names(figures) or "").split(",") if name.strip()]
    if unknown := [name for name in asked if name not in FIGURES]:
        raise InputError(f"unknown figure {unknown[0]!r}; choose from {', '.join(FIGURES)}")
    if not report.summary["complete"]:
        warnings.warn(f"{report.path} is unfinished, so the figures will change", stacklevel=3)
    for name in dict.fromkeys(asked or FIGURES):
        try:
            yield from _pages(report, name, format, options)
        except NotRecorded:
            if asked:
                raise
        except InputError as error:
            if asked:
                raise
            warnings.warn(f"{name} is left out: {error}", stacklevel=3)


def _pages(report: Report, name: str, format: str, options: dict[str, Any]) -> Iterator[_Picture]:
    """One picture, unless the games need more panels than a page holds."""
    draw = FIGURES[name]
    caption = str(draw.__doc__)
    options = {key: options[key] for key in options if key in inspect.signature(draw).parameters}
    table = name if name in ("compute", "ratios", "parameters", "values") else "curves"
    games = list(table_of(report, table)["game"].unique())
    size = 1 if name in ("curves", "parameters") else MOST_GAMES
    if len(games) <= size:
        yield _render(draw(report, **options), name, caption, format)
        return
    if len(games) > (most := size * _MOST_PAGES):
        warnings.warn(f"{name} shows only the first {most} of {len(games)} games", stacklevel=4)
    pages = [games[first : first + size] for first in range(0, len(games), size)][:_MOST_PAGES]
    refusals = []
    for number, page in enumerate(pages, 1):
        stem = re.sub(r"[^\w+-]+", "_", page[0])[-60:]
        try:
            figure = draw(report, game=page, **options)
        except NotRecorded as error:
            refusals.append(error)
        else:
            yield _render(figure, f"{name}-{number}-{stem}", caption, format)
    if len(refusals) == len(pages):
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
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return _DIGITS[digits].format(value)
    return escape(str(value))


def _html_table(table: pd.DataFrame) -> str:
    length = len(table)
    columns = []
    for name, digits in zip(table.columns, table.attrs["digits"], strict=True):
        values = table[name][:_MOST_ROWS].tolist()
        align = "" if any(isinstance(value, str) for value in values) else ' class="number"'
        shown = [f"<td{align}>{_html_cell(value, digits)}</td>" for value in values]
        columns.append([f"<th{align}>{escape(name)}</th>", *shown])
    notes = table.attrs["notes"]
    if length > _MOST_ROWS:
        notes = [*notes, f"These are the first {_MOST_ROWS} of {length} rows."]
    return "\n".join(
        [
            "<details open>" if length <= _MOST_ROWS_UNFOLDED else "<details>",
            f"<summary>{escape(table.attrs['title'])}</summary>\n<table>",
            *(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True)),
            "</table>",
            *(f'<p class="note">{escape(note)}</p>' for note in notes),
            "</details>",
        ]
    )
