"""A change that is only a speed-up or a clean-up keeps every bit of the learners' results."""

import json
import re
import subprocess
from pathlib import Path

import pytest

# On any processor that fuses a multiply and an add.
SIGNATURES = {
    "biased_leduc/rm+/runs": "c5d81a99eb5c100d",
    "biased_leduc/pcfr+/runs": "70cd72810b4eaacf",
    "biased_leduc/dprm+/runs": "d2b83228eae2491f",
    "biased_leduc/dcfr/runs": "d4d002d832e17b51",
    "biased_leduc/sprm+/runs": "f53cb3e56e38ba76",
    "biased_leduc/exrm+/runs": "c88282a1d2d0830e",
    "biased_leduc/irprm+/runs": "ed5bca7fef15cf0f",
    "kuhn:players=3/pcfr+/infosets": "4141cd3730bb3d30",
    "sheriff/pcfr+/infosets": "181356af7ae7378c",
    "random_tree/pcfr+/infosets": "14737be13b9ad0c2",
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
