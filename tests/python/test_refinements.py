"""Sequential equilibria, dominated play and locks, through the command and Python."""

import json
from pathlib import Path

import numpy as np
import pytest

import nearnash as nn

DATA = Path(__file__).resolve().parents[1] / "data"
LAWSUIT = DATA / "faults" / "unused_lawsuit.efg"
CONCEDES = "NE,1,0,1,0,1,0"
ROCK_PAPER_SCISSORS = ",rock,paper,scissors\nrock,0,-1,1\npaper,1,0,-1\nscissors,-1,1,0\n"


def test_the_command_gives_beliefs_and_the_trembles_behind_them(nearnash):
    found = json.loads(nearnash("solve", LAWSUIT, "--sequential", "--json").stdout)
    assert found["verified"] == found["equilibria"][0]["verified"] == "sequential"
    assert found["equilibria"][0]["profile"] == [[1, 0, 1, 0], [0, 1]]
    assert found["losses"] == [[0, 0], [0]]
    sues = np.array([c * 1e-20**k for c, k in found["trembles"][0][1::2]])
    assert found["beliefs"][1] == [pytest.approx(sues / sues.sum())]
    text = nearnash("solve", LAWSUIT, "--sequential").stdout
    assert "subgame-perfect and sequential." in text
    assert "minor, sue" in text


def test_every_answer_says_what_was_verified(nearnash, tmp_path):
    assert nn.solve(LAWSUIT).strategy[1].tolist() == [0, 1]
    assert nn.solve(LAWSUIT, start=CONCEDES).verified == "subgame_perfect"
    threat = DATA / "cases" / "off_path_threat.efg"
    assert nn.solve(threat, start="NE,1,0,1,0").verified == "nash"
    with pytest.warns(UserWarning, match="not reached"):
        assert nn.solve("leduc", time_limit=0).verified == "none"
    (tmp_path / "start.ne").write_text(CONCEDES)
    text = nearnash("solve", LAWSUIT, "--start", tmp_path / "start.ne").stdout
    assert "worse under every belief remains" in text


def test_a_nash_equilibrium_is_not_passed_off_as_sequential():
    with pytest.warns(UserWarning, match="No sequential equilibrium was found: the time limit"):
        late = nn.solve(LAWSUIT, start=CONCEDES, sequential=True, time_limit=0)
    assert (late.reached, late.verified, late.beliefs) == (False, "subgame_perfect", None)


@pytest.mark.parametrize("exact", [False, True])
def test_verify_reports_play_that_is_worse_under_every_belief(nearnash, tmp_path, exact):
    (play,) = nn.verify(LAWSUIT, CONCEDES, exact=exact).dominated
    assert (play["action"], play["better_action"], play["margin"]) == ("concede", "contest", 5)
    assert nn.verify(LAWSUIT, "NE,1,0,1,0,0,1", exact=exact).dominated == []
    (tmp_path / "p.ne").write_text(CONCEDES)
    text = nearnash("verify", LAWSUIT, "--profile", tmp_path / "p.ne", *["--exact"] * exact).stdout
    assert 'but "contest" pays at least 5 more' in text


@pytest.fixture
def throws(tmp_path):
    (tmp_path / "throws.csv").write_text(ROCK_PAPER_SCISSORS)
    return nn.load(tmp_path / "throws.csv")


def test_a_lock_is_exploited_and_its_cost_shown(throws):
    row = throws.players[0]
    found = nn.solve(throws, lock={row: {"rock": 0.5, "paper": "1/4"}})
    assert [list(mix) for mix in found.strategy] == [[0.5, 0.25, 0.25], [0, 1, 0]]
    assert (found.gap, found.values) == (0, [-0.25, 0.25])
    assert found.lock_costs == nn.verify(throws, found).gains == [1.25, 0]


def test_dominated_play_that_was_not_looked_for_is_none():
    assert nn.solve("kuhn").refinements[0].dominated == []
    assert nn.solve("leduc:ranks=4", target=0.1).refinements[0].dominated is None


def test_a_whole_profile_may_be_a_dict_like_a_lock(throws):
    mixes = [
        {"rock": 0.5, "paper": "1/4", "scissors": 0.25},
        {"paper": 1, "rock": 0, "scissors": 0},
    ]
    assert nn.verify(throws, dict(zip(throws.players, mixes, strict=True))).gains == [1.25, 0]


def test_a_lock_file_may_be_a_saved_table_with_blanks(nearnash, tmp_path):
    table = nn.solve(LAWSUIT).strategy.table()
    table["probability"] = [None, None, None, None, 1, None]
    table.to_csv(tmp_path / "lock.csv", index=False, sep=";")
    arguments = ["solve", LAWSUIT, "--lock", tmp_path / "lock.csv"]
    found = json.loads(nearnash(*arguments, "--sequential", "--json").stdout)
    assert found["equilibria"][0]["profile"][1] == [1, 0]
    assert found["beliefs"] == [[[1], [1]], [[]]]
    assert "cost of locks" in nearnash(*arguments).stdout
    assert nn.solve(LAWSUIT, lock=table).strategy[1].tolist() == [1, 0]
    assert nearnash(*arguments, "-o", tmp_path / "lock.csv", "--force", status=2).stderr


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ({"rock": 0.5}, "sum to 0.5"),
        ({"rock": 0.8, "paper": 0.8}, "sum to 1.6"),
        ({"rock": -1}, "negative"),
        ({"stone": 1}, "no action"),
        ({"rock": ""}, "nothing would be locked"),
    ],
)
def test_a_lock_that_is_in_doubt_is_refused(throws, actions, cause):
    with pytest.raises(nn.InputError, match=cause):
        nn.solve(throws, lock={throws.players[0]: actions})


def test_both_pooling_outcomes_of_beer_and_quiche_are_sequential():
    def breakfast(game):
        strong = game.chance({True: 0.9, False: 0.1}, seen_by=[0])
        beer = game.choose(0, [True, False])
        duel = game.choose(1, [True, False])
        return [(beer == strong) + 2 * (not duel), float(duel != strong)]

    found = nn.solve(nn.build(breakfast, players=2), sequential=True, equilibria=3)
    assert found.verified == "sequential"
    assert sorted(one.values[0] for one in found.equilibria) == pytest.approx([2.1, 2.9])
