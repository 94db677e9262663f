"""OpenSpiel's C++ CFR+ and MCCFR, and its own games as .efg files."""

import re
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from time import thread_time
from typing import Any

import pyspiel

from .timing import learn


def write_efg(game: str, output: str) -> None:
    loaded = pyspiel.load_game(game)
    players = " ".join(f'"{i + 1}"' for i in range(loaded.num_players()))
    with open(output, "w") as file:
        file.write(f'EFG 2 R "{game}" {{ {players} }}\n""\n\n')
        file.writelines(_nodes(loaded))


def _nodes(game: Any) -> Iterator[str]:
    infosets: list[dict[str, int]] = [{} for _ in range(game.num_players())]
    terminals = deals = 0
    pending = [game.new_initial_state()]
    while pending:
        state = pending.pop()
        if state.is_terminal():
            terminals += 1
            yield f't "" {terminals} "" {{ {" ".join(map(repr, state.returns()))} }}\n'
            continue
        if state.is_chance_node():
            deals += 1
            odds = [f'"{a}" {Fraction(p).limit_denominator()}' for a, p in state.chance_outcomes()]
            yield f'c "" {deals} "" {{ {" ".join(odds)} }} 0\n'
        else:
            known = infosets[state.current_player()]
            infoset = known.setdefault(state.information_state_string(), len(known) + 1)
            actions = " ".join(f'"{action}"' for action in state.legal_actions())
            yield f'p "" {state.current_player() + 1} {infoset} "" {{ {actions} }} 0\n'
        pending += map(state.child, reversed(state.legal_actions()))


def _with_decimals(efg: str) -> str:
    """OpenSpiel reads no fraction whose terms pass 32 bits."""
    return re.sub(r"\d+/\d+", lambda fraction: repr(float(Fraction(fraction[0]))), efg)


def measure(game: str, budget: float) -> dict[str, Any]:
    text = _with_decimals(Path(game).read_text()) if game.endswith(".efg") else None
    loaded = pyspiel.load_efg_game(text) if text else pyspiel.load_game(game)
    solver = pyspiel.CFRPlusSolver(loaded)

    def nashconv() -> float:
        return float(pyspiel.nash_conv(loaded, solver.average_policy(), True))

    learnt = learn(solver.evaluate_and_update_policy, nashconv, budget)
    infosets = len(solver.tabular_average_policy().policy_table())
    return {"infosets": infosets, **learnt}


def sample(game: str, solver: str, iterations: int, seeds: int) -> dict[str, Any]:
    loaded = pyspiel.load_game(game)
    seconds, nashconvs = 0.0, []
    for seed in range(seeds):
        sampler = getattr(pyspiel, solver)(loaded, seed=seed)
        began = thread_time()
        for _ in range(iterations):
            sampler.run_iteration()
        seconds += thread_time() - began
        nashconvs.append(pyspiel.nash_conv(loaded, sampler.average_policy(), True))
    return {"iteration": seconds / seeds / iterations, "nashconvs": nashconvs}
