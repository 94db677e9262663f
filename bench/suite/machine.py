"""The versions and the hardware."""

import json
import os
import platform
import subprocess
from importlib import metadata

from .bench import Bench
from .tables import size

PEERS = ["LiteEFG", "open-spiel", "pygambit", "highspy"]


def describe(bench: Bench) -> dict[str, str]:
    load = os.getloadavg()[0]
    build, simd = _build(bench), bench.simd_target()
    versions = []
    for peer in PEERS:
        found = next(iter(metadata.distributions(name=peer)), None)
        versions.append(f"{peer} {found.version if found else 'not installed'}")
    listed = subprocess.check_output(["lscpu", "--json"], env={**os.environ, "LC_ALL": "C"})
    cpu = {row["field"].removesuffix(":"): row["data"] for row in json.loads(listed)["lscpu"]}
    family = f"family {cpu.get('CPU family')}, model {cpu.get('Model')}"
    threads = f"{len(os.sched_getaffinity(0))} threads, {cpu.get('Thread(s) per core')} to a core"
    memory = size(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return {
        "Build": build,
        "Baseline": _build(bench.earlier) if bench.earlier else "none",
        "Peers": f"{', '.join(versions)}, on Python {platform.python_version()}",
        "Processor": f"{cpu.get('Model name')} ({family}) with {simd}; {threads}",
        "System": f"{system}; {memory} of memory; L3 cache {cpu.get('L3 cache')}",
        "Run": f"{'With' if bench.full else 'Without'} `--full`; a load of {load:.1f} before it",
    }


def _build(bench: Bench) -> str:
    """The program's commit and compiler, as a results file records them."""
    bench.run(["kuhn"], "rm+", 1)
    return str(bench.ask("report", "run.h5")["build"])
