"""Against the real pygambit: it reads our files, and we read its games."""

from fractions import Fraction

import numpy as np
import pytest

import nearnash as nn

gambit = pytest.importorskip("pygambit")


def their_profile(game, ne_line, number):
    profile = game.mixed_behavior_profile(rational=number is Fraction)
    numbers = map(number, ne_line.strip().split(",")[1:])
    for player in game.players:
        for infoset in player.infosets:
            for action in infoset.actions:
                profile[action] = next(numbers)
    assert next(numbers, None) is None
    return profile.normalize()


@pytest.mark.parametrize(
    ("name", "number"),
    [
        ("kuhn", float),
        ("random_tree:players=3,depth=3,actions=2,signals=1", float),
        ("random_tree:depth=2,actions=2,signals=2", Fraction),
    ],
)
@pytest.mark.parametrize("options", ["", "--method pool --target 0.01"])
def test_it_reads_our_files_and_agrees_on_the_gap(nearnash, tmp_path, name, number, options):
    nearnash("convert", name, tmp_path / "game.efg")
    nearnash("solve", name, *options.split(), "-o", tmp_path / "profile.ne")
    game = gambit.read_efg(str(tmp_path / "game.efg"))
    profile = their_profile(game, (tmp_path / "profile.ne").read_text(), number)
    ours = nn.verify(name, tmp_path / "profile.ne")
    assert float(profile.as_strategy().max_regret()) == pytest.approx(ours.gap, abs=1e-14)
    assert [float(profile.payoff(p)) for p in game.players] == pytest.approx(ours.values)
    if number is Fraction:
        assert nn.verify(game, profile, exact=True).gap == profile.as_strategy().max_regret()


def test_its_tables_are_solved_and_its_equilibria_verified():
    payoffs = np.random.default_rng(3).integers(-9, 10, (2, 3, 4))
    game = gambit.Game.from_arrays(*payoffs)
    assert nn.verify(payoffs, nn.solve(game)).gap < 1e-7
    equilibria = gambit.nash.enummixed_solve(game, rational=True).equilibria
    assert {nn.verify(game, profile, exact=True).gap for profile in equilibria} == {0}


def test_its_profiles_are_read_in_tree_order_whatever_the_numbers(tmp_path):
    (tmp_path / "game.efg").write_text(
        'EFG 2 R "" { "A" } ""\n'
        'c "" 1 "" { "h" 1/3 "t" 2/3 } 0\n'
        'p "" 1 2 "" { "a" "b" } 0\nt "" 1 "x" { 3 }\nt "" 0\n'
        'p "" 1 1 "" { "a" "b" } 0\nt "" 0\nt "" 2 "y" { 6 }\n'
    )
    game = gambit.read_efg(str(tmp_path / "game.efg"))
    (best,) = gambit.nash.enumpure_solve(game).equilibria
    assert nn.verify(game, best, exact=True).values == [5]
