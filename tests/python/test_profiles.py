"""verify on profile files."""

import csv
import json
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().parents[1] / "data" / "cases"
THREAT = CASES / "off_path_threat.efg"
NUMBERS = "player_number,infoset_number,action_number,probability\n"
LABELS = "Entrant,,out,1\nEntrant,,in,3\nIncumbent,,share,.5\nIncumbent,,fight,.5\n"
ROWS = [(1, 1, 1, 0.25), (1, 1, 2, 0.75), (2, 1, 2, "1/2"), (2, 1, 1, 0.5)]
OBJECTS = [dict(zip(NUMBERS.strip().split(","), row, strict=True)) for row in ROWS]
NESTED = {"note": {"probability": 7, "rows": [{"action_number": 9}]}}


@pytest.fixture
def verify(nearnash, tmp_path):
    def run(text, *options, game=THREAT, status=0):
        path = tmp_path / "profile.txt"
        path.write_bytes(text.encode())
        done = nearnash("verify", game, "--profile", path, *options, status=status)
        if status != 0:
            return done.stderr
        return json.loads(done.stdout) if "--json" in options else done.stdout

    return run


@pytest.mark.parametrize(
    "text",
    [
        "NE,1/4,3/4,0.5,.5",
        '[solver] "started\r\nNE, 1, 3, 7e-400, 7e-400,\r\ndone\r\n',
        '\ufeff"NE";0,25;0,75;50 %;50%;;\n',
        "NE\t0.25\t0.75\t0.5\t0.5\r",
        NUMBERS + "1,1,1,.25\n1.0,1,2,.75\n\n2,1,2,.5\n2,1,1,.5\n",
        "My guess\nPlayer,Infoset,Action,Probability\n" + LABELS,
        json.dumps(OBJECTS),
        json.dumps({"before": [[1]], "rows": [NESTED | row for row in OBJECTS], "after": [NESTED]}),
        json.dumps([row | {"count": 3, "frequency": 0.5} for row in OBJECTS]),
    ],
)
def test_forms_of_one_profile(verify, text):
    assert verify(text, "--json")["gains"] == [0.25, 0.75]
    exact = verify(text, "--json", "--exact")["exact"]
    assert (exact["values"], exact["gap"]) == (["3/4", "17/4"], "3/4")


def test_an_empty_threat_shows(verify):
    verdict = verify("NE,1,0,1,0", "--json")
    assert (verdict["gap"], verdict["subgame_gap"]) == (0, 2)
    assert [move["action"] for move in verdict["worst_subgame"]["path"]] == ["in"]
    assert 'after "in": player 2 (Incumbent) should play "share"' in verify("NE,1,0,1,0")


def test_of_several_profiles_the_worst_comes_first(verify):
    verdict = verify("NE,0,1,0,1\nNE,1,0,0,1\nNE,1,0,1,0\n", "--json")
    assert [one["gap"] for one in verdict["profiles"]] == [0, 3, 0]
    assert verdict["gap"] == 3


def test_zeros_are_allowed_only_where_the_player_rules_them_out(verify):
    game = CASES / "labels_repeated.efg"
    assert verify("NE,1,0,0,0,0,1,0,1,0", "--json", game=game)["values"] == [3, 0]
    assert "all zero" in verify("NE,1,0,1,0,0,1,0,1,0", game=game, status=2)
    assert "all zero at player 2" in verify("NE,1,0,0,0", status=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("nothing here", "found no profile"),
        ("\nNE,1,0,1", ":2: expected 4 probabilities"),
        ("NE,1,0,2,-1", "negative"),
        ("NE,1,0,nan,1", "'nan'"),
        ("NE,1,,0,1", "expected a finite number"),
        (NUMBERS + "1,1,1,1\n1,1,1,0\n", ":3: an earlier row"),
        (NUMBERS + "1,1,1,1\n", "no row has action 2 ('in')"),
        (NUMBERS + "1,9,1,1\n", "no infoset 9"),
        (NUMBERS + "1,1,3,1\n", "no action 3 at infoset 1"),
        ("player," + NUMBERS + "Incumbent,1,1,1,1\n", "which is another player"),
        ("infoset_order," + NUMBERS + "0,1,1,1,1\n", "player 1 has 1 infosets"),
        (NUMBERS + "1,1,1,0,5\n", "more cells than the header"),
        ("player,action,probability\nEntrant,leave,1\n", "no action 'leave'"),
        ("action," + NUMBERS + "in,1,1,1,1\n", "is 'out' in the game, but this row calls it 'in'"),
        ("action," + NUMBERS + "OUT,1,1,1,1\n", "no row has action 2"),
        ('{"rows": [{"probability": 1}]}', "row 1: a strategy table needs"),
        ('{\n"rows": [', "line 2"),
        ('{"other": {"rows": []}, "rows": 1}', "expected a list of rows"),
        (json.dumps([OBJECTS[0], 1]), "row 2: expected an object"),
        (json.dumps([OBJECTS[0], []]), "row 2: expected an object"),
        ('[{"Probability": [1]}]', "row 1: expected text or a number as Probability"),
        ('[{"probability": 1, "Probability": 0}]', "row 1: 'Probability' means the same as"),
        ('{"rows": [], "rows": []}', '"rows" is given twice'),
    ],
)
def test_refusals_name_the_cause(verify, text, message):
    assert message in verify(text, status=2)


def two_hands(path, numbers, labels):
    """Betting wins 1 with the first hand, and loses 1 with the second."""
    lines = ['EFG 2 R "" { "A" }', 'c "" 1 "" { "" 1/2 "" 1/2 } 0']
    for number, label, payoff in zip(numbers, labels, (1, -1), strict=True):
        lines += [f'p "" 1 {number} "{label}" {{ "bet" "fold" }} 0']
        lines += [f't "" {number} "" {{ {payoff} }}', 't "" 0']
    path.write_text("\n".join(lines))
    return path


@pytest.mark.parametrize("labels", [("", ""), ("high", "low")])
def test_a_renumbered_game_is_noticed(nearnash, verify, tmp_path, labels):
    answer = tmp_path / "answer.csv"
    nearnash("solve", two_hands(tmp_path / "old.efg", (2, 1), labels), "-o", answer)
    game = two_hands(tmp_path / "new.efg", (1, 2), labels)
    table = answer.read_text()
    assert "remove the column infoset_number" in verify(table, game=game, status=2)
    assert verify(table.replace("infoset_number", "x"), "--json", game=game)["gap"] == 0
    if labels[0]:
        assert "another infoset" in verify(table.replace("infoset_order", "x"), game=game, status=2)


def test_a_label_may_lose_its_leading_zero(verify, tmp_path):
    game = two_hands(tmp_path / "game.efg", (1, 2), ("01", "1"))
    table = "infoset," + NUMBERS + "1,1,1,1,1\n1,1,1,2,0\n1,1,2,1,0\n1,1,2,2,1\n"
    assert verify(table, "--json", game=game)["gap"] == 0


def test_repeated_labels_identify_nothing(verify):
    text = "player,infoset,action,probability\nFirm,same,go,1\n"
    assert "more than one" in verify(text, game=CASES / "labels_repeated.efg", status=2)


@pytest.mark.parametrize("extension", [".ne", ".csv", ".json"])
@pytest.mark.parametrize("name", ["labels_unusual.nfg", "labels_repeated.efg", "irrational_3p.nfg"])
def test_a_written_profile_scores_as_it_did(nearnash, tmp_path, name, extension):
    path = tmp_path / ("profile" + extension)
    solved = json.loads(nearnash("solve", CASES / name, "-o", path, "--json").stdout)
    verified = json.loads(nearnash("verify", CASES / name, "--profile", path, "--json").stdout)
    assert (verified["gap"], verified["values"]) == (solved["gap"], solved["values"])


def test_the_table_keeps_labels_as_text_and_gives_reach(nearnash, tmp_path):
    path = tmp_path / "profile.csv"
    nearnash("solve", CASES / "labels_unusual.nfg", "-o", path)
    assert "'=1+1" in path.read_text(encoding="utf-8")
    nearnash("solve", "kuhn", "-o", path, "--force")
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert float(rows[0]["reach"]) == pytest.approx(1 / 3)


def test_a_mixture_of_whole_strategies_is_not_taken_for_behaviour(nearnash, tmp_path):
    """Two infosets of two actions make four strategies too."""
    choice = 'p "" 1 %d "" { "a" "b" } 0 t "" %d { 1 } t "" 0 '
    game, profile = tmp_path / "g.efg", tmp_path / "p.ne"
    game.write_text(
        'EFG 2 R "" { "A" } c "" 1 "" { "h" 1/2 "t" 1/2 } 0 ' + choice % (1, 1) + choice % (2, 2)
    )
    profile.write_text("NE,1/2,0,1/2,0")
    assert "whole strategies" in nearnash("verify", game, "--profile", profile, status=2).stderr
    profile.write_text("NE,1/2,1/2,1,0")
    nearnash("verify", game, "--profile", profile)
