"""One equilibrium and the logit branch beside Gambit, and all equilibria beside lrsnash."""

import random
from collections import Counter

from .bench import Bench
from .games import RANK_ONLY_LEDUC, game_file
from .process import TIMED_OUT, Failure, execute
from .solving import OUR_CAP, peer_time, solve
from .tables import Figure, Findings, lowest, median, ratio, seconds

# Seconds for one of Gambit's methods on one game, for its logit branch, and for lrsnash.
GAMBIT_CAP, LOGIT_CAP, LRSNASH_CAP = 0.7, 3, 10
RANDOM_GAMES = [
    "random_matrix:actions=10x10",
    "random_matrix:actions=50x50",
    "random_matrix:actions=100x100",
    "random_matrix:actions=3x3x3",
    "random_matrix:actions=10x10x10",
    "random_tree:depth=3,actions=2,signals=2",
    "random_tree:depth=4,actions=2,signals=3",
    "random_tree:players=3,depth=3,actions=2,signals=2",
]
POKER = ["kuhn", "kuhn:players=3", RANK_ONLY_LEDUC.format(2)]
LOGIT_GAMES = ["kuhn", "kuhn:players=3", "random_matrix:actions=10x10x10"]
LOGIT_GAMES += ["random_matrix:actions=50x50"]
LAMBDA = 100


def gambit(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Games", "nearnash", "Gambit", "Its quickest methods", "Ratio", "Least"]
    seeds = range(15 if bench.full else bench.sized(5, 2))
    gains = []
    for name in bench.chosen(bench.sized(RANDOM_GAMES + POKER, [RANDOM_GAMES[0], "kuhn"])):
        with findings.case(f"`{name}`"):
            games = [name] if name in POKER else [f"{name},seed={seed}" for seed in seeds]
            files = [game_file(bench, game) for game in games]
            ours = [one.time for one in solve(bench, files, OUR_CAP, budget=0.02)]
            job = {"nearnash": str(bench.program), "files": files, "cap": bench.cap(GAMBIT_CAP)}
            races = bench.worker("gambit.solve", **job).json()
            theirs = list(map(peer_time, races))
            ratios = list(map(ratio, theirs, ours))
            methods = Counter(race["method"] or "none" for race in races).most_common()
            listed = ", ".join(f"{method} {count}" for method, count in methods)
            gains.append(median(ratios))
            label = "Leduc without suits" if "(" in name else f"`{name}`"
            findings.add(label, median(ours), median(theirs), listed, gains[-1], lowest(ratios))
    if gains:
        findings.target("`solve` against Gambit, worst median", lowest(gains), least=10)


def kinds(bench: Bench, findings: Findings) -> None:
    findings.columns = ["Work", "nearnash", "Peer", "Its time", "Ratio"]
    gains = []

    def add(name: str, peer: str, ours: Figure, theirs: Figure) -> None:
        gains.append(ratio(theirs, ours))
        findings.add(name, ours, peer, theirs, gains[-1])

    for side in bench.sized((14, 16, 18), (8,)):
        for name in bench.chosen([f"All equilibria: {side}x{side}"]):
            with findings.case(name):
                add(name, "lrsnash", *_list_all(bench, side))
    for game in bench.chosen(bench.sized(LOGIT_GAMES, ["kuhn"])):
        with findings.case(name := f"The logit branch: `{game}`"):
            add(name, "Gambit", *_trace(bench, game))
    if gains:
        what = "`solve --all` against lrsnash and `qre` against Gambit, worst game"
        findings.target(what, lowest(gains), least=2)


def _list_all(bench: Bench, side: int) -> tuple[Figure, Figure]:
    draw = random.Random(side)
    a, b = ([[draw.randrange(100) for _ in range(side)] for _ in range(side)] for _ in "ab")
    rows = [" ".join(map(str, row)) for row in [(side, side), *a, *b]]
    (bench.folder / "all.lrs").write_text("\n".join(rows) + "\n")
    cells = " ".join(f"{a[i][j]} {b[i][j]}" for j in range(side) for i in range(side))
    (bench.folder / "all.nfg").write_text(
        f'NFG 1 R "" {{ "1" "2" }} {{ {side} {side} }}\n{cells}\n'
    )

    ours = bench.nearnash("solve", "all.nfg", "--all", "--threads", 1, "--quiet", "--json")
    cap = bench.cap(LRSNASH_CAP)
    theirs = execute(["lrsnash", "all.lrs"], bench.folder, cap, statuses=(0, TIMED_OUT))
    count = len(ours.json()["equilibria"])
    if theirs.status == 0 and f"equilibria found: {count}\n" not in theirs.output:
        raise Failure(f"lrsnash did not find {count} equilibria")
    return seconds(ours.cpu), seconds(theirs.cpu, over=theirs.status == TIMED_OUT)


def _trace(bench: Bench, game: str) -> tuple[Figure, Figure]:
    file = game_file(bench, game)
    ours, point = bench.worker("package.logit", game=file, lam=LAMBDA).json()
    job = {"file": file, "lam": LAMBDA, "cap": bench.cap(LOGIT_CAP)}
    outcome, theirs, their_point = bench.worker("gambit.logit", **job).json()
    if outcome == "crashed":
        raise Failure("Gambit crashed")
    if their_point and max(abs(p - q) for p, q in zip(point, their_point, strict=True)) > 1e-6:
        raise Failure("Gambit ended at another point")
    return seconds(ours), seconds(theirs, over=outcome == "capped")
