"""LiteEFG's own CFR+, on a game that it holds in memory."""

import re
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import count
from time import thread_time
from typing import Any

from .timing import learn

LABEL = re.compile(r'"(?:[^"\\]|\\.)*"')


def translate(efg: str, output: str, players: int) -> None:
    """Writes LiteEFG's game file from an .efg that has one node, in full, on each line.

    Its OpenSpiel importer makes the same file, but in the home folder and with far longer names.
    """
    with open(efg) as source, open(output, "w") as file:
        file.write(f"# Opt {{\n#     openspiel,\n#     players: {players},\n# }}\n")
        file.writelines(_lines(line for line in source if line[:2] in ("c ", "p ", "t ")))


def _lines(nodes: Iterator[str]) -> Iterator[str]:
    names = (f"n{number}" for number in count())
    pending = [next(names)]
    infosets = defaultdict(list)
    for line in nodes:
        name = pending.pop()
        if line[0] == "t":
            payoffs = line[line.rindex("{") + 1 : line.rindex("}")].split()
            listed = " ".join(f"{i}={_number(u)}" for i, u in enumerate(payoffs, 1))
            yield f"node {name} leaf payoffs {listed}\n"
            continue
        head, actions, _ = re.split("[{}]", LABEL.sub("_", line))
        children = [next(names) for _ in range(actions.count("_"))]
        pending += reversed(children)
        if line[0] == "c":
            odds = zip(children, actions.split()[1::2], strict=True)
            listed = " ".join(f"{child}={_number(p)}" for child, p in odds)
            yield f"node {name} chance actions {listed}\n"
        else:
            player, infoset = head.split()[2:4]
            infosets[f"pl{player}_{infoset}"].append(name)
            yield f"node {name} player {player} actions {' '.join(children)}\n"
    for infoset, members in infosets.items():
        yield f"infoset {infoset} nodes {' '.join(members)}\n"


def _number(text: str) -> str:
    return repr(float(Fraction(text))) if "/" in text else text


def measure(game: str, players: int, budget: float) -> dict[str, Any]:
    import LiteEFG
    from LiteEFG.baselines import CFRplus

    LiteEFG.set_threads(1)
    began = thread_time()
    environment = LiteEFG.FileEnv(game, traverse_type="Enumerate")
    graph = CFRplus.graph()
    environment.set_graph(graph)
    loading = thread_time() - began
    strategy = graph.current_strategy()

    # The baselines' own update_graph leaves out any third player.
    def iterate() -> None:
        for player in range(1, players + 1):
            environment.update(strategy, upd_player=player)
        environment.update_strategy(strategy)

    def nashconv() -> float:
        return float(sum(environment.exploitability(strategy, "default")))

    learnt = learn(iterate, nashconv, budget)
    infosets = sum(len(environment.get_value(i + 1, strategy)) for i in range(players))
    return {"loading": loading, "infosets": infosets, **learnt}
