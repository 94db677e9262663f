"""Hold'em spots to an exploitability of 0.1% of the pot, beside a solver that the user supplies."""

import shlex

from .bench import ROOT, Bench
from .compiled import entries, entry_time
from .tables import Findings, lowest, ratio, seconds, size

SPOTS = ROOT / "tests" / "data" / "holdem"


def measure(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Spot", "nearnash", "Two threads", "Memory", "Peer", "Its memory", "Ratio"]
    spots = bench.sized(["turn", "turn_raked", "flop_monotone"], ["river"])
    gains = []
    for spot in bench.chosen(spots + ["flop_rainbow"] * bench.full):
        with findings.case(f"`{spot}`"):
            command = ["solve", SPOTS / f"{spot}.toml", "--exploitability", "0.1%", "--quiet"]
            one, two = (bench.nearnash(*command, "--threads", count) for count in (1, 2))
            row = [seconds(one.cpu), seconds(two.wall), size(one.peak_bytes)]
            if bench.holdem_peer:
                peer = bench.execute(*shlex.split(bench.holdem_peer.replace("{spot}", spot)))
                gains.append(ratio(seconds(peer.cpu), seconds(one.cpu)))
                row += [seconds(peer.cpu), size(peer.peak_bytes), gains[-1]]
            findings.add(f"`{spot}`", *row)
    if gains:
        findings.target("Hold'em against its peer, worst spot", lowest(gains), least=2)
    for name in bench.chosen(["A raked river of three players"]):
        findings.add(name, entry_time(entries(bench, "^holdem/solve/three_way_river$")[0]))
