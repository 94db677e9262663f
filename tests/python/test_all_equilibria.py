"""`solve --all`, `--equilibria` and `--symmetric`, against lrsnash and known answers."""

import itertools
import json
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import nearnash as nn

FAULTS = Path(__file__).parents[1] / "data/faults"


def listed(solution):
    found = [tuple(map(tuple, one.fractions)) for one in solution.equilibria]
    assert len(set(found)) == len(found)
    return set(found)


def lrsnash(a, b, folder):
    """It prints some of the second player's strategies, then the first's that pairs with them."""
    rows = [" ".join(map(str, row)) for row in [a.shape, *a, *b]]
    (folder / "game").write_text("\n".join(rows) + "\n")
    done = subprocess.run(["lrsnash", folder / "game"], capture_output=True, text=True, check=True)
    found, waiting = set(), []
    for words in map(str.split, done.stdout.splitlines()):
        if words[:1] == ["2"]:
            waiting.append(tuple(map(Fraction, words[1:-1])))
        elif words[:1] == ["1"]:
            found |= {(tuple(map(Fraction, words[1:-1])), second) for second in waiting}
            waiting = []
    return found


@pytest.mark.skipif(not shutil.which("lrsnash"), reason="needs lrslib")
@pytest.mark.parametrize("games", [120, pytest.param(1000, marks=pytest.mark.slow)])
def test_the_list_is_that_of_lrsnash(games, tmp_path):
    for seed in range(games):
        random = np.random.default_rng(seed)
        spread = random.integers(2, 5) if seed % 2 else 1000
        a, b = random.integers(-1, spread - 1, (2, *random.integers(2, 9, 2)))
        solution = nn.solve([a, b], all=True)
        assert solution.complete
        assert listed(solution) == lrsnash(a, b, tmp_path), seed


def test_a_segment_and_points(nearnash, tmp_path):
    game, output = FAULTS / "segment_and_point.csv", tmp_path / "all.ne"
    found = json.loads(nearnash("solve", game, "--all", "--json", "-o", output).stdout)
    assert found["complete"]
    assert len(found["equilibria"]) == 7
    assert sorted(map(len, found["components"])) == [1, 1, 1, 2, 2]
    exact = json.loads(nearnash("verify", game, "--profile", output, "--exact", "--json").stdout)
    assert [one["exact"]["gap"] for one in exact["profiles"]] == ["0"] * 7
    assert "complete" in nearnash("solve", game, "--all").stdout


@pytest.mark.parametrize("n", [1, 2, 5, 7])
def test_a_coordination_game_has_one_for_each_set_of_actions(n):
    solution = nn.solve([np.eye(n), np.eye(n)], all=True)
    assert len(solution.equilibria) == len(solution.components) == 2**n - 1


def test_threads_leave_the_list_alone():
    a, b = np.random.default_rng(1).integers(0, 4, (2, 9, 9))
    one, two = (nn.solve([a, b], all=True, threads=threads) for threads in (1, 2))
    assert [e.fractions for e in one.equilibria] == [e.fractions for e in two.equilibria]


def test_a_tree_lists_threats_and_places_the_perfect_equilibrium(tmp_path):
    (tmp_path / "entry.efg").write_text(
        'EFG 2 R "" { "Entrant" "Incumbent" }\np "" 1 1 "" { "out" "in" } 0\nt "" 1 "" { 0 2 }\n'
        'p "" 2 1 "" { "fight" "share" } 0\nt "" 2 "" { -1 -1 }\nt "" 3 "" { 1 1 }\n'
    )
    solution = nn.solve(tmp_path / "entry.efg", all=True)
    half = Fraction(1, 2)
    assert listed(solution) == {((1, 0), (1, 0)), ((1, 0), (half, half)), ((0, 1), (0, 1))}
    assert solution.subgame_perfect.values == [1, 1]
    (only,) = solution.components[solution.subgame_perfect_component]
    assert solution.equilibria[only].values == [1, 1]


def test_kuhn_poker_has_one_component_between_the_known_bluffing_rates():
    solution = nn.solve("kuhn", all=True)
    assert len(solution.components) == 1
    assert [e.values[0] for e in solution.equilibria] == pytest.approx([-1 / 18] * 24)
    bluffs = [e.fractions[0][1] for e in solution.equilibria]
    assert (min(bluffs), max(bluffs)) == (0, Fraction(1, 3))


@pytest.mark.parametrize("seed", range(5))
def test_more_players_get_every_pure_equilibrium(seed):
    payoffs = np.random.default_rng(seed).integers(0, 3, (3, 3, 2, 3))
    pure = {
        tuple(tuple(np.eye(count, dtype=int)[a]) for a, count in zip(cell, (3, 2, 3), strict=True))
        for cell in itertools.product(range(3), range(2), range(3))
        if all((payoffs[i] == payoffs[i].max(i, keepdims=True))[cell] for i in range(3))
    }
    solution = nn.solve(list(payoffs), all=True, equilibria=5)
    assert not solution.complete
    assert {tuple(map(tuple, e.fractions)) for e in solution.equilibria if e.fractions} == pure


def test_a_run_that_is_cut_short_keeps_what_it_found(nearnash):
    game = "random_matrix:actions=40x40"
    done = nearnash("solve", game, "--all", "--json", "--time-limit", 0.3, status=3)
    found = json.loads(done.stdout)
    assert (found["complete"], found["stop"]) == (False, "time_limit")
    assert found["equilibria"]
    assert "not complete" in done.stderr


def test_a_large_tree_is_refused_at_once(nearnash):
    assert "too large to list" in nearnash("solve", "leduc", "--all", status=2).stderr


def test_a_few_equilibria_come_from_different_components():
    game = FAULTS / "segment_and_point.csv"
    whole = nn.solve(game, all=True)
    places = {
        str(whole.equilibria[k].values): c for c, own in enumerate(whole.components) for k in own
    }
    assert len({places[str(e.values)] for e in nn.solve(game, equilibria=5).equilibria}) == 5
    for seed in range(30):
        game = f"random_matrix:actions=6x6,seed={seed}"
        several = nn.solve(game, equilibria=100).equilibria
        assert len(several) == len(nn.solve(game, all=True).equilibria)


def test_the_symmetric_answer_of_a_crossing(nearnash):
    done = nearnash("solve", FAULTS / "twin_crossing.csv", "--symmetric", "--json")
    profile = json.loads(done.stdout)["equilibria"][0]["profile"]
    assert profile[0] == profile[1] == pytest.approx([1 / 3, 2 / 3])


@pytest.mark.parametrize("seed", range(40))
def test_players_that_can_swap_play_alike(seed):
    random = np.random.default_rng(seed)
    players, actions = random.integers(2, 5), random.integers(2, 6)
    twins = random.integers(2, players + 1)
    drawn = random.integers(0, 3 if seed % 2 else 1000, (players, *[actions] * players))
    payoffs = np.zeros_like(drawn)
    for order in itertools.permutations(range(twins)):
        axes = [*order, *range(twins, players)]
        payoffs += drawn[axes].transpose(0, *(1 + axis for axis in axes))
    solution = nn.solve(list(payoffs), symmetric=True)
    assert solution.reached
    assert len(set(solution.stakes[:twins])) == 1
    assert nn.verify(list(payoffs), solution.strategy).gap <= 1e-9 * np.ptp(payoffs)
    strategies = np.array(list(solution.strategy))
    assert (strategies[:twins] == strategies[0]).all()


def test_the_payoff_that_breaks_the_symmetry_is_named(nearnash, tmp_path):
    (tmp_path / "g.csv").write_text(',yield,press\nyield,"3,3","1,5"\npress,"6,1","0,0"\n')
    message = nearnash("solve", tmp_path / "g.csv", "--symmetric", status=2).stderr
    assert "gets 5 at (yield, press)" in message
    assert "gets 6 at (press, yield)" in message


def test_a_symmetry_of_only_some_players_is_named(nearnash, tmp_path):
    cells = "1 1 1  0 0 0  0 0 0  0 0 0  0 0 0  0 0 0  0 0 0  1 1"
    for last, twins in [(1, [0, 0, 0]), (2, [0, 0, 2])]:
        game = tmp_path / "g.nfg"
        game.write_text(f'NFG 1 R "" {{ "Ann" "Bob" "Cy" }} {{ 2 2 2 }}\n{cells} {last}\n')
        assert json.loads(nearnash("solve", game, "--symmetric", "--json").stdout)["twins"] == twins
        text = nearnash("solve", game, "--symmetric").stdout
        assert ("share a strategy: Ann, Bob." in text) == (last == 2)


def test_the_pool_cannot_give_the_perfect_equilibrium_beside_a_list(nearnash):
    refusal = nearnash("solve", "kuhn", "--all", "--method", "pool", status=2).stderr
    assert "subgame-perfect" in refusal
