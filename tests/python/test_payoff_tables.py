"""CSV payoff tables: what each is read as, and which are refused."""

import json
import random
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

import nearnash as nn

CASES = Path(__file__).resolve().parents[1] / "data" / "cases"
FAULTS = CASES.parent / "faults"

# Payoffs as an .nfg file lists them: the first player's action changes fastest.
PAIRS = "3 1|0 2|-1 4|2.5 0"
ZERO_SUM = "3 -3|0 0|-1 1|2.5 -2.5"
NUMBERED = "1,1,3,1\n1,2,-1,4\n2,1,0,2\n"


@pytest.fixture
def read(nearnash, tmp_path):
    def run(text, *options, status=0):
        table, matrix = tmp_path / "game.csv", tmp_path / "game.nfg"
        table.write_bytes(text if isinstance(text, bytes) else text.encode())
        done = nearnash("convert", table, matrix, "--force", *options, status=status)
        if status != 0:
            return done.stderr
        assert "read as csv" in done.stderr
        return "|".join(matrix.read_text(errors="replace").split("\n\n")[1].splitlines())

    return run


@pytest.mark.parametrize("stem", ["grid_pairs", "grid_semicolons", "grid_zero_sum", "long_3p"])
def test_a_table_equals_its_twin(nearnash, stem):
    table, twin = (
        json.loads(nearnash("check", CASES / (stem + extension), "--json").stdout)
        for extension in (".csv", ".nfg")
    )
    assert table["fingerprint"] == twin["fingerprint"]


@pytest.mark.parametrize(
    ("text", "payoffs"),
    [
        ('"3,1","-1,4"\n"0,2","2.5,0"', PAIRS),
        ('"(3, 1)", "(\u22121, 4)"\r"(0, 2)" , "(2.5, 0)"\r', PAIRS),
        ("3,1\t-1,4\n0,2\t2.5,0\n", PAIRS),
        (",L,R\nU,3;1,-1;4\nD,0;2,2.5;0\n", PAIRS),
        ('L,R\n"3,1","-1,4"\n"0,2","2.5,0"\n', PAIRS),
        ('1,"3,1","-1,4"\n2,"0,2","2.5,0"\n', PAIRS),
        ('Price,10%,20%\n5,"3,1","-1,4"\n1,"0,2","2.5,0"\n', PAIRS),
        (";L;R\nU;3, 1;-1, 4\nD;0, 2;2.5, 0\n", PAIRS),
        ('Gains, 2024\n\n;L;R\nU;"3;1";"-1;4"\nD;"0;2";"2,5;0"\n', PAIRS),
        ('Title,,,,\n,,,,\n,,L,R,\n,U,"3,1","-1,4",\n,,,,\n,D,"0,2","2.5,0",\n', PAIRS),
        (',12" tray,"a ""b""\nc"\nU,"3,1","-1,4"\nD,"0,2","2.5,0"\n', PAIRS),
        (',,Bob,\n,,L,R\nAnn,U,"3,1","-1,4"\n,D,"0,2","2.5,0"\n', PAIRS),
        (",,,,Bob\n,,,1,2\n,,1,3,-1\n,Ann\n,,2,0,2.5\n", ZERO_SUM),
        ('"L","R"\n"U",3,-1\n"D",0,2.5\n', ZERO_SUM),
        ('"V1","V2"\n"1",3,-1\n"2",0,2.5\n', ZERO_SUM),
        ("a1,a2,u1,u2\n1,U,L,3,1\n2,U,R,-1,4\n3,D,L,0,2\n4,D,R,2.5,0\n", PAIRS),
        ("3,-1\n0,2.5\n", ZERO_SUM),
        ("3;-1\n0;2,5\n", ZERO_SUM),
        ("3,-1\n\n0,2.5\n", ZERO_SUM),
        ("A,3\nB,0\n\nC,5\nD,1\n", "3 -3|0 0|5 -5|1 -1"),
        ("Gains, 2024\n\n3,0;-1,0\n0;2,5\n", ZERO_SUM),
        ("sep=;\r\n3;-1\r\n0;2.5E+00\r\n", ZERO_SUM),
        ("U,3,-1\nD,0,5/2\n", ZERO_SUM),
        (",0,1\n0,3,-1\n1,0,2.5\n", ZERO_SUM),
        (",$9,$5\n$9,3,-1\n$5,0,2.5\n", ZERO_SUM),
        (";\u00e9;b\nU;3;-1\nD;0;2,5\n".encode("cp1252"), ZERO_SUM),
        ("1.234,5;2\n", "1234.5 -1234.5|2 -2"),
        ("1,2\n3,4\n", "1 -1|3 -3|2 -2|4 -4"),
        ("U,L,3,1\nD,R,2.5,0\nU,R,-1,4\nD,L,0,2\n", PAIRS),
        ("A;B;a;b\nU;L;3;1,0\nD;R;2,5;0\nU;R;-1;4,0\nD;L;0;2,0\n", PAIRS),
        ("\u00e9\tL\t3\t1\nD\tR\t2,5\t0\ne\u0301\tR\t-1\t4\nD\tL\t0\t2\n", PAIRS),
        (NUMBERED + "2,2,2.5,0\n", PAIRS),
        ("A,B,a,b\n" + NUMBERED + "2,2,2.5,0\n", PAIRS),
        (",a1,a2,u1,u2\n0,U,L,3,1\n1,U,R,-1,4\n2,D,L,0,2\n3,D,R,2.5,0\n", PAIRS),
        ("Left,Middle,Right\n1,5,3\n4,2,0\n", "1 -1|4 -4|5 -5|2 -2|3 -3|0 0"),
        ("r1,2,3\nr2,1,0\nr3,5,4\n", "2 -2|1 -1|5 -5|3 -3|0 0|4 -4"),
        (",a1,a2,u1,u2\n0,1,1,3,1\n1,1,2,-1,4\n2,2,1,0,2\n3,2,2,2.5,0\n", PAIRS),
        ("L,R\n[3,1],[-1,4]\n(0, 2),(2.5, 0)\n", PAIRS),
        ("Dues, L, R\nU, 3 1, -1 4\nD, 0 2, 2.5 0\n", PAIRS),
        (";L;R\nU;3 1;-1 4\nD;0 2;2,5 0\n", PAIRS),
        ("(3;1);(-1;4)\n(0;2);(2,5;0)\n", PAIRS),
        ("2 2\n\n3 -1\n0 2.5\n\n1 4\n2 0\n", PAIRS),
        ("2\t2\r\n\r\n  3\t-1\r\n0 5/2\r\n1 4 2 0", PAIRS),
        ("3 -1\n0   2.5\n", ZERO_SUM),
        (",2,1\n2,3,-1\n1,0,2.5\n", ZERO_SUM),
        ("1\u202f234,5;2\n", "1234.5 -1234.5|2 -2"),
        ("Game,L,R\nU,3;1,1;4\nD,0;2,2;0\n", "3 1|0 2|1 4|2 0"),
        ("A,B,x,y\n1,1,2,0\n1,2,1,1\n2,1,0,2\n2,2,1,0\n", "2 0|0 2|1 1|1 0"),
        ("1.125;2.5\n", "1.125 -1.125|2.5 -2.5"),
        ("0.125;7\n", "0.125 -0.125|7 -7"),
        (",A,B,C\nU,1,5,3\nD,1,2,0\n", "1 -1|1 -1|5 -5|2 -2|3 -3|0 0"),
    ],
)
def test_ordinary_forms(read, text, payoffs):
    assert read(text) == payoffs


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ('"1,000","2,500"\n', {"pairs": "1 0|2 500", "thousands": "1000 -1000|2500 -2500"}),
        ('"1,000",7\n', {"thousands": "1000 -1000|7 -7"}),
        ("3\t-1\n0\t2,5\n", {"decimal-comma": ZERO_SUM}),
        ('U,L,"1,500",2\n', {"thousands": "1500 2", "decimal-comma": "1.5 2"}),
        ("1.000;2,5\n", {"decimal-comma": "1000 -1000|2.5 -2.5"}),
        ("3;1,2;0\n", {"comma": "3 1|2 0", "semicolon": "3 -3|1.2 -1.2|0 0"}),
        ("1,2\n3,-1\n0,2.5\n", {"header": ZERO_SUM, "no-header": "1 -1|3 -3|0 0|2 -2|"}),
        ("1,3,-1\n2,0,2.5\n", {"labels": ZERO_SUM, "no-labels": "1 -1|2 -2|3 -3|"}),
        ("Price,10,20\nU,3,-1\nD,0,2.5\n", {"header": ZERO_SUM, "no-header": "10 -10|3 -3|"}),
        ("0,1,2\n1,3,-1\n2,0,2.5\n", {"header+labels": ZERO_SUM}),
        ("Price,Low,High\n10,3,-1\n15,0,2.5\n", {"labels": ZERO_SUM, "no-labels": "10 -10|"}),
        ("Stake,1,2,5\nlow,1,-2,3\nhigh,-3,4,0\n", {"header": "1 -1|-3 3|", "no-header": "1 -1|"}),
        ("Row/Col,2,3\nlow,3,-1\nhigh,0,2.5\n", {"header": ZERO_SUM, "no-header": "2 -2|"}),
        (
            ",A,B,x,y\n0,1,1,3,1\n1,1,2,-1,4\n2,2,1,0,2\n3,2,2,2.5,0\n",
            {"long": PAIRS, "grid": "1 -1|1 -1|2 -2|2 -2|"},
        ),
        (
            "A,B,x,y,z\n1,1,9,3,1\n1,2,7,-1,4\n2,1,8,0,2\n2,2,6,2.5,0\n",
            {"grid": "1 -1|1 -1|2 -2|2 -2|"},
        ),
        ("0,0,1,0\n0,1,0,1\n1,0,0,0\n1,1,1,1\n", {"long": "1 0|0 0|0 1|1 1", "grid": "0 0|0 0|"}),
        (
            ";C;D\nC;3,3;0,5\nD;5,0;1,1\n",
            {"pairs": "3 3|5 0|0 5|1 1", "decimal-comma": "3.3 -3.3|"},
        ),
        ("3 0\n5 1\n\n3 5\n0 1\n", {"zero-sum": "3 -3|5 -5|3 -3|0 0|"}),
        (",C,D\nC,3,0\nD,5,1\n,,\nC,3,5\nD,0,1\n", {"zero-sum": "3 -3|5 -5|3 -3|0 0|"}),
        ("1 500;2 250\n", {"pairs": "1 500|2 250", "zero-sum": "1500 -1500|2250 -2250"}),
        ("2 2\n3 -1\n0 2.5\n1 4\n2 0\n", {"matrices": PAIRS, "grid": "2 -2|3 -3|0 0|"}),
        ("1.000;-500\n", {"decimal-comma": "1000 -1000|-500 500", "thousands": "1 -1|-500 500"}),
        ('"2,05","1,5"\n', {"decimal-comma": "2.05 -2.05|1.5 -1.5", "pairs": "2 5|1 5"}),
        ('"-0,5","1,5"\n', {"decimal-comma": "-0.5 0.5|1.5 -1.5", "pairs": "0 5|1 5"}),
        ('"(3,000)","2,500"\n', {"pairs": "3 0|2 500"}),
        ("row,col,payoff\n1,1,3\n1,2,-1\n2,1,0\n2,2,4\n", {"grid": "1 -1|1 -1|2 -2|2 -2|"}),
        (NUMBERED, {"grid": "1 -1|1 -1|2 -2|1 -1|2 -2|1 -1|3 -3|"}),
        (",L,R\nU,3,-1\nTotal,0,2.5\n", {"labels": ZERO_SUM}),
    ],
)
def test_doubt_is_refused_and_the_layout_decides(read, text, readings):
    message = read(text, status=2)
    for layout, payoffs in readings.items():
        assert f"--layout {layout}" in message
        found = read(text, "--layout", layout)
        assert found.startswith(payoffs) if payoffs.endswith("|") else found == payoffs


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no payoffs"),
        (",L,R\n", "no payoffs"),
        ("3,-1\n0\n", ":2: column 2: the cell is empty"),
        (",-2,1\n-1,4,-3\n0,-1,2\n", ":1: column 1: the cell is empty"),
        ("3,-1\r\n\r\n0,#DIV/0!\r\n", ":3: column 2: expected a finite number, found '#DIV/0!'"),
        ("(3),1\n(2),4\n", "'(3)'; if it is negative, write it with a minus sign"),
        ("L,M\n7,2,3\n4,5,6\n", ":1: column 3: the cell is empty"),
        ("nan,1\nnan,4\n", "'nan'"),
        ('"3,1","4,2"\n5,"0,0"\n', "expected a pair"),
        ('"3,1","4,2\n', "quote is still open"),
        ('"3"4,1\n', "after a closing quote"),
        ("1,1e200\n", "too large"),
        ("U,L,3,1\nD,R,2,0\nU,R,1,4\n", "('D', 'L') is missing"),
        ("U,L,3,1\nU,L,2,0\n", ":2: in this long table, the profile ('U', 'L') is also on line 1"),
        ("U,L,3\nU,R,1\nD,L,0\nD,R,2\n", "2 players need as many columns of payoffs"),
        ("2 2\n\n4 -2\n0 3\n\n1 0\n", "two 2 by 2 matrices should follow"),
        ("A,B,x,A payoff,B payoff\n0,0,7,3,1\n0,1,8,1,4\n1,0,9,0,2\n", "('1', '1') is missing"),
        (NUMBERED, "('2', '2') is missing"),
        (NUMBERED + "2,2,1,1\n" + NUMBERED, "is also on line"),
        (NUMBERED + "3,3,1,1\n", "is missing"),
        ("Ann,Bob,Ann payoff,Bob payoff\n1,1,3,3\n2,2,1,1\n", "('1', '2') is missing"),
        ("-1,-1,3,3\n-1,1,0,5\n1,-1,5,0\n", "('1', '1') is missing"),
        ("0,1e-330\n", "player 1 differ too little"),
        (f"1,1.{'0' * 330}1\n", "player 1 differ too little"),
    ],
)
def test_refusals_name_the_cause(read, text, message):
    assert message in read(text, status=2)


@pytest.mark.parametrize(
    ("name", "payoffs"),
    [
        ("long_with_extra_columns.csv", "41 38|50 52|55 47|36 33"),
        ("pairs_with_spaces.csv", "4 1|0 -1|-2 0|3 5"),
        ("pairs_in_square_brackets.csv", "4 1|0 -1|-2 0|3 5"),
        ("two_matrices.txt", "4 1|0 -1|-2 0|3 5"),
    ],
)
def test_tables_as_people_write_them(read, name, payoffs):
    assert read((FAULTS / name).read_bytes()) == payoffs


@pytest.mark.parametrize("seed", range(30))
def test_extra_columns_in_any_order_leave_the_game_alone(nearnash, tmp_path, seed):
    draw = random.Random(seed)
    players = ["Ann", "Bob", "Cy"][: draw.choice([2, 3])]
    actions = draw.choice([["hi", "lo", "out"], ["0", "1", "2"], ["15", "10", "30"]])
    profiles = list(product(*(actions[: draw.choice([2, 3])] for _ in players)))
    draw.shuffle(profiles)
    columns = dict(zip(players, zip(*profiles, strict=True), strict=True))
    heading = draw.choice(["{} payoff", "utility_{}", "{}'s profit", "u{}"])
    columns |= {heading.format(p): [draw.choice([-1, 1]) for _ in profiles] for p in players}
    extras = {
        "note": [draw.choice(["", "fair", "odd one"]) for _ in profiles],
        "even": [("yes", "no")[sum(map(actions.index, profile)) % 2] for profile in profiles],
        "Ann cost": [draw.random() for _ in profiles],
        "year": [2020] * len(profiles),
        "id": range(len(profiles)),
    }
    order = [*columns, *draw.sample(list(extras), draw.randint(1, 4))]
    draw.shuffle(order)
    seats = [name for name in order if name in players]

    def described(names):
        rows = zip(*((columns | extras)[name] for name in names), strict=True)
        (tmp_path / "g.csv").write_text(
            "".join(",".join(map(str, r)) + "\n" for r in [names, *rows])
        )
        found = json.loads(nearnash("check", tmp_path / "g.csv", "--json").stdout)
        return found["player_names"], found["fingerprint"]

    assert described(order) == described([*seats, *map(heading.format, seats)])


def test_columns_that_no_heading_explains_are_given_by_number(read):
    text = "U,L,9,1,3\nU,R,7,4,-1\nD,L,8,2,0\nD,R,6,0,2.5\n"
    assert "actions=1/2+payoffs=3/4/5 is wrong" in read(text, status=2)
    assert read(text, "--layout", "actions=1/2+payoffs=5/4") == PAIRS
    assert "empty" in read(text, "--layout", "payoffs=5/6", status=2)


def test_python_reads_a_workbook(tmp_path):
    pytest.importorskip("openpyxl")
    path = tmp_path / "game.xlsx"
    pairs = pd.DataFrame([["3,1", "-1 4"], ["(0, 2)", "2.5;0"]], ["NA", "D"], ["L", "R"])
    pairs.to_excel(path, startrow=2, startcol=1)
    assert nn.verify(path, [[0, 1], [1, 0]]).values == [0, 2]
    assert list(nn.solve(path).strategy.table()["action"]) == ["NA", "D", "L", "R"]
    with pd.ExcelWriter(path) as book:
        pairs.to_excel(book, sheet_name="pairs")
        numbers = pd.DataFrame([[1, 2], [0.1, 1 / 3], [0, 5]])
        numbers.to_excel(book, sheet_name="numbers", header=False, index=False)
    with pytest.raises(nn.InputError, match=r"\['pairs', 'numbers'\]"):
        nn.load(path)
    with pytest.raises(nn.InputError, match=r"game.xlsx:1: .*--layout header"):
        nn.load(path, sheet="numbers")
    game = nn.load(f"{path}:layout=header", sheet="numbers")
    assert nn.verify(game, [[1, 0], [0, 1]]).values == [1 / 3, -1 / 3]
    path.write_text("3,1")
    with pytest.raises(nn.InputError, match="cannot be read"):
        nn.load(path)


def test_accountants_negatives_are_no_pairs(read):
    assert "minus sign" in read('"(3,000)","(2,500)"\n', "--layout", "thousands", status=2)


def test_layouts_are_checked_and_can_follow_the_name(nearnash, read, tmp_path):
    assert "zero-sum" in read("1", "--layout", "wide", status=2)
    assert "contradicts" in read("1", "--layout", "long+pairs", status=2)
    assert "is missing" in read(NUMBERED, "--layout", "long", status=2)
    assert "zero-sum grid" in nearnash("check", f"{tmp_path}/game.csv:layout=grid").stdout


def test_run_gives_one_line_for_each_layout(nearnash, tmp_path):
    for number in range(5):
        (tmp_path / f"{number}.csv").write_text("3,-1\n0,2\n")
    said = nearnash("run", "--game", tmp_path, "--iterations", 4, "-o", tmp_path / "g.h5").stderr
    assert said.count("read as") == 1
    assert "2.csv and 2 more: read as csv, zero-sum grid with no labels" in said
