"""Against the real pygambit: it reads our files, and we read its games."""

from pathlib import Path

import numpy as np
import pytest

import nearnash as nn

gambit = pytest.importorskip("pygambit")


from_arrays = getattr(gambit, "StrategicGame", gambit.Game).from_arrays


def their_values(profile):
    payoff = profile.payoff if hasattr(profile, "payoff") else profile.payoffs.__getitem__
    return [float(payoff(player)) for player in profile.game.players]


@pytest.mark.parametrize(
    "name",
    [
        "kuhn",
        "random_tree:players=3,depth=3,actions=2,signals=1",
        "random_tree:depth=2,actions=2,signals=2",
    ],
)
@pytest.mark.parametrize("options", [{}, {"method": "pool", "target": 0.01}])
def test_it_reads_our_files_and_agrees_on_the_gap(nearnash, tmp_path, name, options):
    nearnash("convert", name, tmp_path / "game.efg")
    ours = nn.solve(name, **options)
    game = gambit.read_efg(str(tmp_path / "game.efg"))
    profile = ours.strategy.to_pygambit(game)
    assert float(profile.as_strategy().max_regret()) == pytest.approx(ours.gap, abs=1e-14)
    assert their_values(profile) == pytest.approx(ours.values)
    assert nn.verify(game, profile).gains == pytest.approx(ours.gains, abs=1e-14)
    uniform = game.mixed_behavior_profile(rational=True)
    assert nn.verify(game, uniform, exact=True).gap == uniform.as_strategy().max_regret()


@pytest.mark.parametrize("name", ["labels_unusual.nfg", "labels_repeated.efg", "idle_player.efg"])
def test_a_strategy_brings_its_own_copy_of_the_game(name):
    solution = nn.solve(Path(__file__).parents[1] / "data" / "cases" / name)
    assert their_values(solution.strategy.to_pygambit()) == pytest.approx(solution.values)
    with pytest.raises(nn.InputError, match="differs"):
        solution.strategy.to_pygambit(from_arrays(np.eye(2), np.eye(2)))


def test_its_tables_are_solved_and_its_equilibria_verified():
    payoffs = np.random.default_rng(3).integers(-9, 10, (2, 3, 4))
    game = from_arrays(*payoffs)
    strategy = nn.solve(game).strategy
    assert nn.verify(payoffs, strategy).gap < 1e-7
    assert strategy.to_pygambit().game == game
    assert strategy.to_pygambit().max_regret() < 1e-7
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
    assert their_values(nn.solve(game).strategy.to_pygambit()) == pytest.approx([5])
