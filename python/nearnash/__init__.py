"""Finds and certifies Nash equilibria of general-sum extensive-form games."""

from importlib import import_module
from types import ModuleType

from ._core import InputError, Play, __version__
from .building import build
from .game import Game, load
from .grid import Run, merge, run
from .holdem import Spot, SpotScore, SpotSolution, show, solve_spot, write_page
from .logit import Branch, qre
from .picture import Picture, draw
from .results import Report, open, read_strategy, report
from .sequence_form import SequenceForm
from .solving import Score, ScoredStrategy, Solution, Verdict, solve, verify
from .strategy import Strategy

__all__ = [
    "Branch",
    "Game",
    "InputError",
    "Picture",
    "Play",
    "Report",
    "Run",
    "Score",
    "ScoredStrategy",
    "SequenceForm",
    "Solution",
    "Spot",
    "SpotScore",
    "SpotSolution",
    "Strategy",
    "Verdict",
    "__version__",
    "build",
    "draw",
    "load",
    "merge",
    "open",
    "qre",
    "read_strategy",
    "report",
    "run",
    "show",
    "solve",
    "solve_spot",
    "verify",
    "write_page",
]


def __getattr__(name: str) -> ModuleType:
    # Like pandas and xarray, matplotlib takes longer to import than most games take to solve.
    if name == "plot":
        return import_module(".plot", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
