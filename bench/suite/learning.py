"""Learning: beside LiteEFG and OpenSpiel, from rule files, and beside the hardware's limit."""

import math
from statistics import geometric_mean
from typing import Any

from .bench import Bench
from .compiled import entries, entry_time
from .games import RANK_ONLY_LEDUC, game_file
from .process import Failure
from .rates import checkpoint_seconds, iteration_rate, recorded_seconds
from .tables import Figure, Findings, lowest, ratio, seconds

CFR_PLUS = "rm+_alt_w1"  # With the peers' linear averages.
# CPU seconds for which a peer iterates.
PEER_SAMPLE = 0.7

DISCOUNT = "t^1.5 / (t^1.5 + 1)"
TEXTS = {
    "rm+": "average t; state R; R = max(R + r, 0); play R",
    "pcfr+": "state R; R = max(R + r, 0); play max(R + r, 0)",
    "dcfr": f"state R; R += r; play max(R, 0); R *= if(R > 0, {DISCOUNT}, 0.5)",
    "pdcfr+": f"average t^5; state R; R = {DISCOUNT} * max(R + r, 0); play max(R + r, 0)",
}
SAMPLERS = {"mccfr-es": "ExternalSamplingMCCFRSolver", "mccfr-os": "OutcomeSamplingMCCFRSolver"}


def cfr(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Game", "An iteration", "LiteEFG", "OpenSpiel"]
    findings.columns += ["The gap", "LiteEFG", "OpenSpiel", "Starting", "LiteEFG"]
    # With OpenSpiel's own version, where it has one.
    games = {
        "leduc": RANK_ONLY_LEDUC.format(2),
        "leduc:players=3": RANK_ONLY_LEDUC.format(3),
        "liars_dice:sides=5": "liars_dice(dice_sides=5)",
        "random_tree:depth=6,signals=5": None,
        "random_matrix:actions=300x300": None,
        "centipede:length=256": None,
    }
    if bench.full:
        games["random_tree:depth=8,signals=17"] = None
    gains = []
    for game in bench.chosen(bench.sized(list(games), ["leduc", "centipede:length=256"])):
        with findings.case(f"`{game}`"):
            lite, spiel = _learning_peers(bench, game, games[game])
            rate = iteration_rate(bench, [game], CFR_PLUS)
            gap = checkpoint_seconds(bench, game, CFR_PLUS, rate)
            start = seconds(rate.shortest.cpu)
            rates = [ratio(seconds(peer["iteration"]), rate.iteration) for peer in (lite, spiel)]
            gaps = [ratio(seconds(peer["gap"]), gap) for peer in (lite, spiel)]
            starting = ratio(seconds(lite["loading"] + lite["iteration"] + lite["gap"]), start)
            findings.add(f"`{game}`", rate.iteration, *rates, gap, *gaps, start, starting)
            gains += rates
            if game == "leduc":
                grid = iteration_rate(bench, ["biased_leduc", "--seeds", "0-63"], CFR_PLUS, 64)
                rates = [ratio(seconds(p["iteration"]), grid.iteration) for p in (lite, spiel)]
                findings.add("Its tree, in a grid of 64", grid.iteration, *rates)
    if gains:
        findings.target("CFR+ against LiteEFG and OpenSpiel, worst game", lowest(gains), least=2)


def _learning_peers(bench: Bench, game: str, openspiels: str | None) -> list[dict[str, Any]]:
    """LiteEFG's figures and OpenSpiel's, once they have shown that they play our game."""
    if openspiels:
        file = game_file(bench, openspiels)
    else:
        file = "game.efg"
        bench.nearnash("convert", game, file, "--force")
    facts, uniform = bench.ask("check", file), sum(bench.ask("verify", game)["gains"])
    players, budget = facts["players"], bench.cap(PEER_SAMPLE)
    bench.worker("liteefg.translate", efg=file, output="game.lite", players=players)
    peers = [
        bench.worker("liteefg.measure", game="game.lite", players=players, budget=budget).json(),
        bench.worker("openspiel.measure", game=openspiels or file, budget=budget).json(),
    ]
    for peer in peers:
        same_size = peer["infosets"] == sum(facts["infosets"])
        if not (same_size and math.isclose(peer["uniform"], uniform, rel_tol=1e-9)):
            raise Failure(f"a peer played another game, with NashConv {peer['uniform']:.10g}")
    return peers


def sampling(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Game", "Solver", "An iteration", "OpenSpiel", "NashConv", "OpenSpiel's"]
    seeds, iterations = 3, bench.sized(20_000, 100)
    sides = bench.sized(5, 2)
    games = {"leduc": "leduc_poker", f"liars_dice:sides={sides}": f"liars_dice(dice_sides={sides})"}
    gains = []
    for game in bench.chosen(games):
        for solver, their_solver in SAMPLERS.items():
            bench.run([game], ",".join(f"{solver}_seed{s}" for s in range(seeds)), iterations)
            ours = seconds(recorded_seconds(bench) / seeds / iterations)
            nashconvs = [float(row["nashconv"]) for row in bench.exported()]
            job = {"game": games[game], "solver": their_solver, "iterations": iterations}
            peer = bench.worker("openspiel.sample", seeds=seeds, **job).json()
            gains.append(ratio(seconds(peer["iteration"]), ours))
            means = [Figure(geometric_mean(found)) for found in (nashconvs, peer["nashconvs"])]
            findings.add(f"`{game}`", f"`{solver}`", ours, gains[-1], *means)
    if gains:
        findings.target("Monte Carlo CFR against OpenSpiel, worst case", lowest(gains), least=10)


def rules(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Game", *(f"`{rule}`" for rule in TEXTS)]
    works = {
        "8 `biased_leduc` in a grid": (["biased_leduc", "--seeds", "0-7"], 8),
        "`liars_dice`": ([f"liars_dice:sides={bench.sized(6, 2)}"], 1),
    }
    costs = []
    for name in bench.chosen(works):
        games, instances = works[name]
        for rule, text in TEXTS.items():
            (bench.folder / "text.rule").write_text(text)
            own = iteration_rate(bench, [*games, "--rule-file", "text.rule"], "text", instances)
            compiled = iteration_rate(bench, games, rule, instances)
            costs.append(ratio(own.iteration, compiled.iteration))
        findings.add(name, *costs[-len(TEXTS) :])
    if costs:
        highest = max(costs, key=lambda cost: cost.value)
        findings.target(
            "A rule file's time over the compiled rule's, worst case", highest, most=1.5
        )


def kernels(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Kernel", "Time", "Share of the limit"]
    shares = []
    for entry in entries(bench, "^kernel/"):
        if "share_of_limit" in entry:
            shares.append(Figure(100 * entry["share_of_limit"], "%"))
            name = entry["name"].removeprefix("kernel/")
            findings.add(f"`{name}`", entry_time(entry), shares[-1])
    findings.target("A kernel's share of the hardware's limit, worst", lowest(shares), least=50)
