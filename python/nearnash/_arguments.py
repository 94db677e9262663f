"""From Python's values to the spellings that the engine shares with the command line."""

import operator
import os
from collections.abc import Callable, Iterable
from typing import SupportsIndex, TypeAlias

from ._core import InputError

FilePath: TypeAlias = str | os.PathLike[str]
FilePaths: TypeAlias = FilePath | Iterable[FilePath]
Names: TypeAlias = str | Iterable[str]
Seeds: TypeAlias = str | int | Iterable[int]
Progress: TypeAlias = bool | Callable[[float | None, str], object]


def list_paths(paths: FilePaths) -> list[FilePath]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def join_names(names: Names | None) -> str | None:
    return names if names is None or isinstance(names, str) else ",".join(names)


def join_seeds(seeds: Seeds | None) -> str | None:
    if seeds is None or isinstance(seeds, str):
        return seeds
    if isinstance(seeds, range) and seeds.step == 1 and seeds:
        return f"{seeds.start}-{seeds.stop - 1}"
    listed = seeds if isinstance(seeds, Iterable) else [seeds]
    text = ",".join(str(operator.index(seed)) for seed in listed)
    if not text:
        raise InputError("the list of seeds is empty")
    return text


def count(name: str, value: SupportsIndex | float, least: int = 0) -> int:
    """Also takes a whole float, such as 1e6."""
    if isinstance(value, float):
        whole = int(value) if value.is_integer() else None
    else:
        whole = operator.index(value)
    if whole is None or not least <= whole < 2**63:
        raise InputError(f"{name} must be an integer from {least} to 2^63 - 1, not {value}")
    return whole


def comes_from(value: object, *packages: str) -> bool:
    """Whether its class, or a base, belongs to one of the packages, which need not be installed."""
    return any(kind.__module__.partition(".")[0] in packages for kind in type(value).__mro__)
