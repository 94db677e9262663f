"""Regret matching, beside LiteEFG and OpenSpiel."""

import csv
import math
from dataclasses import dataclass
from typing import Any

from .bench import Bench
from .process import Failure
from .rates import Rate, checkpoint_seconds, iteration_rate, run_solver
from .tables import Cell, Figure, Findings, Target, ratio, seconds, size

# The peers' rules, with their linear averages.
SOLVERS = {"PCFR+": "pcfr+_alt_w1", "CFR+": "rm+_alt_w1"}
# The targets concern the first.
ENTRANTS = [("LiteEFG", "PCFR+"), ("LiteEFG", "CFR+"), ("OpenSpiel", "CFR+")]
RANK_ONLY_LEDUC = "leduc_poker(players={},suit_isomorphism=True)"
TREE = "random_tree:depth={},signals={},zero_sum=true"
# CPU seconds for a peer's whole process, loading included.
PROCESS_CAP = 60


@dataclass(frozen=True)
class Case:
    name: str
    game: str
    nashconv: float  # The one to reach.
    least: float | None = None  # The target, in times LiteEFG's rate.
    peers_game: str | None = None  # OpenSpiel's, where it has a smaller form than ours.
    grid_least: float | None = None  # The same target for a run in a grid.
    largest: bool = False


@dataclass(frozen=True)
class Peer:
    name: str
    rule: str
    figures: dict[str, Any] | str  # Or why there are none.

    def time(self, key: str) -> Cell:
        return self.figures if isinstance(self.figures, str) else seconds(self.figures[key])

    def time_to_gap(self, *, loading: bool) -> Cell:
        if isinstance(self.figures, str):
            return self.figures
        if not self.figures["above"]:
            return "one look takes longer than the cap"
        time = self.figures["above"] + loading * self.figures["loading"]
        return Figure(time, "s", at_least=not self.figures["reached"])


@dataclass(frozen=True)
class Ours:
    rate: Rate
    needed: int  # Iterations to the NashConv, or as many as were tried.
    learning: Cell
    command: Cell


def measure(bench: Bench, findings: Findings) -> None:
    comparison = Comparison(bench, findings)
    cases = [
        Case("Leduc", "leduc", 1e-3, 100, RANK_ONLY_LEDUC.format(2), grid_least=300),
        Case("Three-player Leduc", "leduc:players=3", 2, 100, RANK_ONLY_LEDUC.format(3)),
        Case("No symmetry", TREE.format(6, bench.sized(5, 2)), 1e-2, 100),
        Case("Deep and narrow", f"centipede:length={bench.sized(256, 32)}", 0.5),
        Case(
            "Wide matrix",
            "random_matrix:actions={0}x{0},zero_sum=true".format(bench.sized(300, 30)),
            1e-2,
        ),
    ]
    for case in cases:
        if not (bench.quick and "players=3" in case.game):
            comparison.add(case)
    comparison.add(Case("Largest", _largest_game(bench), 0.1, 20, largest=True))


def _largest_game(bench: Bench) -> str:
    """The largest of a family that LiteEFG should hold in its memory cap, from two small ones."""
    depth = bench.sized(8, 5)

    def peak_bytes(signals: int) -> int:
        file = bench.game_file(TREE.format(depth, signals), "game.efg")
        bench.worker("liteefg.translate", efg=file, output="game.lite", players=2)
        return bench.worker(
            "liteefg.measure",
            game="game.lite",
            players=2,
            rule="PCFR+",
            target=0,
            first_look=1,
            cap=1e-6,
        ).peak_bytes

    # Terminals, which hold nearly all of the memory, grow with the square of the signals.
    two, four = peak_bytes(2), peak_bytes(4)
    signals = math.sqrt(max(1, 2**2 + (bench.peer_bytes - two) / (four - two) * (4**2 - 2**2)))
    return TREE.format(depth, bench.sized(int(signals), 4))


class Comparison:
    def __init__(self, bench: Bench, findings: Findings) -> None:
        self.bench = bench
        self.targets = findings.targets
        self.games = findings.table(
            "The games",
            "Name",
            "Game",
            "Terminals",
            "The peers' terminals",
            "Uniform profile's NashConv",
            "Our memory",
            "LiteEFG's memory",
            note=f"The largest is sized for LiteEFG to hold in {size(bench.peer_bytes)}.",
        )
        self.iterations = findings.table(
            "One iteration", "Game", "Rule", "Peer", "nearnash", "The peer", "Ratio"
        )
        self.gaps = findings.table(
            "One evaluation of the gap", "Game", "Peer", "nearnash, with C1", "The peer", "Ratio"
        )
        self.races = findings.table(
            "Time to a given NashConv",
            "Game",
            "NashConv",
            "Rule",
            "Peer",
            "nearnash",
            "The peer",
            "Ratio",
            "Our whole command",
            "The peer, with loading",
            "Ratio",
        )

    def add(self, case: Case) -> None:
        bench = self.bench
        entrants = ENTRANTS[:1] if case.largest and not bench.full else ENTRANTS
        ours = {rule: self._ours(case, rule) for rule in {rule for _, rule in entrants}}
        facts = bench.ask("check", bench.game_file(case.peers_game or case.game, "game.efg"))
        facts["uniform"] = sum(bench.ask("verify", case.game)["gains"])
        bench.worker(
            "liteefg.translate", efg="game.efg", output="game.lite", players=facts["players"]
        )
        peers = [self._peer(case, facts, name, rule, ours[rule].needed) for name, rule in entrants]

        first = peers[0]
        rate, solver = ours[first.rule].rate, SOLVERS[first.rule]
        self.games.add(
            case.name,
            f"`{case.game}`",
            bench.ask("check", case.game)["terminals"],
            facts["terminals"],
            Figure(facts["uniform"]),
            size(rate.command.peak_bytes),
            first.figures if isinstance(first.figures, str) else size(first.figures["memory"]),
        )
        gap = seconds(checkpoint_seconds(bench, case.game, solver, rate.seconds))
        for peer in peers:
            own = ours[peer.rule]
            self._add_rate(case.name, peer, own.rate.seconds, case.least if peer is first else None)
            if peer is first or peer.name != first.name:
                self.gaps.add(case.name, peer.name, *_versus(gap, peer.time("gap")))
            self.races.add(
                case.name,
                Figure(case.nashconv),
                peer.rule,
                peer.name,
                *_versus(own.learning, peer.time_to_gap(loading=False)),
                *_versus(own.command, peer.time_to_gap(loading=True)),
            )
        if case.grid_least:
            grid = iteration_rate(bench, ["biased_leduc", "--seeds", "0-63"], solver)
            self._add_rate(f"{case.name}, in a grid of 64", first, grid.seconds, case.grid_least)

    def _cap(self, case: Case) -> float:
        """CPU seconds of learning."""
        return self.bench.sized(10 if case.largest or self.bench.full else 3, 0.2)

    def _add_rate(self, name: str, peer: Peer, iteration: float, least: float | None) -> None:
        ours, theirs, times = _versus(seconds(iteration), peer.time("iteration"))
        self.iterations.add(name, peer.rule, peer.name, ours, theirs, times)
        if least:
            title = f"{peer.rule} against {peer.name}: {name}"
            self.targets.append(Target(title, times, ours, theirs, least=least))

    def _peer(self, case: Case, facts: dict[str, Any], name: str, rule: str, needed: int) -> Peer:
        """Looks at the peer's gap from half the iterations that the same rule took us."""
        job: dict[str, Any] = {
            "target": case.nashconv,
            "first_look": needed // 2,
            "cap": self._cap(case),
        }
        if name == "LiteEFG":
            job |= {"game": "game.lite", "players": facts["players"], "rule": rule}
        else:
            job |= {"game": case.peers_game or "game.efg"}
        cap = round(PROCESS_CAP * max(1, self.bench.peer_bytes / 2e9))
        try:
            finished = self.bench.worker(f"{name.lower()}.measure", cap, **job)
        except Failure as failure:
            return Peer(name, rule, str(failure))
        figures = {**finished.json(), "memory": finished.peak_bytes}
        same_size = figures["infosets"] == sum(facts["infosets"])
        if same_size and math.isclose(figures["uniform"], facts["uniform"], rel_tol=1e-9):
            return Peer(name, rule, figures)
        found = f"{figures['infosets']} infosets, NashConv {figures['uniform']:.10g}"
        return Peer(name, rule, f"played another game: {found}")

    def _ours(self, case: Case, rule: str) -> Ours:
        bench, solver = self.bench, SOLVERS[rule]
        rate = iteration_rate(bench, [case.game], solver)
        horizon = 16
        while True:
            looks = ["--checkpoints", min(horizon, 64), "--measures", "gap"]
            run_solver(bench, [case.game], solver, horizon, *looks)
            for row in csv.DictReader(bench.nearnash("export", "run.h5").output.splitlines()):
                if float(row["nashconv"]) <= case.nashconv:
                    needed = int(row["iteration"])
                    command = run_solver(bench, [case.game], solver, needed)
                    return Ours(rate, needed, seconds(needed * rate.seconds), seconds(command.cpu))
            if horizon * rate.seconds > self._cap(case) / 4:
                return Ours(rate, horizon, Figure(horizon * rate.seconds, "s", at_least=True), "")
            horizon *= 4


def _versus(ours: Cell, theirs: Cell) -> tuple[Cell, Cell, Cell]:
    return ours, theirs, ratio(theirs, ours)
