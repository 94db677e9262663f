"""A change that is only a speed-up or a clean-up keeps every bit of the learners' results."""

import json
import re
import subprocess
from pathlib import Path

import pytest

# As version 0.1.0 gives them, on any processor that fuses a multiply and an add.
SIGNATURES = {
    "biased_leduc/rm+/runs": "3cd37d5eee65a4a0",
    "biased_leduc/pcfr+/runs": "e5a63cd6996a4fd5",
    "biased_leduc/dprm+/runs": "8ae0e68c9b01db62",
    "biased_leduc/dcfr/runs": "6a77eacad060287c",
    "biased_leduc/sprm+/runs": "134b21728090838c",
    "biased_leduc/exrm+/runs": "45d2187338f3141d",
    "biased_leduc/irprm+/runs": "80c03e9ff0b0f612",
    "kuhn:players=3/pcfr+/infosets": "f01b5bb6d5ee6c1b",
    "sheriff/pcfr+/infosets": "b5e69a15cdcfced1",
    "random_tree/pcfr+/infosets": "7719eda276c8be2c",
}


@pytest.mark.skipif(not re.search(r"\bfma\b", Path("/proc/cpuinfo").read_text()), reason="no FMA")
def test_the_benchmarks_keep_their_signatures(nearnash):
    names = "|".join(name.replace("+", "[+]") for name in SIGNATURES)
    command = [
        Path(nearnash.path).with_name("nearnash_bench"),
        f"--benchmark_filter=^solver/({names})/",
        "--benchmark_min_time=0.001",
        "--benchmark_format=json",
    ]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert {row["name"]: row["label"] for row in found["benchmarks"]} == {
        f"solver/{name}/threads:1": f"signature={value}" for name, value in SIGNATURES.items()
    }
