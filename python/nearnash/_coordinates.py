"""The coordinates by which a Dataset's instances and solvers are selected."""

import contextlib
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _core
from ._frames import to_frame


def coordinates_of(table: _core.Table) -> dict[str, NDArray[Any]]:
    """Each column as a plain array. What an instance or a solver lacks is NaN, or empty text."""
    arrays = {}
    for name, column in to_frame(table).items():
        if any(isinstance(value, str) for value in column):
            arrays[name] = np.array(["" if pd.isna(value) else str(value) for value in column])
        elif column.isna().any():
            arrays[name] = column.astype("Float64").to_numpy(float, na_value=np.nan)
        else:
            arrays[name] = column.to_numpy()
    return arrays


class SolverIndex(pd.Index):  # type: ignore[misc]
    """Solvers' names, which are also found as the command takes them: `pcfr+` or `cfr+_w2`.

    It is pandas' index that is extended, not xarray's, so that a Dataset still aligns with others.
    """

    @classmethod
    def of(cls, names: list[str]) -> "SolverIndex":
        index: SolverIndex = cls._simple_new(np.array(names, dtype=object), name="solver")
        return index

    def _held(self, name: object) -> object:
        names = self.tolist()
        if not isinstance(name, str) or name in names:
            return name
        with contextlib.suppress(_core.InputError):
            if (spelt := _core.solver_name(name)) in names:
                return spelt
        of_rule = [held for held in names if held.startswith(f"{name}_")]
        return of_rule[0] if len(of_rule) == 1 else name

    def get_loc(self, key: object) -> Any:
        return super().get_loc(self._held(key))

    def get_indexer(self, target: Any, *arguments: Any, **options: Any) -> Any:
        # Aligning passes another Dataset's index, which has a name. There only equals may meet.
        if getattr(target, "name", None) is None:
            target = [self._held(name) for name in target]
        return super().get_indexer(target, *arguments, **options)
