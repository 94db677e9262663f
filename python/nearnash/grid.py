"""Running a grid of games and solvers into a results file."""

import os
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from . import _core
from ._arguments import (
    FilePath,
    FilePaths,
    Names,
    Progress,
    Seeds,
    count,
    join_names,
    join_seeds,
    list_paths,
)
from ._core import InputError
from ._instances import Sweep, instances
from .game import Game, GameSource


@dataclass(frozen=True)
class Run:
    """A finished call of `run`. It stands for its file in `open`, `report` and the plots."""

    path: Path
    pairs: int  # Of an instance and a solver, in this shard.
    reused: int  # Pairs that the file already held.
    refusals: list[str]  # One message for each game that was left out.
    failures: list[str]  # And for each run that failed, which stays unfinished.

    def __fspath__(self) -> str:
        return os.fspath(self.path)


def run(
    *games: GameSource,
    output: FilePath,
    experiment: FilePath | None = None,
    seeds: Seeds | None = None,
    sweep: Sweep | None = None,
    solvers: Names | None = None,
    rules: Mapping[str, str] | None = None,
    rule_files: FilePaths = (),
    iterations: int | None = None,
    checkpoints: int | None = None,
    spacing: str | None = None,
    measures: Names | None = None,
    stop_at: float | None = None,
    threads: int = 0,
    shard: tuple[int, int] = (0, 1),
    reuse: FilePaths = (),
    force: bool = False,
    progress: Progress = True,
) -> Run:
    """Runs every (instance, solver) pair into `output`, as `nearnash run` does.

    Each game is anything that `load` takes, a folder of game files, or a list of names and games.
    `sweep` gives lists of values for the parameters of games from `build`, in every combination.
    `experiment` is a TOML file or a shipped name, and the other arguments override it. Ctrl-C saves
    the running pairs and raises KeyboardInterrupt; the same call again resumes. More `iterations`
    continue a finished file, and `reuse` names other files whose finished pairs are taken over.
    `rules` gives the text of your own rules by name, for `solvers`, and `rule_files` their files.
    """
    names, texts = instances(_flatten(games), sweep)
    options = _core.ExperimentOptions(
        games=names,
        texts=texts,
        seeds=join_seeds(seeds),
        solvers=join_names(solvers),
        iterations=None if iterations is None else count("iterations", iterations),
        checkpoints=None if checkpoints is None else count("checkpoints", checkpoints),
        spacing=spacing,
        measures=join_names(measures),
        stop_at=stop_at,
    )
    if not isinstance(rules, Mapping | None):
        raise InputError('rules maps names to texts, as in {"bold": text}; files go in rule_files')
    for name, rule in (rules or {}).items():
        options.add_rule(name, rule)
    for path in list_paths(rule_files):
        options.add_rule_file(path)
    index, shards = shard
    summary = _core.run(
        experiment,
        options,
        output,
        f"{index}/{shards}",
        list_paths(reuse),
        count("threads", threads),
        force,
        progress,
    )
    return Run(Path(output).absolute(), *summary)


def merge(
    *files: FilePath, output: FilePath, force: bool = False, unfinished: bool = False
) -> Path:
    """Copies a grid's shards, or separate grids, into one file, as `nearnash merge` does."""
    pairs, finished = _core.merge(list(files), output, force, unfinished)
    if finished < pairs:
        missing = f"{pairs - finished} pairs are finished in none of the files"
        warnings.warn(f"{missing}; run(experiment=FILE, output=FILE) runs them", stacklevel=2)
    return Path(output).absolute()


def _flatten(games: tuple[GameSource, ...]) -> Iterator[GameSource]:
    """A list of arrays or of numbers is one game's payoffs, and any other list holds games."""
    for game in games:
        if isinstance(game, list | tuple) and not any(map(_is_payoffs, game)):
            yield from game
        elif isinstance(game, list | tuple) and all(map(_lists_players, game)):
            raise InputError(
                "this list may hold several games or the payoffs of one: for several call "
                "run(*games, ...), and for one call run(nearnash.load(payoffs), ...)"
            )
        else:
            yield game


def _lists_players(part: object) -> bool:
    """Whether it is a game by itself, in the form [A, B]."""
    if not isinstance(part, list | tuple) or len(part) < 2:
        return False
    inner, axes = part[0], 0
    while isinstance(inner, list | tuple) and inner:
        inner, axes = inner[0], axes + 1
    return axes + np.ndim(inner) == len(part)


def _is_payoffs(part: object) -> bool:
    named = isinstance(part, str | os.PathLike | Game)
    return not named and (np.isscalar(part) or hasattr(part, "__len__"))
