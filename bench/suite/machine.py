"""The versions and the hardware."""

import json
import os
import platform
import subprocess
from importlib import metadata

from .bench import ROOT, Bench
from .tables import Table, size


def describe(bench: Bench, command: str) -> Table:
    table = Table("Versions and hardware", ["What", "Which"])
    table.add("Command", f"`{command}`")
    table.add("nearnash", _printed(str(bench.program), "--version"))
    table.add("Commit", _printed("git", "-C", str(ROOT), "describe", "--always", "--dirty"))
    for peer in ("LiteEFG", "open-spiel", "pygambit"):
        found = next(iter(metadata.distributions(name=peer)), None)
        table.add(peer, found.version if found else "not installed")
    table.add("Python", platform.python_version())
    table.add("System", platform.freedesktop_os_release()["PRETTY_NAME"])

    cpu = {row["field"]: row["data"] for row in json.loads(_printed("lscpu", "--json"))["lscpu"]}
    family = f"family {cpu.get('CPU family:')}, model {cpu.get('Model:')}"
    table.add("Processor", f"{cpu.get('Model name:')} ({platform.machine()}, {family})")
    threads = cpu.get("Thread(s) per core:")
    table.add("Threads", f"{len(os.sched_getaffinity(0))}, with {threads} on each core")
    caches = [f"{level} {cpu.get(f'{level} cache:')}" for level in ("L1d", "L2", "L3")]
    table.add("Caches", ", ".join(caches))
    table.add("Memory", str(size(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))))
    table.add("Load before the run", f"{os.getloadavg()[0]:.1f}")
    return table


def _printed(*command: str) -> str:
    environment = {**os.environ, "LC_ALL": "C"}
    return subprocess.run(command, capture_output=True, text=True, env=environment).stdout.strip()
