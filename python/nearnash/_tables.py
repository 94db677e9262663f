"""One-shot games from arrays, DataFrames and workbooks."""

import warnings
from fractions import Fraction
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import InputError


def is_workbook(name: str) -> bool:
    return name.partition(":layout=")[0].lower().endswith(".xlsx")


def from_workbook(name: str, sheet: str | None) -> tuple[_core.Game, str]:
    """Reads a sheet as the CSV file that it would be saved as."""
    import pandas as pd

    path, _, layout = name.partition(":layout=")
    try:
        sheets = pd.read_excel(path, None, header=None, dtype=object, keep_default_na=False)
    except ImportError:
        raise
    except Exception as error:  # A damaged workbook raises whatever its zip and XML readers do.
        raise InputError(f"{path}: cannot be read: {error}") from None
    filled = [title for title, cells in sheets.items() if not cells.empty]
    chosen = filled if sheet is None else [title for title in filled if title == sheet]
    if len(chosen) != 1:
        raise InputError(
            f"{path}: the sheets with cells are {filled}; choose one with load(..., sheet=NAME)"
        )
    text = sheets[chosen[0]].to_csv(header=False, index=False).encode()
    return _core.load(path, text, f"layout=comma+{layout}".rstrip("+"))


def from_arrays(tables: Any) -> _core.Game:
    parts = tables if isinstance(tables, list | tuple) else [tables]
    if any(isinstance(part, np.ma.MaskedArray) and np.any(part.mask) for part in parts):
        raise InputError("some payoffs are masked")
    try:
        payoffs = _as_array(tables)
        if payoffs.dtype.kind == "c":
            raise TypeError("they are complex")
        if _needs_exact_reading(payoffs):
            payoffs = np.frompyfunc(_fraction, 1, 1)(payoffs)
        else:
            payoffs = payoffs.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"payoffs must be real arrays of one shape: {error}") from None
    if payoffs.ndim > 2 and payoffs.shape[-1] == payoffs.ndim - 1:
        _check_for_cells(tables, payoffs.shape)
    if payoffs.ndim == 2:
        payoffs = np.stack([payoffs, 0 - payoffs])
    if payoffs.ndim < 2 or len(payoffs) != payoffs.ndim - 1:
        raise InputError(
            "expected one array for each player, with an axis for each player, but together they "
            f"have shape {payoffs.shape}"
        )
    labels = _frame_labels(parts) or [[str(a + 1) for a in range(n)] for n in payoffs.shape[1:]]
    by_profile = np.moveaxis(payoffs, 0, -1).ravel()
    if payoffs.dtype == object:
        return _core.exact_matrix_game(labels, [str(payoff) for payoff in by_profile])
    return _core.matrix_game(labels, by_profile)


def _check_for_cells(tables: Any, shape: tuple[int, ...]) -> None:
    """For payoffs whose last axis could be the players', as in a matrix of pairs."""
    doubt = (
        "the players may be along the last axis of these payoffs, in cells with a payoff for each, "
        "or along the first: for the last pass list(numpy.moveaxis(payoffs, -1, 0)), and for the "
        "first pass list(numpy.array(payoffs)), or [A, B] with arrays or lists"
    )
    if _ends_in_tuples(tables) or (isinstance(tables, np.ndarray) and shape == (2, 2, 2)):
        raise InputError(doubt)
    if isinstance(tables, np.ndarray) and shape[0] == shape[-1]:
        warnings.warn(f"{doubt}; the first is taken", stacklevel=4)


def _as_array(tables: Any) -> NDArray[Any]:
    """Of objects, where NumPy would round large integers to share a type with other numbers."""
    payoffs = np.asarray(tables)
    if payoffs.dtype.kind != "f" or isinstance(tables, np.ndarray):
        return payoffs
    large = np.abs(payoffs) >= np.float64(2**53)
    if not large.any():
        return payoffs
    objects = np.array(_as_objects(tables), dtype=object)
    return objects if any(isinstance(payoff, Integral) for payoff in objects[large]) else payoffs


def _as_objects(part: Any) -> Any:
    if isinstance(part, list | tuple):
        return [_as_objects(inner) for inner in part]
    return np.asarray(part.astype(object)).tolist() if hasattr(part, "astype") else part


def _fraction(payoff: Any) -> Fraction:
    return Fraction(int(payoff) if isinstance(payoff, bool | np.bool_) else str(payoff))


def _ends_in_tuples(tables: Any) -> bool:
    while isinstance(tables, list | tuple) and tables:
        if isinstance(tables, tuple) and np.ndim(tables[0]) == 0:
            return True
        tables = tables[0]
    return False


def _needs_exact_reading(payoffs: NDArray[Any]) -> bool:
    """Fractions and very large integers, whose differences doubles would lose."""
    if payoffs.ndim == 0 or payoffs.size == 0:
        return False
    if payoffs.dtype.kind in "iu":
        return max(int(payoffs.max()), -int(payoffs.min())) > 2**53
    return bool(payoffs.dtype == object)


def _frame_labels(parts: Any) -> list[list[str]] | None:
    """The actions' names, if the payoffs are DataFrames."""
    labels = [
        [[str(label) for label in axis] for axis in part.axes]
        for part in parts
        if hasattr(part, "columns")
    ]
    if any(other != labels[0] for other in labels):
        raise InputError("the players' DataFrames differ in their rows, columns or order")
    return labels[0] if labels else None
