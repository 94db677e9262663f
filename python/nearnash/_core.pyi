from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arguments import FilePath, Progress

_ProfileInput: TypeAlias = tuple[str, str | None]
_Score: TypeAlias = tuple[float, float, list[float], list[float]]

__version__: str

class InputError(ValueError): ...

def check_output_path(path: FilePath, force: bool, /) -> None: ...
def write_file(path: FilePath, content: bytes, force: bool, /) -> None: ...

class Game:
    title: str
    players: list[str]
    infosets: list[int]
    sequences: list[int]
    payoff_ranges: list[float]
    terminals: int
    fingerprint: int
    def action_labels(self, player: int, /) -> list[list[str]]: ...  # By infoset.
    def to_text(self) -> tuple[str, bytes]: ...
    def save(self, path: FilePath, force: bool, /) -> None: ...

def is_builtin(name: str, /) -> bool: ...
def load(name: str, text: bytes | None = None) -> tuple[Game, str]: ...  # And its format.
def matrix_game(actions: list[list[str]], payoffs: NDArray[np.float64], /) -> Game: ...

class Builder:
    def __init__(self, title: str, players: int, /) -> None: ...
    def add_infoset(self, player: int, label: str, actions: list[str], /) -> int: ...
    def add_chance_infoset(self, actions: list[str], probabilities: list[float], /) -> int: ...
    def decision(self, player: int, infoset: int, /) -> None: ...
    def chance(self, infoset: int, /) -> None: ...
    def terminal(self, payoffs: list[float], /) -> int: ...  # The nodes so far.
    def finish(self) -> Game: ...

class Profile:
    def __init__(self, game: Game, ne_line: str, /) -> None: ...
    def probabilities(self, player: int, /) -> NDArray[np.float64]: ...
    def ne_line(self) -> str: ...
    def table(self, game: Game, /) -> Table: ...
    def save(self, game: Game, path: FilePath, force: bool, /) -> None: ...

class Table:
    name: str
    title: str
    notes: list[str]
    columns: list[str]
    digits: list[str]
    def cells(self) -> list[Any]: ...  # By column: an array of real numbers, or a list.

class ReportOptions:
    def __init__(
        self,
        threshold: float | None = ...,
        relative: bool = ...,
        rule: str = ...,
        solvers: str = ...,
        game: str = ...,
        seeds: str = ...,
        sets: list[str] = ...,
        versus: list[str] = ...,
        labels: list[str] = ...,
        probabilities: list[str] = ...,
    ) -> None: ...

class Report:
    def __init__(self, paths: list[FilePath], options: ReportOptions, /) -> None: ...
    def available(self, figures: bool) -> list[str]: ...
    def get(self, name: str, /) -> Table: ...
    def fields(self) -> dict[str, Any]: ...
    def overview(self) -> str: ...

def read_selected(
    path: FilePath, options: ReportOptions, iterate: str, /
) -> tuple[Game, Profile]: ...
def read_results(
    paths: list[FilePath], /
) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any], Table, Table]: ...
def solver_name(name: str, /) -> str: ...  # In its one spelling.
def verify(game: Game, profile: _ProfileInput | None, exact: bool) -> str: ...
def solve(
    game: Game,
    method: str,
    target: float | None,
    exploitability: float | None,
    time_limit: float | None,
    start: _ProfileInput | None,
    equilibria: int,
    seed: int,
    threads: int,
    sequential: bool,
    lock: _ProfileInput | None,
    progress: Progress,
) -> dict[str, Any]: ...
def qre(
    game: Game,
    lambdas: list[float],
    counts: _ProfileInput | None,
    max_lambda: float | None,
    time_limit: float | None,
    progress: Progress,
) -> dict[str, Any]: ...

class ExperimentOptions:
    def __init__(
        self,
        games: list[str],
        texts: list[tuple[str, bytes]],
        seeds: str | None,
        solvers: str | None,
        iterations: int | None,
        checkpoints: int | None,
        spacing: str | None,
        measures: str | None,
        stop_at: float | None,
    ) -> None: ...

def run(
    experiment: FilePath | None,
    options: ExperimentOptions,
    output: FilePath,
    shard: str,
    reuse: list[FilePath],
    threads: int,
    force: bool,
    progress: Progress,
) -> tuple[int, int, list[str], list[str]]: ...
def merge(files: list[FilePath], output: FilePath, force: bool) -> tuple[int, int]: ...
