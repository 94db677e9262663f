"""Everyday tasks through the command and through Python, and the baseline's command beside them."""

import shlex
from contextlib import suppress
from dataclasses import dataclass

from .bench import Bench
from .process import Failure
from .tables import Cell, Findings, best_of_turns, ratio, seconds, size

# CPU seconds for which a quick call is repeated.
CALL_BUDGET = 0.1
# It has no pure equilibrium.
SMALL_GAME = 'NFG 1 R "" { "1" "2" } { 3 3 }\n1 0 0 1 0 0 0 0 1 0 0 1 0 1 0 0 1 0\n'
SMALL_TASK = "`solve` a 3x3 file"
MIXED_SHAPES = ["kuhn:players=3", "leduc", "sheriff:seed=0", "centipede:length=100", "random_tree"]
MIXED_SHAPES += ["random_matrix:actions=30x50", "random_matrix:actions=5x6x7"]


@dataclass(frozen=True)
class Task:
    name: str
    command: str = ""
    call: str = ""
    setup: str = ""


def _tasks(bench: Bench) -> list[Task]:
    game, side = bench.sized(("leduc:players=3", 1000), ("leduc", 30))
    iterations, bids, dice = bench.sized((2048, 30, 6), (16, 3, 2))
    alone, quietly = "threads=1, progress=False", "--threads 1 --quiet"
    matrix = f"random_matrix:actions={side}x{side}"
    grid = "--game sheriff --seeds 0-63 --iterations 128 --checkpoints 128"
    for build in filter(None, [bench, bench.earlier]):
        (build.folder / "small.nfg").write_text(SMALL_GAME)
        build.nearnash("convert", game, "large.efg", "--force")
        build.nearnash("convert", matrix, "large.nfg", "--force")
        for shard in (0, 1):
            build.nearnash("run", *grid.split(), "--shard", f"{shard}/2", "-o", f"shard{shard}.h5")
        build.nearnash("merge", "shard0.h5", "shard1.h5", "-o", "grid.h5")
    spiel = f"import pyspiel; dice = pyspiel.load_game('liars_dice(dice_sides={dice})')"
    return [
        Task(SMALL_TASK, f"solve small.nfg {quietly}", f"nearnash.solve('small.nfg', {alone})"),
        Task(f"`solve {game}`", f"solve {game} {quietly}", f"nearnash.solve('{game}', {alone})"),
        Task(
            "`solve leduc --sequential`",
            f"solve leduc --sequential {quietly}",
            f"nearnash.solve('leduc', sequential=True, {alone})",
        ),
        Task(f"`verify {game}`", f"verify {game}", f"nearnash.verify('{game}')"),
        Task(
            "The same, `--exact`",
            f"verify {game} --exact",
            f"nearnash.verify('{game}', exact=True)",
        ),
        Task(
            "Write that game as .efg",
            f"convert {game} large.efg --force",
            f"nearnash.load('{game}').save('large.efg', force=True)",
        ),
        Task("Read and check that file", "check large.efg", "nearnash.load('large.efg')"),
        Task(f"The same for a {side}x{side} .nfg", "check large.nfg", "nearnash.load('large.nfg')"),
        Task(
            f"`run` {len(MIXED_SHAPES)} unlike games x 16 solvers x {iterations:,} iterations",
            f"run --game {' '.join(MIXED_SHAPES)} --iterations {iterations} "
            f"-o run.h5 --force {quietly}",
            f"nearnash.run(*{MIXED_SHAPES}, iterations={iterations}, "
            f"output='run.h5', force=True, {alone})",
        ),
        Task(
            "`merge` two shards of 64 x 16 x 128 checkpoints",
            "merge shard0.h5 shard1.h5 -o grid.h5 --force",
        ),
        Task(
            "`report` on that file; in Python, `open` too",
            "report grid.h5",
            "nearnash.open('grid.h5'); repr(nearnash.report('grid.h5'))",
            "import pandas, xarray",
        ),
        Task("`export` its checkpoints", "export grid.h5 -o table.csv --force"),
        Task(
            f"`build` an auction of {bids**4:,} terminals",
            call=f"models.build('auction 2 {bids} {bids}')",
            setup=f"from {__package__}.workers import models",
        ),
        Task("`load` OpenSpiel's `liars_dice`", call="nearnash.load(dice)", setup=spiel),
        Task(
            "`verify` a batched policy on it, after the first call",
            call="nearnash.verify(game, policy)",
            setup=f"{spiel}; game = nearnash.load(dice); policy = lambda _, masks: masks * 1.0; "
            "nearnash.verify(game, policy)",
        ),
    ]


def measure(bench: Bench, findings: Findings) -> None:
    old = bench.earlier.version if bench.earlier else "The baseline"
    findings.columns = ["Task", "Command", "Its memory", f"{old}'s command", "Python"]
    tasks = {task.name: task for task in _tasks(bench)}
    for name in bench.chosen(tasks):
        with findings.case(name):
            findings.add(name, *_shell(bench, tasks[name], findings), _python(bench, tasks[name]))


def _shell(bench: Bench, task: Task, findings: Findings) -> list[Cell]:
    if not task.command:
        return ["", "", ""]
    words = shlex.split(task.command)
    ours = bench.repeated(*words)
    cells: list[Cell] = [seconds(ours.wall), size(ours.peak_bytes), ""]
    with suppress(Failure):  # There may be no baseline, or it may lack the feature.
        cells[2] = seconds(bench.baseline.repeated(*words).wall)
        if task.name == SMALL_TASK:  # It has a target, so the sides take more turns.
            walls = [seconds(side.repeated(*words).wall) for side in (bench, bench.baseline) * 3]
            cells[0], cells[2] = now, before = best_of_turns(walls)
            what = f"{SMALL_TASK} from the shell, against {bench.baseline.version}"
            findings.target(what, ratio(before, now), least=3)
    return cells


def _python(bench: Bench, task: Task) -> Cell:
    if not task.call:
        return ""
    job = {"setup": f"import nearnash; {task.setup}", "code": task.call, "budget": CALL_BUDGET}
    return seconds(bench.worker("package.statement", **job).json())
