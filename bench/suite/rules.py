"""Rules from text beside the compiled ones, and Monte Carlo CFR beside OpenSpiel's."""

import csv
from statistics import geometric_mean

from .bench import Bench
from .rates import iteration_rate, recorded_seconds, run_solver
from .tables import Figure, Findings, Target, ratio, seconds

DISCOUNT = "t^1.5 / (t^1.5 + 1)"
TEXTS = {
    "rm+": "average t; state R; R = max(R + r, 0); play R",
    "pcfr+": "state R; R = max(R + r, 0); play max(R + r, 0)",
    "dcfr": f"state R; R += r; play max(R, 0); R *= if(R > 0, {DISCOUNT}, 0.5)",
    "pdcfr+": f"average t^5; state R; R = {DISCOUNT} * max(R + r, 0); play max(R + r, 0)",
}
SAMPLERS = {"mccfr-es": "ExternalSamplingMCCFRSolver", "mccfr-os": "OutcomeSamplingMCCFRSolver"}


def language(bench: Bench, findings: Findings) -> None:
    table = findings.table("An iteration of a rule", "Game", "Rule", "As text", "Compiled", "Ratio")
    for name, games in {
        "Biased Leduc, in a grid": ["biased_leduc", "--seeds", "0-7"],
        "Liar's Dice": [f"liars_dice:sides={bench.sized(6, 2)}"],
    }.items():
        for rule, text in TEXTS.items():
            (bench.folder / "text.rule").write_text(text)
            own = seconds(
                iteration_rate(bench, [*games, "--rule-file", "text.rule"], "text").seconds
            )
            compiled = seconds(iteration_rate(bench, games, rule).seconds)
            times = ratio(own, compiled)
            table.add(name, f"`{rule}`", own, compiled, times)
            title = f"`{rule}` as text: {name}"
            findings.targets.append(Target(title, times, own, compiled, most=1.5))


def sampling(bench: Bench, findings: Findings) -> None:
    seeds, iterations = bench.sized(6, 2), bench.sized(20_000, 100)
    table = findings.table(
        "Monte Carlo CFR",
        *("Game", "Solver", "An iteration", "OpenSpiel's", "Ratio", "NashConv", "OpenSpiel's"),
        note=f"NashConv is the geometric mean over {seeds} seeds, after {iterations:,} iterations.",
    )
    sides = bench.sized(6, 2)
    games = {"leduc": "leduc_poker", f"liars_dice:sides={sides}": f"liars_dice(dice_sides={sides})"}
    for game, their_game in games.items():
        for solver, their_solver in SAMPLERS.items():
            names = ",".join(f"{solver}_seed{seed}" for seed in range(seeds))
            run_solver(bench, [game], names, iterations)
            ours = seconds(recorded_seconds(bench) / seeds / iterations)
            rows = csv.DictReader(bench.nearnash("export", "run.h5").output.splitlines())
            nashconvs = [float(row["nashconv"]) for row in rows]
            job = {"game": their_game, "solver": their_solver, "iterations": iterations}
            peer = bench.worker("openspiel.sample", None, seeds=seeds, **job).json()
            theirs = seconds(peer["iteration"])
            means = [Figure(geometric_mean(found)) for found in (nashconvs, peer["nashconvs"])]
            table.add(f"`{game}`", f"`{solver}`", ours, theirs, ratio(theirs, ours), *means)
            title = f"`{solver}` against OpenSpiel: `{game}`"
            findings.targets.append(Target(title, ratio(theirs, ours), ours, theirs, least=10))
