"""From the engine's tables to DataFrames."""

from typing import TYPE_CHECKING

from . import _core

if TYPE_CHECKING:
    import pandas as pd

# Without these, one empty cell would turn a column of counts into floats, or of flags into objects.
_WITH_GAPS = {int: "Int64", bool: "boolean", float: "float64", type(None): "float64"}


def to_frame(table: _core.Table) -> "pd.DataFrame":
    import pandas as pd

    columns = {}
    for name, cells in zip(table.columns, table.cells(), strict=True):
        if not isinstance(cells, list):  # An array of real numbers.
            columns[name] = pd.Series(cells)
            continue
        kinds = set(map(type, cells))
        filled = kinds - {type(None)} or kinds
        gaps = type(None) in kinds and len(filled) == 1
        columns[name] = pd.Series(cells, dtype=_WITH_GAPS.get(filled.pop()) if gaps else None)
    frame = pd.DataFrame(columns)
    frame.attrs = {"title": table.title, "notes": table.notes, "digits": table.digits}
    return frame
