"""`nearnash plot`, which the command hands over to Python."""

import argparse
import signal
import sys
import warnings
from pathlib import Path

from ._core import InputError
from .results import report

_TIMES = ["iteration", "gradients", "seconds"]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nearnash plot",
        description="Draws the figures of a results file, or writes its report as one web page.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("results", metavar="FILE.h5", help="or the FILE.csv of nearnash qre")
    add("-o", "--output", required=True, help="a folder, one .pdf, .png or .svg, or an .html page")
    add("--figures", help="names, separated by commas (default: all that the file has data for)")
    add("--format", default="pdf", help="of the files in a folder: pdf (default), png or svg")
    add("--x", default="iteration", choices=_TIMES, help="the time axis")
    add("--parameter", help="what the figure `values` has on its x axis")
    add("--force", action="store_true", help="replace existing files")
    add = parser.add_argument_group("as in nearnash report").add_argument
    add("--threshold", type=float)
    add("--relative", action="store_true")
    for option in ["--rule", "--solvers", "--game", "--seeds"]:
        add(option)
    add("--label", action="append", metavar="NAME=TEXT", dest="labels")
    add("--probability", action="append", metavar="PLAYER:INFOSET:ACTION", dest="probabilities")
    return parser


def _plot(options: argparse.Namespace) -> None:
    narrowing = ["threshold", "relative", "rule", "solvers", "game", "seeds"]
    narrowing += ["labels", "probabilities"]
    branch = Path(options.results).suffix.lower() == ".csv"
    narrowed = {name: getattr(options, name) for name in narrowing}
    source = None if branch else report(options.results, **narrowed)

    import matplotlib

    matplotlib.use("agg")  # No window is wanted, and a cluster's node has no display.
    from . import plot
    from .plot._output import save_branch

    shared = {"figures": options.figures, "x": options.x, "force": options.force}
    shared["parameter"] = options.parameter
    if source is None:
        save_branch(options.results, options.output, force=options.force)
        print(options.output)
    elif Path(options.output).suffix.lower() in (".html", ".htm"):
        plot.html(source, options.output, **shared)
        print(options.output)
    else:
        print(*plot.save(source, options.output, format=options.format, **shared), sep="\n")


def main() -> int:
    options = _parser().parse_args()
    warnings.showwarning = lambda message, *_: print(f"warning: {message}", file=sys.stderr)
    try:
        _plot(options)
    except (InputError, OSError, RuntimeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 0
