"""A change that is only a speed-up or a clean-up keeps every bit of the learners' results."""

import json
import re
import subprocess
from pathlib import Path

import pytest

# On any processor that fuses a multiply and an add.
SIGNATURES = {
    "biased_leduc/rm+/runs": "c209ebd0f21cd082",
    "biased_leduc/pcfr+/runs": "3c6efdb74f75671a",
    "biased_leduc/dprm+/runs": "4a1377edeab89087",
    "biased_leduc/dcfr/runs": "357b8d2473782ae0",
    "biased_leduc/sprm+/runs": "fd6f204f43d06551",
    "biased_leduc/exrm+/runs": "ea6eb6149c739a7e",
    "biased_leduc/irprm+/runs": "467cf8931b9e6106",
    "kuhn:players=3/pcfr+/infosets": "df1f48b7bd83e83f",
    "sheriff/pcfr+/infosets": "8490802711784d23",
    "random_tree/pcfr+/infosets": "500cdd66f5d60f70",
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
