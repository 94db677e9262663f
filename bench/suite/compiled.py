"""The Google Benchmark entries of nearnash_bench."""

from typing import Any

from .bench import Bench
from .process import Failure
from .tables import Figure, seconds

Entry = dict[str, Any]

SECONDS_IN = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}


def entries(bench: Bench, pattern: str) -> list[Entry]:
    ran = bench.execute(
        bench.build / "nearnash_bench",
        "--benchmark_format=json",
        f"--benchmark_filter={pattern}",
        f"--benchmark_min_time={bench.sized(0.2, 0.001)}",
    )
    if not ran.output:
        raise Failure(f"nearnash_bench has no entry {pattern}")
    return list(ran.json()["benchmarks"])


def entry_time(entry: Entry) -> Figure:
    if entry.get("error_occurred"):
        raise Failure(f"failed: {entry['error_message']}")
    clock = "real_time" if entry["name"].endswith(("/real_time", "/manual_time")) else "cpu_time"
    return seconds(entry[clock] * SECONDS_IN[entry["time_unit"]])
