"""`run`: beside the baseline, on two threads, and in memory."""

import os

from .bench import Bench
from .games import sources, standard_suite
from .process import Failure
from .rates import checkpoint_seconds, iteration_rate
from .tables import Figure, Findings, best_of_turns, lowest, mean, ratio, seconds, size

SOLVER = "pcfr+_alt_w2"
PAPERS_ITERATIONS, PAPERS_CHECKPOINTS = 2**18, 128
MODELS = ["auction 2 30 30", "auction 3 8 8", "bargaining 8 6 4"]


def paper(bench: Bench, findings: Findings) -> None:
    """Without --full, a part of the horizon, with checkpoints as far apart as in the whole."""
    findings.columns = ["Version", "Iterations", "CPU", "Memory", "Solved", "Violations"]
    findings.columns += ["Scaled to the whole grid"]
    part = 1 if bench.full else bench.sized(32, 128)
    instances, iterations = bench.sized(64, 4), PAPERS_ITERATIONS // part
    games = ["biased_leduc", "--seeds", f"0-{instances - 1}"]
    sides = (bench.baseline, bench)
    earlier = [  # A slow spell can last as long as a run, so the versions take turns.
        seconds(side.run(games, "pool16", iterations, PAPERS_CHECKPOINTS // part).cpu)
        for side in sides * (0 if bench.full else bench.sized(2, 0))
    ]
    times = []
    for turn, side in enumerate(sides):
        ran = side.run(games, "pool16", iterations, PAPERS_CHECKPOINTS // part)
        report = side.ask("report", "run.h5")
        times.append(lowest([seconds(ran.cpu), *earlier[turn::2]]))
        findings.add(
            side.version,
            iterations,
            times[-1],
            size(ran.peak_bytes),
            report["solved"],
            report["violations"],
            seconds(times[-1].value * part * 64 / instances),
        )
    what = f"The paper's grid at {iterations:,} iterations, against {bench.baseline.version}"
    findings.target(what, ratio(*times), least=1.5)


def one_run(bench: Bench, findings: Findings) -> None:
    old = bench.baseline.version
    findings.columns = ["Game", "An iteration", old, "Ratio", "A checkpoint", old, "Ratio"]
    groups = {
        "Leduc": ["leduc"],
        "the standard suite, geometric mean": standard_suite(bench),
        "auctions and bargaining, geometric mean": bench.sized(MODELS, ["bargaining 3 3 2"]),
    }
    checkpoint_gains = []
    for group, games in groups.items():
        iteration_gains = []
        for game in bench.chosen(games):
            with findings.case(f"`{game}`"):
                # A game that is judged alone gets more turns, since a slow spell can last seconds.
                iterations, checkpoints = _costs(bench, game, turns=1 if len(games) > 1 else 3)
                iteration_gains.append(ratio(*reversed(iterations)))
                checkpoint_gains.append(ratio(*reversed(checkpoints)))
                findings.add(
                    f"`{game}`",
                    *iterations,
                    iteration_gains[-1],
                    *checkpoints,
                    checkpoint_gains[-1],
                )
        if iteration_gains:
            findings.target(f"One run against {old}: {group}", mean(iteration_gains), least=2)
    if checkpoint_gains:
        what = f"A checkpoint against {old}, geometric mean"
        findings.target(what, mean(checkpoint_gains), least=4)


def _costs(bench: Bench, game: str, turns: int) -> tuple[list[Figure], list[Figure]]:
    """Of an iteration and of a checkpoint: our best, then the baseline's."""
    iterations, checkpoints = [], []
    for side, source in sources(bench, game) * turns:
        rate = iteration_rate(side, [source], SOLVER)
        iterations.append(rate.iteration)
        checkpoints.append(checkpoint_seconds(side, source, SOLVER, rate))
    return best_of_turns(iterations), best_of_turns(checkpoints)


def threads(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Work", "One thread", "Two threads", "Ratio"]
    if len(os.sched_getaffinity(0)) < 2:
        raise Failure("not measured: it needs two cores")

    def speed_up(name: str, games: list[str], solvers: str) -> Figure:
        runs = [bench.run(games, solvers, bench.sized(1000, 50), 10, threads=n) for n in (1, 2) * 5]
        one, two = best_of_turns([seconds(ran.wall) for ran in runs])
        findings.add(name, one, two, ratio(one, two))
        return ratio(one, two)

    large = ["leduc:players=3", "leduc:ranks=12,raises=6", "random_tree:depth=8,signals=17"]
    games = bench.chosen(bench.sized(large, ["leduc:ranks=5"]))
    if gains := [speed_up(f"`{game}`", [game], SOLVER) for game in games]:
        findings.target("Two threads on one large game, geometric mean", mean(gains), least=1.6)
    for name in bench.chosen(["A grid of 64 `biased_leduc` x 16 solvers"]):
        speed_up(name, ["biased_leduc", "--seeds", "0-63"], "pool16")


def on_avx2(bench: Bench, findings: Findings) -> None:
    """The verdicts of the three sections that depend most on the SIMD target."""
    findings.columns = ["What", "Target", "Measured", "Verdict"]
    narrow = bench.on_avx2()
    if any(side.simd_target() != "AVX2" for side in (narrow, narrow.baseline)):
        findings.add("Not measured: it needs `--avx2`")
        return
    for measure in (paper, one_run, threads):
        own = Findings()
        measure(narrow, own)
        findings.rows += own.targets
        if own.failed:
            raise Failure(next(str(row[1]) for row in own.rows if row[-1] == "").strip("*"))


def memory(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Work", "CPU", "Memory", "File"]

    def grid(instances: int, solvers: str, count: int, threads: int = 1) -> Figure:
        games = ["random_matrix:actions=3x3", "--seeds", f"1-{instances}"]
        ran = bench.run(games, solvers, 8, 8, threads=threads)
        file = size((bench.folder / "run.h5").stat().st_size)
        name = f"`run`: {instances:,} 3x3 games x {count} x 8 checkpoints, `--threads {threads}`"
        findings.add(name, seconds(ran.cpu), size(ran.peak_bytes), file)
        return size(ran.peak_bytes)

    few, many = (grid(n, SOLVER, 1) for n in bench.sized((10_000, 100_000), (10, 100)))
    findings.target("Memory for ten times the instances, one solver", ratio(many, few), most=2)

    instances = bench.sized(62_500, 100)
    grid(instances, "pool16", 16, threads=2)
    ran = bench.nearnash("report", "run.h5")
    findings.add("`report` on that file", seconds(ran.cpu), size(ran.peak_bytes))
    what = f"Memory of `report` on {16 * instances:,} pairs"
    findings.target(what, size(ran.peak_bytes), most=1e9)

    # Each pair of signals has 3^depth terminals.
    depth, signals = bench.sized(8, 2), 40
    ran = bench.run([f"random_tree:depth={depth},signals={signals}"], SOLVER, 100)
    name = f"`run`: 100 iterations on a `random_tree` of {3**depth * signals**2:,} terminals"
    findings.add(name, seconds(ran.cpu), size(ran.peak_bytes))
