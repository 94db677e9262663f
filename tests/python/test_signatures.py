"""A change that is only a speed-up or a clean-up keeps every bit of the learners' results."""

import json
import re
import subprocess
from pathlib import Path

import pytest

# On any processor that fuses a multiply and an add.
SIGNATURES = {
    "biased_leduc/rm+/runs": "a2c2b7565a147896",
    "biased_leduc/pcfr+/runs": "c8ed68d235c75ff9",
    "biased_leduc/dprm+/runs": "e4f2055d7168b024",
    "biased_leduc/dcfr/runs": "f7365e564ad30614",
    "biased_leduc/sprm+/runs": "a78f40adee97d659",
    "biased_leduc/exrm+/runs": "323639c9dc5f0dc8",
    "biased_leduc/irprm+/runs": "8c864c9a53036a91",
    "kuhn:players=3/pcfr+/infosets": "971b1ec9e34878ee",
    "sheriff/pcfr+/infosets": "b5e69a15cdcfced1",
    "random_tree/pcfr+/infosets": "549125a3d3bd8d94",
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
