"""The Google Benchmark entries of nearnash_bench."""

from typing import Any

from .bench import Bench
from .process import execute
from .tables import Cell, Figure, Findings, Target, ratio, seconds

Entry = dict[str, Any]

SPREADS = ("one_lane", "infosets", "runs")
RATES = ("One lane", "Lanes are infosets", "Gain", "Lanes are runs", "Gain")
SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
# Every entry has these keys; its other numbers are its own counters.
BOOKKEEPING = {
    "family_index",
    "per_family_instance_index",
    "repetitions",
    "repetition_index",
    "threads",
    "iterations",
    "real_time",
    "cpu_time",
}
# Entries that take more than a few seconds each.
SLOW = (
    "^solve/(leduc3|random|betas|centipede|.*_path|matrix_200x200)|instances:640"
    "|^holdem/solve/(flop|three_way_turn)"
)


def _entries(bench: Bench, pattern: str) -> list[Entry]:
    options = [
        "--benchmark_format=json",
        f"--benchmark_filter={pattern}",
        f"--benchmark_min_time={0.5 if bench.full else bench.sized(0.1, 0.001)}",
    ]
    ran = execute([bench.build / "nearnash_bench", *options], bench.folder)
    return list(ran.json()["benchmarks"]) if ran.output else []


def _by_spread(entries: list[Entry]) -> dict[tuple[str, ...], dict[str, Entry]]:
    """Groups the entries whose names differ only in what their lanes hold."""
    groups: dict[tuple[str, ...], dict[str, Entry]] = {}
    for entry in entries:
        parts = entry["name"].removesuffix("/real_time").split("/")[1:]
        spread = next(part for part in parts if part in SPREADS)
        groups.setdefault(tuple(part for part in parts if part != spread), {})[spread] = entry
    return groups


def _rates(spreads: dict[str, Entry]) -> list[Cell]:
    one_lane, infosets, runs = (
        Figure(spreads[spread]["items_per_second"]) if spread in spreads else ""
        for spread in SPREADS
    )
    return [one_lane, infosets, ratio(infosets, one_lane), runs, ratio(runs, one_lane)]


def solvers(bench: Bench, findings: Findings) -> None:
    table = findings.table(
        "Solvers, in run-iterations a second", "Game", "Rule", "Threads", *RATES, "Signature"
    )
    entries = _entries(bench, bench.sized("^solver/", "^solver/sheriff/"))
    for (game, rule, threads), spreads in _by_spread(entries).items():
        signatures = sorted({e["label"].removeprefix("signature=") for e in spreads.values()})
        count = int(threads.removeprefix("threads:"))
        table.add(f"`{game}`", f"`{rule}`", count, *_rates(spreads), ", ".join(signatures))


def kernels(bench: Bench, findings: Findings) -> None:
    table = findings.table(
        "Kernels, in run-iterations a second",
        "Kernel",
        *RATES,
        "Share of the limit",
        note="The limit is that of the version whose lanes are runs.",
    )
    for name, spreads in _by_spread(_entries(bench, "^kernel/")).items():
        kernel, runs = f"`{'/'.join(name)}`", spreads["runs"]
        share = Figure(100 * runs["share_of_limit"], "%")
        table.add(kernel, *_rates(spreads), share)
        if runs.get("hottest"):
            limit = seconds(1e-6 * runs["limit_us"])
            title = f"A hottest kernel against its limit: {kernel}"
            findings.targets.append(Target(title, share, _time(runs), limit, least=50))


def library(bench: Bench, findings: Findings) -> None:
    table = findings.table("The library's other entries", "Entry", "Time", "Counters")
    others = "-^(solver|kernel)/" + ("" if bench.full else f"|{SLOW}")
    for entry in _entries(bench, bench.sized(others, "^solve/sheriff")):
        table.add(f"`{entry['name'].split('/iterations:')[0]}`", _time(entry), _counters(entry))


def _time(entry: Entry) -> Cell:
    if entry.get("error_occurred"):
        return f"failed: {entry['error_message']}"
    clock = "real_time" if entry["name"].endswith(("/real_time", "/manual_time")) else "cpu_time"
    return seconds(entry[clock] * SECONDS_IN[entry["time_unit"]])


def _counters(entry: Entry) -> str:
    counters = [
        f"{name} {Figure(value)}"
        for name, value in entry.items()
        if isinstance(value, float) and name not in BOOKKEEPING
    ]
    return ", ".join(filter(None, [*counters, entry.get("label")]))
