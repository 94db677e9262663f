"""The Google Benchmark entries of nearnash_bench."""

from typing import Any

from .bench import Bench
from .process import execute
from .tables import Cell, Figure, Findings, Target, ratio, seconds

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
SLOW = "^solve/(leduc3|random|betas|centipede|.*_path|matrix_200x200)|instances:640"


def _entries(bench: Bench, pattern: str) -> list[dict[str, Any]]:
    options = [
        "--benchmark_format=json",
        f"--benchmark_filter={pattern}",
        f"--benchmark_min_time={0.5 if bench.full else bench.sized(0.1, 0.001)}",
    ]
    ran = execute([bench.build / "nearnash_bench", *options], bench.folder)
    return list(ran.json()["benchmarks"]) if ran.output else []


def solvers(bench: Bench, findings: Findings) -> None:
    table = findings.table(
        "Solvers, in run-iterations a second",
        "Game",
        "Rule",
        "Threads",
        "One lane",
        "Lanes are infosets",
        "Gain",
        "Lanes are runs",
        "Gain",
        "Signature",
    )
    rows: dict[tuple[str, str, str], dict[str, dict[str, Any]]] = {}
    for entry in _entries(bench, bench.sized("^solver/", "^solver/sheriff/")):
        _, game, rule, spread, threads, *_ = entry["name"].split("/")
        rows.setdefault((game, rule, threads.removeprefix("threads:")), {})[spread] = entry
    for (game, rule, threads), spreads in rows.items():
        one_lane, infosets, runs = (
            Figure(spreads[spread]["items_per_second"]) if spread in spreads else ""
            for spread in ("one_lane", "infosets", "runs")
        )
        signatures = sorted({e["label"].removeprefix("signature=") for e in spreads.values()})
        table.add(
            f"`{game}`",
            f"`{rule}`",
            int(threads),
            one_lane,
            infosets,
            ratio(infosets, one_lane),
            runs,
            ratio(runs, one_lane),
            ", ".join(signatures),
        )


def kernels(bench: Bench, findings: Findings) -> None:
    table = findings.table("Kernels", "Entry", "Time", "Share of its limit", "Counters")
    hottest = []
    for entry in _entries(bench, "^(kernel|machine)/"):
        share: Cell = (
            Figure(100 * entry.pop("share_of_limit"), "%") if "share_of_limit" in entry else ""
        )
        if entry.pop("hottest", False):
            hottest.append(Target(f"Share of its limit: `{entry['name']}`", share, least=50))
        table.add(f"`{entry['name']}`", _time(entry), share, _counters(entry))
    findings.targets += hottest or [
        Target("The hottest kernels' share of their limit", "", least=50)
    ]


def library(bench: Bench, findings: Findings) -> None:
    table = findings.table("The library's other entries", "Entry", "Time", "Counters")
    others = "-^(solver|kernel|machine)/" + ("" if bench.full else f"|{SLOW}")
    for entry in _entries(bench, bench.sized(others, "^solve/sheriff")):
        table.add(f"`{entry['name'].split('/iterations:')[0]}`", _time(entry), _counters(entry))


def _time(entry: dict[str, Any]) -> Cell:
    if entry.get("error_occurred"):
        return f"failed: {entry['error_message']}"
    return seconds(entry["real_time"] * SECONDS_IN[entry["time_unit"]])


def _counters(entry: dict[str, Any]) -> str:
    counters = [
        f"{name} {Figure(value)}"
        for name, value in entry.items()
        if isinstance(value, float) and name not in BOOKKEEPING
    ]
    return ", ".join(filter(None, [*counters, entry.get("label")]))
