"""Figures of a results file. Each takes a path or a Report and returns a matplotlib Figure.

They only draw: every number comes from the report's tables `curves`, `compute`, `ratios`,
`parameters` and `values`. `branch` alone draws something else: the table of a logit branch.
"""

from ._branch import branch
from ._figures import parameters, ratios, values
from ._output import FIGURES, html, save
from ._over_time import average, compute, curves, exploitability, last_iterate, norm, regret

__all__ = [
    "FIGURES",
    "average",
    "branch",
    "compute",
    "curves",
    "exploitability",
    "html",
    "last_iterate",
    "norm",
    "parameters",
    "ratios",
    "regret",
    "save",
    "values",
]
