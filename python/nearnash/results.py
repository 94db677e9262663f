"""Results files, as xarray Datasets and as the report's tables."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from ._arguments import FilePath, Names, Seeds, join_names, join_seeds
from ._frames import to_frame
from .game import Game
from .strategy import Strategy

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr


class Report(Mapping[str, "pd.DataFrame"]):
    """The tables of `nearnash report` by name, each made when it is asked for."""

    def __init__(self, path: FilePath, report: _core.Report) -> None:
        self.path = Path(path)
        self._report = report
        self._frames: dict[str, pd.DataFrame] = {}

    @cached_property
    def summary(self) -> dict[str, Any]:
        """`complete`, `instances`, `solved`, `certified`, `violations` and more."""
        return self._report.fields()

    def __getitem__(self, name: str) -> "pd.DataFrame":
        if name not in self._frames:
            self._frames[name] = to_frame(self._report.get(name))
        return self._frames[name].copy()

    def __contains__(self, name: object) -> bool:
        return name in self._report.available()

    def get(self, name: str, default: Any = None) -> Any:
        return default if name not in self else self[name]  # noqa: SIM401

    def __iter__(self) -> Iterator[str]:
        return iter(self._report.available())

    def __len__(self) -> int:
        return len(self._report.available())

    def __repr__(self) -> str:
        return self._report.overview()


def report(
    path: FilePath,
    *,
    threshold: float | None = None,
    relative: bool = False,
    rule: str | None = None,
    solvers: Names | None = None,
    game: str | None = None,
    seeds: Seeds | None = None,
    sets: Mapping[str, Seeds] | None = None,
    versus: list[Names] | None = None,
) -> Report:
    """Reads the file as it is now, finished or not. The options are those of `nearnash report`."""
    options = _core.ReportOptions(
        threshold=threshold,
        relative=relative,
        rule=rule or "",
        solvers=join_names(solvers) or "",
        game=game or "",
        seeds=join_seeds(seeds) or "",
        sets=[f"{name}={join_seeds(members)}" for name, members in (sets or {}).items()],
        versus=[join_names(pool) or "" for pool in _listed(versus)],
    )
    return Report(path, _core.Report(path, options))


def _listed(pools: list[Names] | str | None) -> list[Names]:
    return [pools] if isinstance(pools, str) else pools or []


def read_strategy(
    path: FilePath,
    *,
    game: str | None = None,
    seed: int | None = None,
    solvers: Names | None = None,
    iterate: Literal["average", "current"] = "average",
) -> Strategy:
    """The selected profile of the one instance that `game` and `seed` leave."""
    options = _core.ReportOptions(
        threshold=None,
        relative=False,
        rule="",
        solvers=join_names(solvers) or "",
        game=game or "",
        seeds=join_seeds(seed) or "",
        sets=[],
        versus=[],
    )
    tree, profile = _core.read_selected(path, options, iterate)
    return Strategy(Game(tree, "stored"), profile)


def open(path: FilePath) -> "xr.Dataset":
    """Reads the file as it is now into memory. What is not recorded yet is NaN.

    The dimensions are instance, solver, iteration and player. `dataset.nearnash.report()` gives the
    file's tables.
    """
    import xarray as xr

    if not hasattr(xr.Dataset, "nearnash"):
        xr.register_dataset_accessor("nearnash")(_Accessor)  # type: ignore[no-untyped-call]
    variables, coordinates, attributes = _core.read_results(path)
    dataset = xr.Dataset(variables, coordinates, attributes)
    dataset.attrs["source"] = os.path.abspath(path)
    return dataset


class _Accessor:
    def __init__(self, dataset: "xr.Dataset") -> None:
        self._dataset = dataset

    def report(self, **options: Any) -> Report:
        """`nearnash.report` of the file. Narrow it with the options, not by slicing the Dataset."""
        return report(self._dataset.attrs["source"], **options)
