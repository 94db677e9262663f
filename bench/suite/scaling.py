"""How time and memory grow with threads, terminals and pairs, and the paper's grid."""

import os

from .bench import Bench
from .rates import iteration_rate, run_solver
from .tables import Cell, Findings, Target, ratio, seconds, size

SOLVER = "pcfr+_alt_w2"
PAPERS_ITERATIONS, PAPERS_CHECKPOINTS = 2**18, 128
PUBLISHED_SECONDS = 32.8 * 3600


def threads(bench: Bench, findings: Findings) -> None:
    table = findings.table(
        "One thread against two",
        "Work",
        "One thread",
        "Two threads",
        "Speed-up",
        "Of the whole command",
        note="The better of two wall times, less that of the same command with one iteration.",
    )
    tries = range(bench.sized(2, 1))
    large = bench.sized("leduc:players=3", "leduc")
    tree = f"random_tree:depth=8,signals={bench.sized(12, 2)}"
    for name, games, solver, iterations, least in [
        ("A grid of 32 x 16", ["biased_leduc", "--seeds", "0-31"], "pool16", 4096, 1.8),
        (f"`{large}`", [large], SOLVER, 8192, 1.6),
        (f"`{tree}`", [tree], SOLVER, 1024, 1.6),
    ]:
        whole, net = [], []
        for count in (1, 2):
            short, long = (
                min(run_solver(bench, games, solver, horizon, threads=count).wall for _ in tries)
                for horizon in (1, bench.sized(iterations, iterations // 32))
            )
            whole.append(seconds(long))
            net.append(seconds(long - short))
        speed_up = ratio(*net) if len(os.sched_getaffinity(0)) > 1 else "one core only"
        table.add(name, *net, speed_up, ratio(*whole))
        findings.targets.append(
            Target(f"Two threads against one: {name}", speed_up, net[1], net[0], least=least)
        )


def terminals(bench: Bench, findings: Findings) -> None:
    table = findings.table(
        "A game that does not fit in cache",
        "Game",
        "Terminals",
        "Memory",
        "For each terminal",
        "An iteration",
        "For each terminal",
        "The rest of the command",
    )
    times: list[Cell] = []
    for signals in (13, 40):
        game = f"random_tree:depth={bench.sized(8, 3)},signals={signals}"
        count = bench.ask("check", game)["terminals"]
        rate = iteration_rate(bench, [game], SOLVER, first=64)
        memory = size(rate.command.peak_bytes / count)
        times.append(seconds(rate.seconds / count))
        rest = seconds(rate.command.cpu - rate.iterations * rate.seconds)
        table.add(
            f"`{game}`",
            count,
            size(rate.command.peak_bytes),
            memory,
            seconds(rate.seconds),
            times[-1],
            rest,
        )
    findings.targets += [
        Target(f"Memory for each of {count:,} terminals", memory, most=100),
        Target(
            "Time for each, against a tenth as many",
            ratio(times[1], times[0]),
            times[1],
            times[0],
            most=3,
        ),
    ]


def pairs(bench: Bench, findings: Findings) -> None:
    table = findings.table("A grid of many small pairs", "Pairs", "Wall", "CPU", "Memory", "File")
    memory = []
    for instances in bench.sized((625, 6250), (10, 100)):
        games = ["random_matrix:actions=3x3", "--seeds", f"1-{instances}"]
        ran = run_solver(bench, games, "pool16", 256, "--checkpoints", 8)
        memory.append(size(ran.peak_bytes))
        file = size((bench.folder / "run.h5").stat().st_size)
        table.add(16 * instances, seconds(ran.wall), seconds(ran.cpu), memory[-1], file)
    findings.targets.append(
        Target(
            "Memory for ten times the pairs",
            ratio(memory[1], memory[0]),
            memory[1],
            memory[0],
            most=2,
        )
    )


def paper(bench: Bench, findings: Findings) -> None:
    """Without --full, a part of the horizon, with checkpoints as far apart as in the whole."""
    part = 1 if bench.full else bench.sized(32, 128)
    instances = bench.sized(64, 8)
    games = ["biased_leduc", "--seeds", f"0-{instances - 1}"]
    options = ["--checkpoints", PAPERS_CHECKPOINTS // part, "--measures", "gap,c0"]
    ran = run_solver(bench, games, "pool16", PAPERS_ITERATIONS // part, *options)
    report = bench.ask("report", "run.h5")
    table = findings.table(
        "The paper's grid",
        "Instances x solvers x iterations",
        "CPU",
        "Memory",
        "Solved",
        "Certified",
        "Violations",
        "The whole grid",
        "Published",
        "Ratio",
    )
    whole, published = seconds(ran.cpu * part * 64 / instances), seconds(PUBLISHED_SECONDS)
    table.add(
        f"{instances} x 16 x {PAPERS_ITERATIONS // part:,}",
        seconds(ran.cpu),
        size(ran.peak_bytes),
        report["solved"],
        report["certified"],
        report["violations"],
        whole,
        published,
        ratio(published, whole),
    )
    name = "The paper's grid" + ("" if bench.full else ", extrapolated")
    findings.targets.append(Target(name, whole, whole, published, most=360))
