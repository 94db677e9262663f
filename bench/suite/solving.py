"""`solve`: beside HiGHS, our own learners and the baseline, and on games it was not tuned to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .bench import Bench
from .compiled import entries, entry_time
from .games import sources, standard_suite
from .process import Failure
from .rates import iteration_rate
from .tables import Figure, Findings, best_of_turns, lowest, mean, ratio, seconds

# Seconds that a search may take.
OUR_CAP, LOOSE_CAP, HIGHS_CAP, BASELINE_CAP = 25, 10, 20, 70
# The baseline gets this many times our time, which settles its target, and at least these seconds.
BASELINE_PATIENCE, BASELINE_SHORTEST_CAP = 12, 25
# The targets against HiGHS leave out the games that take it less.
HIGHS_SHORTEST = 0.1

SHARES = [1e-2, 1e-3, 1e-4, 1e-5, 1e-6]
LEARNERS = "cfr+,dcfr,pcfr+"
LOOKS_IN_A_DOUBLING = 6
# `solve` may take this many times the best learner's time, or these seconds more.
ALLOWED_FACTOR, ALLOWED_SECONDS = 1.5, 0.005

FAMILIES = ["all_pay", "double_auction", "blotto", "security", "patrol"]
# With the number of seeds.
SMALL_SETS = {
    "random_matrix:actions=3x3": 200,
    "random_matrix:actions=10x10x10": 50,
    "random_matrix:actions=100x100": 30,
    "random_tree:depth=3,actions=2,signals=2": 200,
    "random_tree:players=3,depth=4,actions=2,signals=2": 50,
    "random_tree:depth=5": 20,
    "sheriff": 32,
    "goofspiel": 8,
    "biased_leduc": 16,
}


@dataclass(frozen=True)
class Solved:
    time: Figure  # Only a bound if the target was missed.
    loading: float


def solve(
    bench: Bench,
    games: list[str],
    cap: float,
    targets: Sequence[float | None] = (None,),
    budget: float = 0.05,
) -> list[Solved]:
    """From Python, on one thread, for each game and target. A quick call is repeated."""
    job = {"games": games, "targets": targets, "cap": cap, "budget": budget}
    return [
        Solved(seconds(one["seconds"], over=not one["reached"]), one["loading"])
        for one in bench.worker("package.solve", **job).json()
    ]


def peer_time(race: dict[str, Any]) -> Figure:
    """The cap is a bound on a peer's time only if some method was still working then."""
    if race["method"] is None and "capped" not in race["outcomes"].values():
        raise Failure("the peer gave no answer")
    return seconds(race["seconds"], over=race["method"] is None)


def highs(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Game", "The LP's nonzeros", "nearnash", "HiGHS", "Its method", "Ratio"]
    trees = [f"random_tree:depth={depth},zero_sum=true" for depth in bench.sized((8, 10), (7,))]
    gains = []
    for game in bench.chosen(standard_suite(bench) + trees):
        with findings.case(f"`{game}`"):
            ours = solve(bench, [game], bench.cap(OUR_CAP))[0].time
            peer = bench.worker("highs.measure", game=game, cap=bench.cap(HIGHS_CAP)).json()
            theirs = peer_time(peer)
            method = peer["method"] or ", ".join(sorted(set(peer["outcomes"].values())))
            findings.add(f"`{game}`", peer["nonzeros"], ours, theirs, method, ratio(theirs, ours))
            if theirs.value > HIGHS_SHORTEST:
                gains.append(ratio(theirs, ours))
    if gains:
        what = f"`solve` against HiGHS, where that takes over {HIGHS_SHORTEST} s"
        findings.target(f"{what}: worst game", lowest(gains), least=2)
        findings.target("The same: geometric mean", mean(gains), least=5)


def loose(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Game", *(f"1e{round(math.log10(share))}" for share in SHARES)]
    kept = []
    for game in bench.chosen(standard_suite(bench)):
        with findings.case(f"`{game}`"):
            stakes = min(bench.ask("check", game)["stakes"])
            targets = [share * stakes for share in SHARES]
            solved = solve(bench, [game], bench.cap(LOOSE_CAP), targets)
            cells = []
            for own, learner in zip(solved, _learn(bench, game, targets, solved), strict=True):
                allowed = max(ALLOWED_FACTOR * learner.value, learner.value + ALLOWED_SECONDS)
                kept.append(not own.time.over and own.time.value <= allowed)
                pair = f"{own.time} / {learner}"
                cells.append(pair if kept[-1] else f"**{pair}**")
            findings.add(f"`{game}`", *cells)
    what = f"Loose targets at which `solve` keeps up with the best learner, of {len(kept)}"
    findings.target(what, Figure(sum(kept)), least=len(kept))


def _learn(bench: Bench, game: str, targets: list[float], solved: list[Solved]) -> list[Figure]:
    """The best learner's time to each target. It runs for as long as the slowest `solve` took."""
    rate = iteration_rate(bench, [game], "cfr+")
    # What `solve` also pays: preparing the loaded game, and verifying an answer.
    start_up, whole = (min(bench.run([g], "cfr+", 1).cpu for _ in range(3)) for g in ("kuhn", game))
    fixed = max(rate.fixed, whole - start_up - solved[0].loading)
    horizon = max(16, round(max(one.time.value for one in solved) / rate.iteration.value))
    looks = min(horizon, round(LOOKS_IN_A_DOUBLING * math.log2(horizon)))
    bench.run([game], LEARNERS, horizon, looks, "--spacing", "log", "--stop-at", min(targets))
    gaps = [(int(row["iteration"]), float(row["gap"])) for row in bench.exported()]
    times = []
    for target in targets:
        first = min((t for t, gap in gaps if gap <= target), default=math.inf)
        last_missed = max((t for t, _ in gaps if t < first), default=0)
        times.append(seconds(fixed + last_missed * rate.iteration.value, over=first > horizon))
    return times


def large(bench: Bench, findings: Findings) -> None:
    old = bench.baseline.version
    findings.columns = ["Game", "nearnash", old, "Ratio"]
    matrix = "random_matrix:actions={0}x{0},zero_sum=true"
    usual = ["auction 2 30 30", "bargaining 8 6 4", "signalling 1 50 20 20"]
    usual += ["leduc:ranks=12,raises=6", matrix.format(1000)]
    gains = []
    for game in bench.chosen(bench.sized(usual, ["auction 2 4 4", "signalling 2 3 3 3"])):
        with findings.case(f"`{game}`"):
            (_, source), (baseline, old_source) = sources(bench, game)
            ours = solve(bench, [source], bench.cap(OUR_CAP))[0].time
            cap = max(BASELINE_PATIENCE * ours.value, bench.cap(BASELINE_SHORTEST_CAP))
            theirs = solve(baseline, [old_source], min(cap, bench.cap(BASELINE_CAP)))[0].time
            gains.append(ratio(theirs, ours))
            findings.add(f"`{game}`", ours, theirs, gains[-1])
    if gains:
        findings.target(f"`solve` on large games against {old}, worst", lowest(gains), least=10)
    side = bench.sized(2000, 50)
    for game in bench.chosen([matrix.format(side)]):
        ours = solve(bench, [game], bench.cap(OUR_CAP))[0].time
        findings.add(f"`{game}`", ours)
        findings.target(f"`solve` on a zero-sum {side}x{side} matrix", ours, most=15)


def families(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Game", "Terminals", "Time", "Gap", "Reached the target"]
    reached = []
    for name in bench.chosen(bench.sized(FAMILIES, ["blotto"])):
        with findings.case(f"`{name}`"):
            (entry,) = entries(bench, f"^solve/structured/{name}/")
            reached.append(entry["missed"] == 0)
            figures = [round(entry["terminals"]), entry_time(entry), Figure(entry["worst_gap"])]
            findings.add(f"`{name}`", *figures, "yes" if reached[-1] else "**no**")
    what = f"Structured families solved, of {len(reached)}"
    findings.target(what, Figure(sum(reached)), least=len(reached))


def small(bench: Bench, findings: Findings) -> None:
    baseline = bench.baseline
    old = baseline.version
    findings.columns = ["Games", "Count", "Solved", f"By {old}", "Mean time", old, "Ratio"]
    gains, lost = [], 0
    for family in bench.chosen(bench.sized(list(SMALL_SETS), list(SMALL_SETS)[:1])):
        with findings.case(f"`{family}`"):
            stem = family + ("," if ":" in family else ":")
            games = [f"{stem}seed={seed}" for seed in range(SMALL_SETS[family])]
            # The sides take turns, and each game's better time counts.
            passes = [solve(side, games, 5, budget=0.001) for side in (bench, baseline) * 2]
            best = [
                best_of_turns([one.time for one in turns]) for turns in zip(*passes, strict=True)
            ]
            ours, theirs = zip(*best, strict=True)
            lost += sum(new.over and not was.over for new, was in best)
            solved = [sum(not time.over for time in side) for side in (ours, theirs)]
            means = [seconds(sum(t.value for t in side) / len(games)) for side in (ours, theirs)]
            gains.append(ratio(means[1], means[0]))
            findings.add(f"`{family}`", len(games), *solved, *means, gains[-1])
    if gains:
        findings.target(f"`solve` on small games against {old}, worst set", lowest(gains), least=1)
        findings.target(f"Small games that only {old} solves", Figure(lost), most=0)
