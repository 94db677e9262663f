from collections.abc import Callable, Iterable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._arguments import FilePath, Progress

_T = TypeVar("_T")
_Seats: TypeAlias = int | Iterable[int] | None
_Vector: TypeAlias = NDArray[np.float64]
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
    def stakes(self) -> list[float]: ...
    def with_gambit_labels(self) -> Game: ...
    def to_text(self) -> tuple[str, bytes]: ...
    def save(self, path: FilePath, force: bool, /) -> None: ...

def is_builtin(name: str, /) -> bool: ...
def load(
    name: str, text: bytes | None = None, params: str = ""
) -> tuple[Game, str]: ...  # And its format.
def matrix_game(actions: list[list[str]], payoffs: NDArray[np.float64], /) -> Game: ...
def exact_matrix_game(actions: list[list[str]], payoffs: list[str], /) -> Game: ...
def walk_openspiel(
    game: Any, max_nodes: int, check_size: Callable[[], None], /
) -> tuple[Game, list[dict[str, tuple[int, list[int], Any]]]] | None: ...  # None past the limit.

class Play:
    players: int
    def __init__(self, title: str, players: int, max_moves: int, /) -> None: ...
    def chance(
        self, outcomes: Iterable[_T], weights: Iterable[float] | None = None, seen_by: _Seats = None
    ) -> _T: ...
    def choose(self, player: int, actions: Iterable[_T], seen_by: _Seats = None) -> _T: ...
    def show(self, value: object, seen_by: _Seats = None) -> None: ...
    def _story(self) -> str: ...
    def _build(self, function: Callable[[Play], Any], /) -> Game: ...

class Profile:
    def __init__(self, game: Game, ne_line: str, /) -> None: ...
    def probabilities(self, player: int, /) -> NDArray[np.float64]: ...
    def ne_line(self) -> str: ...
    def table(self, game: Game, /) -> Table: ...
    def save(self, game: Game, path: FilePath, force: bool, /) -> None: ...

def normalised(game: Game, weights: _Vector, /) -> Profile: ...
def read_profiles(game: Game, name: str, text: str | None) -> list[Profile]: ...
def responses(game: Game, profile: Profile, /) -> list[tuple[Profile, _Vector]]: ...
def action_table(game: Game, profile: Profile, /) -> Table: ...
def gains(game: Game, profile: Profile, /) -> list[float]: ...
def terminal_arrays(game: Game, /) -> tuple[_Vector, NDArray[np.int64], _Vector]: ...
def infoset_array(game: Game, player: int, /) -> NDArray[np.int64]: ...
def plans(game: Game, profile: Profile, /) -> list[_Vector]: ...
def best_plan(game: Game, player: int, gradient: _Vector, /) -> _Vector: ...
def draw(game: Game, profile: Profile | None) -> str: ...
def render_picture(drawing: str, format: str, /) -> str: ...
def write_picture(path: FilePath, force: bool, drawing: str, /) -> None: ...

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
def verify(game: Game, profiles: list[Profile], stakes: list[float], /) -> str: ...
def verify_exactly(game: Game, profile: _ProfileInput | None, stakes: list[float]) -> str: ...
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
        texts: list[tuple[str, str, bytes]],  # Each with its name and parameters.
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
