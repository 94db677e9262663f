"""check, convert and verify on .efg and .nfg files."""

import csv
import json
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().parents[1] / "data" / "cases"
EXPECTED = list(csv.DictReader((CASES / "expected.csv").read_text().splitlines()))
ACCEPTED = [row["file"] for row in EXPECTED if row["verdict"] == "ok"]
TREE = 'EFG 2 R "" { "A" "B" }\n'
MOVE = 'p "" 1 1 "" { "l" "r" } 0\n'
MATRIX = 'NFG 1 R "" { "A" "B" } '


def ask(nearnash, *arguments):
    return json.loads(nearnash(*arguments, "--json").stdout)


def save(folder, text, name="game.efg"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_cases_get_their_verdicts(nearnash, row):
    path = CASES / row["file"]
    if row["verdict"] != "ok":
        message = nearnash("check", path, status=2).stderr
        assert row["message_must_name"] in message.lower()
        assert re.search(rf"{row['file']}:\d+: ", message)
        return
    facts = ask(nearnash, "check", path)
    spread = float(row["payoff_range"])
    assert facts["players"] == int(row["players"])
    assert facts["payoff_range"] == pytest.approx(spread, rel=1e-15, abs=0)
    gap = float(row["uniform_gap"])
    assert abs(ask(nearnash, "verify", path)["gap"] - gap) <= 1e-15 * spread
    assert ask(nearnash, "verify", path, "--exact")["gap"] == gap


@pytest.mark.parametrize("name", ACCEPTED)
def test_convert_keeps_the_game_and_its_numbers(nearnash, tmp_path, name):
    facts = ask(nearnash, "check", CASES / name)
    verdict = ask(nearnash, "verify", CASES / name, "--exact")
    for extension in (".efg", ".nfg") if facts["one_shot"] else (".efg",):
        first, second = (tmp_path / (stem + extension) for stem in "ab")
        nearnash("convert", CASES / name, first)
        nearnash("convert", first, second)
        assert first.read_bytes() == second.read_bytes()
        assert ask(nearnash, "verify", first, "--exact") == verdict
        assert ask(nearnash, "check", first) | {"format": facts["format"]} == facts


def test_a_name_that_tidies_to_chance_is_changed(nearnash, tmp_path):
    (tmp_path / "a.nfg").write_text('NFG 1 R "" { " Chance" } { 2 } 1 0')
    nearnash("convert", tmp_path / "a.nfg", tmp_path / "a.efg", "--gambit-labels")
    assert ask(nearnash, "check", tmp_path / "a.efg")["player_names"] == ["Chance (player)"]


@pytest.mark.parametrize("name", ["labels_unusual.nfg", "labels_repeated.efg", "shifted_1e9.efg"])
def test_gambit_reads_what_is_written(nearnash, tmp_path, name):
    gambit = pytest.importorskip("pygambit")
    path = tmp_path / "game.efg"
    warned = "--gambit-labels" in nearnash("convert", CASES / name, path).stderr
    assert warned == name.startswith("labels")
    nearnash("convert", CASES / name, path, "--force", "--gambit-labels")
    game = gambit.read_efg(str(path))
    profile = game.mixed_behavior_profile(rational=True)
    payoff = profile.payoff if hasattr(profile, "payoff") else profile.payoffs.__getitem__
    values = [str(Fraction(payoff(player))) for player in game.players]
    assert values == ask(nearnash, "verify", CASES / name, "--exact")["exact"]["values"]


@pytest.mark.parametrize("title", ["C:\\games\\", "a\\b", "a\\ ", '\\" { "x', "\\\\"])
def test_backslashes_stay_text(nearnash, tmp_path, title):
    gambit = pytest.importorskip("pygambit")
    source, copy = tmp_path / "a.csv", tmp_path / "b.nfg"
    source.write_text('"' + title.replace('"', '""') + '"\n3,1\n')
    nearnash("convert", source, copy)
    assert ask(nearnash, "check", copy)["title"] == title.strip()
    theirs = gambit.read_nfg(str(copy))
    assert len(theirs.players) == 2
    if '\\"' not in title and "\\\\" not in title:
        assert theirs.title.strip() == title.strip()


def test_nfg_is_written_first_player_fastest_whoever_moves_first(nearnash, tmp_path):
    row = 'p "" 1 1 "" { "u" "d" } 0 t "" %d { %d 0 } t "" %d { %d 0 }\n'
    text = TREE + 'p "" 2 1 "" { "l" "r" } 0\n' + row % (1, 11, 2, 21) + row % (3, 12, 4, 22)
    nearnash("convert", save(tmp_path, text), tmp_path / "game.nfg")
    assert (tmp_path / "game.nfg").read_text().endswith("11 0\n21 0\n12 0\n22 0\n")


def test_convert_leaves_nothing_behind_when_it_refuses(nearnash, tmp_path):
    assert "one-shot" in nearnash("convert", "kuhn", tmp_path / "k.nfg", status=2).stderr
    assert ".efg or .nfg" in nearnash("convert", "kuhn", tmp_path / "k.txt", status=2).stderr
    assert not list(tmp_path.iterdir())
    kept = save(tmp_path, "precious")
    assert "--force" in nearnash("convert", "kuhn", kept, status=2).stderr
    assert kept.read_text() == "precious"


@pytest.mark.parametrize("extension", [".efg", ".nfg", ".csv"])
@pytest.mark.parametrize(("scale", "shift"), [(9, 0), (-9, 0), (0, 10**9), (0, -(10**30))])
def test_scales_and_shifts_cost_no_accuracy(nearnash, tmp_path, extension, scale, shift):
    generator = random.Random(1)
    thousandths = [generator.randrange(1000) for _ in range(8)]
    cells = [f"{1000 * shift + value}e{scale - 3}" for value in thousandths]
    pairs = [f"{a}, {b}" for a, b in zip(cells[::2], cells[1::2], strict=True)]
    reply = 'p "" 2 1 "" { "l" "r" } 0 t "" %d { %s } t "" %d { %s }\n'
    text = {
        ".efg": TREE
        + MOVE
        + reply % (1, pairs[0], 2, pairs[1])
        + reply % (3, pairs[2], 4, pairs[3]),
        ".nfg": MATRIX + "{ 2 2 } " + " ".join(pairs[k] for k in (0, 2, 1, 3)),
        ".csv": '"{}","{}"\n"{}","{}"\n'.format(*pairs),
    }[extension]
    a, b = thousandths[::2], thousandths[1::2]
    unit = Fraction(10) ** (scale - 3)
    gains = [abs(a[0] + a[1] - a[2] - a[3]) * unit / 4, abs(b[0] - b[1] + b[2] - b[3]) * unit / 4]
    path = save(tmp_path, text, "game" + extension)
    spread = float((max(thousandths) - min(thousandths)) * unit)
    verdict = ask(nearnash, "verify", path)
    assert verdict["gains"] == pytest.approx(gains, rel=0, abs=1e-15 * spread)
    if abs(shift) <= 10**9:
        assert verdict["payoff_range"] == pytest.approx(spread, rel=1e-15, abs=0)
    assert ask(nearnash, "verify", path, "--exact")["exact"]["gains"] == list(map(str, gains))


def test_inner_outcomes_are_summed_before_rounding(nearnash, tmp_path):
    text = TREE + 'p "" 1 1 { "l" "r" } 1 { 1e30 0 } t "" 2 { -1e30 0 } t "" 3 { -%s.9 0 }'
    verdict = ask(nearnash, "verify", save(tmp_path, text % ("9" * 30)))
    assert verdict["values"] == [0.05, 0]


def test_infoset_numbers_may_be_anything(nearnash, tmp_path):
    moves = [f'p "" 1 {number} "" {{ "on" }} 0\n' for number in (0, 1, 10**18)]
    path = save(tmp_path, TREE + "".join(moves) + 't "" 0')
    nearnash("convert", path, tmp_path / "again.efg")
    assert (tmp_path / "again.efg").read_text().splitlines(keepends=True)[3:6] == moves


def test_outcome_body(nearnash, tmp_path):
    path = save(tmp_path, MATRIX + '{ 2 2 } { { "x" 1, 2 } { "" 1/3 4 } } 2 0 1 1', "game.nfg")
    nearnash("convert", path, tmp_path / "again.nfg")
    assert (tmp_path / "again.nfg").read_text().endswith("1/3 4\n0 0\n1 2\n1 2\n")


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " "),
        lambda text: text.replace(" ", "\u00a0").replace("-1", "\u22121"),
        lambda text: text.replace("Bidder", "Bi\u00e9der").encode("cp1252"),
    ],
)
def test_other_ways_of_saving_give_the_same_game(nearnash, tmp_path, resave):
    original = CASES / "inner_outcomes.efg"
    path = save(tmp_path, resave(original.read_text()), "GAME.EFG")
    facts = ask(nearnash, "check", path)
    assert facts["fingerprint"] == ask(nearnash, "check", original)["fingerprint"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: expected EFG or NFG"),
        (TREE.encode("utf-16"), "UTF-8"),
        ('EFG 2 R "" { }', "no players"),
        ('EFG 2 R "" {' + ' "a"' * 61 + " }", "60 players"),
        (TREE + 'p "" 3 1', ":2: expected a player from 1 to 2, found '3'"),
        (TREE + 'p "" 1 1 0', "infoset 1 of player 1 is used before it is described"),
        (TREE + 'p "" 1 1 "" { } 0', "has no actions"),
        (TREE + 'p "" 1 1 "" { "open', "quote that is still open"),
        (TREE + MOVE + 't "" 1\n', ":3: outcome 1 is used before"),
        (TREE + MOVE + 't "" 1 { 1 2 }\rt "" 1 { 1 3 }', ":4: outcome 1 differs"),
        (TREE + 't "" 0 { 1 2 }', "outcome 0"),
        (TREE + 't "" 1 { 1 2 3 }', "expected 2 payoffs, found 3"),
        (TREE + 't "" 1 { 1 1/0 }', "'1/0'"),
        (TREE + 't "" 1 { 1 1e101 }', "too large"),
        (TREE + 't "" 1 { 1 1e999999999 }', "exponent"),
        (TREE + 't "" 0\nt "" 0', ":3: expected the end of file after the last node"),
        (TREE + 'c "" 1 { "a" 2 "b" -1 } 0', "negative"),
        (TREE + 'c "" 1 { "a" .5 "b" .5 } 0 c "" 1 { "a" .4 "b" .6 }', "chance differs"),
        (MATRIX + "{ 2 } 1 2", "strategies of player 2"),
        (MATRIX + "{ 2 0 }", "no strategies"),
        (MATRIX + "{ 1 1 } 1 2 3", "expected 2 payoffs, found 3"),
        (MATRIX + "{ 1 1 } { { 1 2 } } 2", "outcome number from 0 to 1"),
        (MATRIX + "{ 7000 7000 } 1 2", "expected 98000000 payoffs, found 2"),
        (MATRIX + "{ 4294967296 4294967296 }", "too large"),
    ],
)
def test_refusals_name_the_cause(nearnash, tmp_path, text, message):
    assert message in nearnash("check", save(tmp_path, text), status=2).stderr


def test_a_sum_of_fractions_cannot_grow_without_bound(nearnash, tmp_path):
    chain = (f'p "" 1 {k} {{ "" }} {k} {{ 1/{10**17 + k} 0 }}\n' for k in range(1, 5000))
    path = save(tmp_path, TREE + "".join(chain) + 't "" 0')
    assert "digits" in nearnash("check", path, status=2).stderr


def test_games_past_the_limits_are_refused_unread(nearnash, tmp_path):
    path = tmp_path / "huge.efg"
    with path.open("wb") as file:
        file.truncate(2_000_000_001)
    assert "too large" in nearnash("check", path, status=2).stderr
    nearnash("check", "leduc:players=9", status=2)


def test_rescaled_chance_is_reported_once(nearnash):
    assert nearnash("check", CASES / "rounded_thirds.efg").stderr.count("rescaled") == 1


def test_a_game_can_come_through_a_pipe(nearnash):
    text = (CASES / "centipede_2000.efg").read_text()
    done = nearnash("check", "/dev/stdin", "--json", input=text)
    assert json.loads(done.stdout)["infosets"] == [1000, 1000]


def test_leduc_is_reduced_from_its_file(nearnash, tmp_path):
    nearnash("convert", "leduc", tmp_path / "leduc.efg")
    facts = ask(nearnash, "check", tmp_path / "leduc.efg", "--reduce")
    assert (facts["reduced_sequences"], facts["reduced_terminals"]) == ([337, 337], 1116)


def test_the_least_payoff_range(nearnash, tmp_path):
    path = tmp_path / "tiny.nfg"
    text = 'NFG 1 R "" {"a" "b"} {2 2} 0 0 X X X X 0 0'
    path.write_text(text.replace("X", "1e-330"))
    assert "at least 1e-290" in nearnash("check", path, status=2).stderr
    path.write_text(text.replace("X", "1e-289"))
    assert json.loads(nearnash("check", path, "--json").stdout)["payoff_range"] == 1e-289


def test_a_long_outcome_is_not_copied_without_limit(nearnash, tmp_path):
    path = tmp_path / "long.nfg"
    long = "0." + "123456789" * 2100
    path.write_text(f'NFG 1 R "" {{"a" "b"}} {{100 100}} {{ {{"" {long} 0}} }} ' + "1 " * 10_000)
    assert "too long to keep exactly" in nearnash("verify", path, "--exact", status=2).stderr
