"""Time to a verified equilibrium, beside Gambit."""

from collections import Counter
from dataclasses import dataclass
from statistics import median_low

from .bench import Bench
from .learning import RANK_ONLY_LEDUC
from .tables import Figure, Findings, Target, seconds

LEAST_RATIO = 10
# Gambit gets this many times our time, within these CPU seconds.
PATIENCE, SHORTEST_CAP, LONGEST_CAP = 20, 2.0, 10.0


@dataclass(frozen=True)
class Race:
    ours: float
    command: float
    gambit: Figure
    method: str
    mixed: bool  # A matrix game in which Gambit found no pure equilibrium.

    def times(self) -> Figure:
        return Figure(self.gambit.value / self.ours, "x", self.gambit.at_least)


def _classes(bench: Bench) -> dict[str, list[str]]:
    def matrices(players: int, sizes: list[int]) -> list[str]:
        return [f"random_matrix:actions={'x'.join([str(n)] * players)}" for n in sizes]

    trees = [
        "depth=3,actions=2,signals=2",
        "players=3,depth=3,actions=2,signals=2",
        "depth=4,actions=2,signals=3",
    ]
    leducs = [RANK_ONLY_LEDUC.format(2), "leduc", "biased_leduc:seed=0"]
    return {
        "small trees": [f"random_tree:{shape}" for shape in bench.sized(trees, trees[:1])],
        "bimatrix games": matrices(2, bench.sized([10, 25, 50, 100, 200], [10])),
        "three-player matrices": matrices(3, bench.sized([3, 5, 10], [3])),
        "poker": ["kuhn", "kuhn:players=3", *bench.sized(leducs, [])],
    }


def measure(bench: Bench, findings: Findings) -> None:
    table = findings.table(
        "Time to an equilibrium",
        "Games",
        "Count",
        "nearnash",
        "Our whole command",
        "Gambit",
        "Its quickest methods",
        "Median ratio",
        "Least ratio",
        "Median of the matrices with no pure equilibrium",
    )

    def add(name: str, races: list[Race]) -> tuple[Figure, Figure, Figure]:
        ours = seconds(median_low(race.ours for race in races))
        gambit = _median([race.gambit for race in races])
        ratios = [race.times() for race in races]
        mixed = [race.times() for race in races if race.mixed]
        methods = Counter(race.method for race in races).most_common()
        table.add(
            name,
            len(races),
            ours,
            seconds(median_low(race.command for race in races)),
            gambit,
            ", ".join(f"{method} {count}" for method, count in methods),
            _median(ratios),
            min(ratios, key=lambda figure: figure.value),
            _median(mixed) if mixed else "",
        )
        return _median(ratios), ours, gambit

    seeds = range(15 if bench.full else bench.sized(5, 3))
    for name, families in _classes(bench).items():
        groups = {
            family: [f"{family},seed={s}" for s in seeds] if "random" in family else [family]
            for family in families
        }
        races = _race(bench, [game for games in groups.values() for game in games])
        for family, games in groups.items():
            add(f"`{family}`", [races[game] for game in games])
        medians = add(f"**All {name}**", list(races.values()))
        findings.targets.append(
            Target(f"`solve` against Gambit: {name}", *medians, least=LEAST_RATIO)
        )


def _median(figures: list[Figure]) -> Figure:
    """Only a lower bound if any figure up to it is one."""
    lower_half = sorted(figures, key=lambda figure: figure.value)[: (len(figures) + 1) // 2]
    middle = lower_half[-1]
    return Figure(middle.value, middle.unit, any(figure.at_least for figure in lower_half))


def _race(bench: Bench, games: list[str]) -> dict[str, Race]:
    files = [
        bench.game_file(game, f"solve-{k}.{'nfg' if 'matrix' in game else 'efg'}")
        for k, game in enumerate(games)
    ]
    # A missed target fails the command, and with it the section.
    commands = [
        bench.nearnash("solve", file, "--threads", 1, "--quiet", "--json") for file in files
    ]
    ours = bench.worker("package.solve", games=files).json()
    entries = [
        {
            "file": file,
            "targets": command.json()["targets"],
            "cap": min(max(PATIENCE * time, SHORTEST_CAP), LONGEST_CAP) * bench.sized(1, 0.1),
        }
        for file, command, time in zip(files, commands, ours, strict=True)
    ]
    theirs = bench.worker("gambit.measure", nearnash=str(bench.program), games=entries).json()
    return {
        game: Race(
            time,
            command.cpu,
            Figure(best["seconds"], "s", at_least=best["method"] is None),
            best["method"] or "none within the cap",
            "matrix" in game and best["outcomes"]["enumpure"] == "no answer",
        )
        for game, time, command, best in zip(games, ours, commands, theirs, strict=True)
    }
