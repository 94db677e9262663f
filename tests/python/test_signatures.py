"""A change that is only a speed-up or a clean-up keeps every bit of the learners' results."""

import json
import re
import subprocess
from pathlib import Path

import pytest

# On any processor that fuses a multiply and an add.
SIGNATURES = {
    "biased_leduc/rm+/runs": "5b2d363e0e48087a",
    "biased_leduc/pcfr+/runs": "a8f5f2fc0da0243c",
    "biased_leduc/dprm+/runs": "13d20cba8aaeaa12",
    "biased_leduc/dcfr/runs": "5efe6e959efd871b",
    "biased_leduc/sprm+/runs": "0e0f04f2a9266d00",
    "biased_leduc/exrm+/runs": "01f3c7200149086c",
    "biased_leduc/irprm+/runs": "c934e160f1f2c776",
    "kuhn:players=3/pcfr+/infosets": "971b1ec9e34878ee",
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
