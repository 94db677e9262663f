"""Measures nearnash beside LiteEFG, OpenSpiel and Gambit, and prints Markdown tables."""

import argparse
import json
import shlex
import sys
import time
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from . import compiled, features, learning, machine, rules, scaling, solving
from .bench import ROOT, Bench
from .process import Failure
from .tables import Findings, Table

SECTIONS = {
    "paper": scaling.paper,
    "learning": learning.measure,
    "rules": rules.language,
    "sampling": rules.sampling,
    "solving": solving.measure,
    "kernels": compiled.kernels,
    "threads": scaling.threads,
    "terminals": scaling.terminals,
    "pairs": scaling.pairs,
    "features": features.measure,
    "solvers": compiled.solvers,
    "library": compiled.library,
}
PAGE = ROOT / "docs" / "benchmarks.md"
BEGIN, END = "<!-- results begin -->", "<!-- results end -->"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)} (default: all)")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--quick", action="store_true", help="tiny inputs, to check the suite")
    length.add_argument(
        "--full", action="store_true", help="add the paper's whole grid and other slow cases"
    )
    add(
        "--peer-memory",
        type=float,
        default=2,
        metavar="GB",
        help="sizes LiteEFG's largest game (default: %(default)s)",
    )
    add("--json", type=Path, metavar="FILE", help="also write the figures there, unrounded")
    add("--update-docs", action="store_true", help=f"replace the results in docs/{PAGE.name}")
    add("--build", type=Path, default=ROOT / "build", metavar="FOLDER", help="the build to measure")
    options = parser.parse_intermixed_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no section {', '.join(unknown)}; choose from {', '.join(SECTIONS)}")
    if options.update_docs and (options.quick or options.sections):
        parser.error("--update-docs replaces every table, so it takes no sections and no --quick")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"no folder {options.json.parent}")
    if not (options.build / "nearnash").exists():
        parser.error(f"no program nearnash in {options.build}")
    return options


def run_sections(bench: Bench, names: list[str]) -> tuple[Findings, Table]:
    findings = Findings()
    failures = Table("Sections that did not finish", ["Section", "Cause"])
    for name in names:
        print(f"{name}:", end=" ", file=sys.stderr, flush=True)
        began = time.monotonic()
        try:
            SECTIONS[name](bench, findings)
        except Failure as failure:
            failures.add(name, str(failure))
            print(failure, end=", after ", file=sys.stderr)
        print(f"{time.monotonic() - began:.0f} s", file=sys.stderr)
    return findings, failures


def update_page(results: str) -> None:
    before, rest = PAGE.read_text().split(BEGIN)
    _, after = rest.split(END)
    PAGE.write_text(f"{before}{BEGIN}\n\n{results}\n\n{END}{after}")


def main() -> int:
    options = parse_options()
    build = options.build.resolve()
    # In the build folder, since the system's temporary one may not be on a disk.
    with TemporaryDirectory(prefix="benchmark-", dir=build) as folder:
        bench = Bench(build, Path(folder), options.quick, options.full, options.peer_memory * 1e9)
        words = [*options.sections, *(f"--{o}" for o in ("quick", "full") if vars(options)[o])]
        words.append(f"--peer-memory={options.peer_memory:g}")
        setting = machine.describe(bench, shlex.join(["scripts/benchmark", *words]))
        findings, failures = run_sections(bench, options.sections or list(SECTIONS))

    targets = Table("Targets", ["What", "nearnash", "Against", "Measured", "Target", "Verdict"])
    targets.rows = [target.row() for target in findings.targets]
    if options.quick:
        targets.note = "With --quick, the inputs are too small for these figures to mean anything."
    tables = [table for table in (failures, targets, setting, *findings.tables) if table.rows]
    results = "\n\n".join(table.markdown() for table in tables)
    print(results)
    if options.json:
        options.json.write_text(json.dumps({"tables": list(map(asdict, tables))}, indent=1) + "\n")
    if options.update_docs:
        update_page(results)
    return 1 if failures.rows else 0


if __name__ == "__main__":
    sys.exit(main())
