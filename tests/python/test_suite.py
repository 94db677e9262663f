"""The standard suite's games, against published figures and OpenSpiel's own."""

import csv
from pathlib import Path

import pytest

import nearnash as nn

with (Path(__file__).parents[1] / "data/reference/suite.csv").open() as file:
    SUITE = list(csv.DictReader(file))


def cases(most_terminals):
    return [
        pytest.param(
            row,
            id=row["game"],
            marks=[pytest.mark.slow] if int(row["terminals"]) > most_terminals else [],
        )
        for row in SUITE
    ]


@pytest.mark.parametrize("row", cases(1_000_000))
def test_sizes_and_the_uniform_profile(row):
    game = nn.load(row["game"])
    assert game.infosets == [int(count) for count in row["infosets"].split(";")]
    assert game.terminals == int(row["terminals"])
    assert nn.verify(game).nashconv == pytest.approx(float(row["uniform_nashconv"]), rel=1e-12)


@pytest.mark.parametrize("row", cases(50_000))
def test_the_value(row):
    digits = len(row["first_player_value"].partition(".")[2])
    value = nn.solve(row["game"], target=1e-8).values[0]
    assert value == pytest.approx(float(row["first_player_value"]), abs=0.5 * 10**-digits + 2e-8)


BATTLESHIP = (
    "battleship(board_width={},board_height={},ship_sizes=[2],ship_values=[2],num_shots=3,"
    "allow_repeated_shots=False,loss_multiplier=1.0)"
)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("liars_dice:sides=3", "liars_dice(dice_sides=3)"),
        ("blind_goofspiel:cards=4", "goofspiel(num_cards=4,imp_info=True,points_order=descending)"),
        ("battleship:width=2,height=2", BATTLESHIP.format(2, 2)),
        ("battleship:width=4,height=1", BATTLESHIP.format(4, 1)),
    ],
)
def test_learning_goes_as_on_openspiels_game(ours, theirs, tmp_path):
    """Smooth PRM+ with a small step has no ties for rounding to break."""
    pyspiel = pytest.importorskip("pyspiel")
    games = [nn.load(ours), nn.load(pyspiel.load_game(theirs))]
    assert len({(*g.infosets, *g.sequences, g.terminals) for g in games}) == 1
    options = {"solvers": "sprm+_alt_eta1_w1", "iterations": 30, "checkpoints": 3}
    gains = nn.open(nn.run(games, output=tmp_path / "g.h5", **options))["player_gain"].values
    assert gains[0] == pytest.approx(gains[1], rel=1e-9)
