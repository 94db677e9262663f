"""Every feature, on a small and a large input, through the command line and through Python."""

import shlex
import signal
from collections.abc import Callable
from statistics import median_low

from .bench import Bench
from .process import Failure, Finished, execute
from .tables import Cell, Figure, Findings, Target, ratio, seconds, size

# A quick command is repeated for about this many seconds, and a quick call for this many.
COMMAND_BUDGET, CALL_BUDGET = 0.1, 0.05
MIXED_SHAPES = [
    "kuhn",
    "kuhn:players=3",
    "leduc",
    "biased_leduc:seed=0",
    "sheriff:seed=0",
    "biased_shapley",
    "centipede:length=100",
    "random_tree",
    "random_tree:players=3",
    "random_matrix:actions=30x50",
    "random_matrix:actions=5x6x7",
]


def measure(bench: Bench, findings: Findings) -> None:
    features = Features(bench, findings)
    features.start_up()
    features.games()
    features.solving()
    features.grids()


def _typical(measured: Callable[[], Finished]) -> Finished:
    runs = [measured()]
    while sum(run.wall for run in runs) < COMMAND_BUDGET:
        runs.append(measured())
    middle = median_low(run.cpu for run in runs)
    return next(run for run in runs if run.cpu == middle)


class Features:
    def __init__(self, bench: Bench, findings: Findings) -> None:
        self.bench = bench
        self.targets = findings.targets
        self.table = findings.table(
            "Features",
            "Feature",
            "Input",
            "Command: wall",
            "CPU",
            "Memory",
            "Python: CPU",
            "Memory",
        )

    def add(
        self, feature: str, given: str, command: str = "", call: str = "", setup: str = ""
    ) -> tuple[Cell, Cell]:
        """Returns the CPU times of the command and of the call."""
        shell: list[Cell] = ["", "", ""]
        python: list[Cell] = ["", ""]
        try:
            if command:
                ran = _typical(lambda: self.bench.nearnash(*shlex.split(command)))
                shell = [seconds(ran.wall), seconds(ran.cpu), size(ran.peak_bytes)]
        except Failure as failure:
            shell[0] = str(failure)
        if call:
            python = self._call(f"import nearnash; {setup}", call, CALL_BUDGET)
        self.table.add(feature, given, *shell, *python)
        return shell[1], python[0]

    def _call(self, setup: str, timed: str, budget: float) -> list[Cell]:
        try:
            ran = self.bench.worker("package.statement", setup=setup, timed=timed, budget=budget)
        except Failure as failure:
            return [str(failure), ""]
        return [seconds(ran.json()), size(ran.peak_bytes)]

    def start_up(self) -> None:
        self.add("Start-up", "", "--version")
        self.table.rows[-1][-2:] = self._call("", "import nearnash", 0)

    def games(self) -> None:
        large = self.bench.sized("leduc:players=3", "leduc")
        for game, file in (("kuhn", "small.efg"), (large, "large.efg")):
            self.add("Build and check", f"`{game}`", f"check {game}", f"nearnash.load('{game}')")
            self.add(
                "Write an .efg",
                f"`{game}`",
                f"convert {game} {file} --force",
                f"nearnash.load('{game}').save('{file}', force=True)",
            )
            self._read(file)
            for option, exact in (("", False), (" --exact", True)):
                self.add(
                    f"`verify{option}`",
                    f"`{game}`",
                    f"verify {game}{option}",
                    f"nearnash.verify('{game}', exact={exact})",
                )
        for actions in (3, self.bench.sized(1000, 100)):
            self._read(
                self.bench.game_file(f"random_matrix:actions={actions}x{actions}", "game.nfg")
            )

    def _read(self, file: str) -> None:
        path = self.bench.folder / file
        given = f"{path.suffix} of {size(path.stat().st_size)}"
        self.add("Read and check", given, f"check {file}", f"nearnash.load('{file}')")

    def solving(self) -> None:
        larger = ["biased_leduc:seed=5", "goofspiel:seed=0", "random_tree:depth=6"]
        if self.bench.full:
            larger.append("leduc:players=3")
        for game in ["kuhn", *self.bench.sized(larger, [])]:
            self.add(
                "`solve`",
                f"`{game}`",
                f"solve {game} --threads 1 --quiet",
                f"assert nearnash.solve('{game}', threads=1, progress=False).reached",
            )
        _, call = self.add(
            "`solve`",
            "3x3 NumPy arrays, with no pure equilibrium",
            call="nearnash.solve([a, b])",
            setup="import numpy; a = numpy.eye(3); b = numpy.roll(a, 1, axis=1)",
        )
        self.targets.append(Target("A 3x3 game from NumPy arrays", call, most=1e-3))

    def grids(self) -> None:
        sized = self.bench.sized
        small, large = "`kuhn` x 16 solvers", "64 x 16 x 128 checkpoints"
        self._run(small, ["kuhn"], 1024, 8, output="small.h5")
        self._run(
            f"{len(MIXED_SHAPES)} mixed shapes x 16 solvers", MIXED_SHAPES, sized(2048, 16), 8
        )
        given, iterations = "8 `biased_leduc` x 16 solvers", sized(16384, 64)
        command, call = self._run(given, ["biased_leduc"], iterations, 8, seeds="0-7")
        self.targets.append(
            Target(
                "A grid through Python, against the command",
                ratio(call, command),
                call,
                command,
                most=1.05,
            )
        )
        self._resume(given, iterations)

        # The file of the paper's grid has this size at any horizon.
        games = f"--game {sized('sheriff', 'random_matrix')} --seeds 0-63"
        grid = f"run {games} --iterations 128 --checkpoints 128 --threads 1 --quiet"
        for shard in (0, 1):
            self.bench.nearnash(*grid.split(), "--shard", f"{shard}/2", "-o", f"large-{shard}.h5")
            self.bench.run(
                "--game",
                "kuhn",
                "--iterations",
                8,
                "--shard",
                f"{shard}/2",
                output=f"small-{shard}.h5",
            )
        self.add(
            "`merge`", f"2 shards of {small}", "merge small-0.h5 small-1.h5 -o merged.h5 --force"
        )
        self.add(
            "`merge`", f"2 shards of {large}", "merge large-0.h5 large-1.h5 -o large.h5 --force"
        )
        self.add("Resume a finished file", large, f"{grid} -o large.h5")
        self._analyse(small, "small.h5")
        self.targets.append(
            Target(
                f"Opening and reporting on {large} in Python",
                self._analyse(large, "large.h5"),
                most=1,
            )
        )

    def _run(
        self,
        given: str,
        games: list[str],
        iterations: int,
        checkpoints: int,
        output: str = "run.h5",
        **more: str,
    ) -> tuple[Cell, Cell]:
        options = {
            "iterations": iterations,
            "checkpoints": checkpoints,
            "threads": 1,
            "output": output,
            **more,
        }
        words = " ".join(f"--{name} {value}" for name, value in options.items())
        return self.add(
            "`run`",
            f"{given} x {iterations:,}",
            f"run --game {' '.join(games)} {words} --force --quiet",
            f"nearnash.run(*{games}, **{options}, force=True, progress=False)",
        )

    def _resume(self, given: str, iterations: int) -> None:
        """Stops the grid of the table's last row half way, and then lets it finish."""
        bench, whole = self.bench, self.table.rows[-1][2]
        if not isinstance(whole, Figure):
            return
        options = f"--seeds 0-7 --iterations {iterations} --checkpoints 8 --threads 1 --quiet"
        grid = f"run --game biased_leduc {options} -o resumed.h5".split()
        timeout = ["timeout", "--foreground", "--preserve-status", whole.value / 2]
        first = execute(
            [*timeout, bench.program, *grid], bench.folder, statuses=[0, 128 + signal.SIGTERM]
        )
        second = bench.nearnash(*grid)
        self.table.add(
            "`run`, stopped half way and resumed",
            f"{given} x {iterations:,}",
            seconds(first.wall + second.wall),
            seconds(first.cpu + second.cpu),
            size(max(first.peak_bytes, second.peak_bytes)),
        )

    def _analyse(self, given: str, file: str) -> Cell:
        """Returns Python's time to open the file and report on it."""
        imports = "import pandas, xarray"
        _, call = self.add(
            "`report`; in Python, `open` too",
            given,
            f"report {file}",
            f"nearnash.open('{file}'); repr(nearnash.report('{file}'))",
            imports,
        )
        self.add(
            "`report`, all tables",
            given,
            f"report {file} --table all",
            f"dict(nearnash.report('{file}'))",
            imports,
        )
        self.add("`export` the checkpoints", given, f"export {file} -o table.csv --force")
        return call
