"""Results files, as xarray Datasets and as the report's tables."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _core
from ._arguments import FilePath, FilePaths, Names, Seeds, join_names, join_seeds, list_paths
from ._frames import to_frame
from .game import Game
from .strategy import Strategy

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

Labels: TypeAlias = Mapping[str, str] | list[str]  # Each of a list as "NAME=TEXT".


class Report(Mapping[str, "pd.DataFrame"]):
    """The tables of `nearnash report` by name, each made when it is asked for.

    A pickled one holds them all, and needs the file no more.
    """

    def __init__(self, path: FilePaths, options: dict[str, Any]) -> None:
        self._paths = list_paths(path)
        report = _core.Report(self._paths, _core.ReportOptions(**options))
        self.path = Path(self._paths[0])
        self._options = options
        self._report: _core.Report | None = report
        self._names = report.available(figures=True)
        self._printed = report.available(figures=False)
        self._frames: dict[str, pd.DataFrame] = {}

    @cached_property
    def summary(self) -> dict[str, Any]:
        """`complete`, `instances`, `solved`, `certified`, `violations` and more."""
        assert self._report is not None
        return self._report.fields()

    @cached_property
    def _overview(self) -> str:
        assert self._report is not None
        return self._report.overview()

    def _frame(self, name: str) -> "pd.DataFrame":
        if name not in self._frames:
            if self._report is None:
                raise _core.InputError(f"no table {name!r}; this report has {', '.join(self)}")
            self._frames[name] = to_frame(self._report.get(name))
        return self._frames[name]

    def _relabelled(self, labels: Labels) -> "Report":
        labels = self._options["labels"] + _spelt(labels)
        return Report(self._paths, self._options | {"labels": labels})

    def __getstate__(self) -> dict[str, Any]:
        made = {"summary": self.summary, "_overview": self._overview, "_report": None}
        return self.__dict__ | made | {"_frames": {name: self._frame(name) for name in self}}

    def __getitem__(self, name: str) -> "pd.DataFrame":
        return self._frame(name).copy()

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def get(self, name: str, default: Any = None) -> Any:
        return default if name not in self else self[name]  # noqa: SIM401

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return self._overview


def report(
    path: FilePaths,
    *,
    threshold: float | None = None,
    relative: bool = False,
    rule: str | None = None,
    solvers: Names | None = None,
    game: str | None = None,
    seeds: Seeds | None = None,
    sets: Mapping[str, Seeds] | None = None,
    versus: list[Names] | None = None,
    labels: Labels | None = None,
    probabilities: list[str | tuple[object, object, object]] | str | None = None,
) -> Report:
    """Reads a file or a list of shards, finished or not. The options are `nearnash report`'s."""
    options = {
        "threshold": threshold,
        "relative": relative,
        "rule": rule or "",
        "solvers": join_names(solvers) or "",
        "game": game or "",
        "seeds": join_seeds(seeds) or "",
        "sets": [f"{name}={join_seeds(members)}" for name, members in (sets or {}).items()],
        "versus": [join_names(pool) or "" for pool in _listed(versus)],
        "labels": _spelt(labels),
        "probabilities": [
            action if isinstance(action, str) else ":".join(map(str, action))
            for action in _listed(probabilities)
        ],
    }
    return Report(path, options)


def _spelt(labels: Labels | None) -> list[str]:
    if isinstance(labels, Mapping):
        return [f"{name}={text}" for name, text in labels.items()]
    return _listed(labels)


def _listed(items: list[Any] | str | None) -> list[Any]:
    return [items] if isinstance(items, str) else items or []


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
        solvers=join_names(solvers) or "", game=game or "", seeds=join_seeds(seed) or ""
    )
    tree, profile = _core.read_selected(path, options, iterate)
    return Strategy(Game(tree, "stored"), profile)


def open(path: FilePaths) -> "xr.Dataset":
    """Reads a file or a list of shards into memory. What is not recorded yet is NaN.

    The dimensions are instance, solver, iteration and player. Each parameter of the games and of
    the solvers is a coordinate. `dataset.nearnash.report()` gives the file's tables.
    """
    import xarray as xr

    from ._coordinates import SolverIndex, coordinates_of

    if not hasattr(xr.Dataset, "nearnash"):
        xr.register_dataset_accessor("nearnash")(_Accessor)  # type: ignore[no-untyped-call]
    paths = list_paths(path)
    variables, coordinates, attributes, games, solvers = _core.read_results(paths)
    coordinates["solver"] = SolverIndex.of(coordinates["solver"])
    for table, dimension, prefix in [(games, "instance", "game"), (solvers, "solver", "solver")]:
        for name, values in coordinates_of(table).items():
            taken = name in coordinates or name in variables or (prefix, name) == ("solver", "seed")
            coordinates[f"{prefix}_{name}" if taken else name] = (dimension, values)
    dataset = xr.Dataset(variables, coordinates, attributes)
    sources = [os.path.abspath(each) for each in paths]
    dataset.attrs["source"] = sources[0] if len(sources) == 1 else sources
    return dataset


class _Accessor:
    def __init__(self, dataset: "xr.Dataset") -> None:
        self._dataset = dataset

    def report(self, **options: Any) -> Report:
        """`nearnash.report` of the file. Narrow it with the options, not by slicing the Dataset."""
        return report(self._dataset.attrs["source"], **options)
