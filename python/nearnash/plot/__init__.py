"""Figures of a results file. Each takes a path or a Report and returns a matplotlib Figure.

They only draw: every number comes from the report's tables `ratios`, `curves`, `parameters` and
`compute`.
"""

from ._figures import average, compute, curves, last_iterate, norm, parameters, ratios, regret
from ._output import FIGURES, html, save

__all__ = [
    "FIGURES",
    "average",
    "compute",
    "curves",
    "html",
    "last_iterate",
    "norm",
    "parameters",
    "ratios",
    "regret",
    "save",
]
