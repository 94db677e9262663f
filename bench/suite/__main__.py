"""Measures nearnash beside its peers and an earlier release, and prints Markdown tables."""

import argparse
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from . import equilibria, features, grids, holdem, learning, machine, page, solving
from .bench import ROOT, Bench
from .process import Failure
from .tables import Findings


@dataclass(frozen=True)
class Section:
    heading: str  # On the page.
    measure: Callable[[Bench, Findings], None]
    needs_baseline: bool = False


SECTIONS = {
    "paper": Section("The paper's grid", grids.paper, needs_baseline=True),
    "run": Section("One run", grids.one_run, needs_baseline=True),
    "learning": Section("CFR beside LiteEFG and OpenSpiel", learning.cfr),
    "sampling": Section("Monte Carlo CFR", learning.sampling),
    "rules": Section("Rule files", learning.rules),
    "kernels": Section("Kernels", learning.kernels),
    "threads": Section("Threads", grids.threads),
    "avx2": Section("Without AVX-512", grids.on_avx2, needs_baseline=True),
    "memory": Section("Memory", grids.memory),
    "highs": Section("Zero-sum games beside HiGHS", solving.highs),
    "loose": Section("Loose targets", solving.loose),
    "large": Section("Large games", solving.large, needs_baseline=True),
    "families": Section("Structured families", solving.families),
    "small": Section("Small games", solving.small, needs_baseline=True),
    "gambit": Section("Beside Gambit", equilibria.gambit),
    "kinds": Section("All equilibria and logit equilibria", equilibria.kinds),
    "holdem": Section("Hold'em", holdem.measure),
    "features": Section("Everyday tasks", features.measure),
}


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)} (default: all)")
    length = parser.add_mutually_exclusive_group().add_argument
    length("--quick", action="store_true", help="tiny inputs, to check the suite")
    length("--full", action="store_true", help="the paper's whole grid, more cases, longer caps")
    length("--saved", action="store_true", help="measure nothing, and show the saved results")
    add("--match", default="", metavar="REGEX", help="only the games or tasks that match it")
    add("--build", type=Path, default=ROOT / "build", metavar="FOLDER", help="a finished build")
    add("--baseline", type=Path, metavar="FOLDER", help="a build of an earlier release")
    add("--avx2", type=Path, nargs=2, default=[], metavar="FOLDER", help="both, without AVX-512")
    add("--holdem-peer", metavar="COMMAND", help="solves the spot named {spot} to 0.1%% of the pot")
    add("--results", type=Path, metavar="FOLDER", help="default: benchmark-results in the build")
    add("--update-docs", action="store_true", help=f"replace the tables of docs/{page.PAGE.name}")
    return parser


def parse_options() -> argparse.Namespace:
    """`sections` become those to measure. Whatever can be refused is, before the long wait."""
    parser = make_parser()
    options = parser.parse_intermixed_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section {', '.join(unknown)}; choose from {', '.join(SECTIONS)}")
    for build in filter(None, [options.build, options.baseline, *options.avx2]):
        if not (options.saved or (build / "nearnash").exists()):
            parser.error(f"no program nearnash in {build}")
    possible = [
        name for name, one in SECTIONS.items() if options.baseline or not one.needs_baseline
    ]
    if impossible := set(options.sections) - set(possible):
        parser.error(f"{', '.join(impossible)} needs --baseline")
    options.sections = [] if options.saved else options.sections or possible
    options.results = options.results or options.build / "benchmark-results"
    options.partial = options.quick or bool(options.match)
    saved = {file.stem for file in options.results.glob("*.json")} & set(SECTIONS)
    if options.saved and not saved:
        parser.error(f"no results in {options.results}")
    if options.update_docs:
        if options.partial:
            parser.error("--update-docs takes no --quick or --match")
        if missing := set(SECTIONS) - saved - set(options.sections):
            parser.error(f"--update-docs needs results of {', '.join(sorted(missing))} as well")
        headings = [page.TARGETS, page.SETTING, *(one.heading for one in SECTIONS.values())]
        try:
            page.updated(page.PAGE.read_text(), dict.fromkeys(headings, "|"))
        except LookupError as error:
            parser.error(str(error))
    return options


def measure(name: str, bench: Bench) -> Findings:
    print(f"{name}:", end=" ", file=sys.stderr, flush=True)
    began, findings = time.monotonic(), Findings()
    with findings.case("The rest"):
        try:
            SECTIONS[name].measure(bench, findings)
        except Failure:
            raise
        except Exception as error:  # A fault of the suite must not cost the sections that follow.
            traceback.print_exc()
            raise Failure(f"failed: {error!r}") from error
    print(f"{time.monotonic() - began:.0f} s{', FAILED' * findings.failed}", file=sys.stderr)
    return findings


def measure_all(options: argparse.Namespace) -> list[page.Result]:
    build, results = options.build.resolve(), []
    # In the build folder, since the system's temporary one may not be on a disk.
    with TemporaryDirectory(prefix="benchmark-", dir=build) as name:
        folder, sizes = Path(name), (options.quick, options.full, options.match)
        ours, theirs = [other.resolve() / "nearnash" for other in options.avx2] or [None, None]
        earlier = None
        if options.baseline:
            earlier = Bench(
                options.baseline.resolve(), folder / "baseline", *sizes, avx2_command=theirs
            )
            earlier.folder.mkdir()
        bench = Bench(build, folder, *sizes, options.holdem_peer, earlier, avx2_command=ours)
        setting = machine.describe(bench)
        for section in dict.fromkeys(options.sections):
            results.append(page.Result(SECTIONS[section].heading, measure(section, bench), setting))
            if not options.partial:
                results[-1].save(options.results / f"{section}.json")
    return results


def main() -> int:
    options = parse_options()
    results = [] if options.saved else measure_all(options)
    if options.saved or options.update_docs:
        files = (options.results / f"{name}.json" for name in SECTIONS)
        results = [page.Result.load(file) for file in files if file.exists()]
    tables = page.tables(results)
    if options.quick:
        print("With --quick, the inputs are too small for these figures to mean anything.\n")
    print("\n\n".join(f"### {heading}\n\n{table}" for heading, table in tables.items()))
    if options.update_docs:
        page.PAGE.write_text(page.updated(page.PAGE.read_text(), tables))
    return 1 if any(result.findings.failed for result in results) else 0


if __name__ == "__main__":
    sys.exit(main())
