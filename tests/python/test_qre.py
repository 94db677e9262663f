"""Logit equilibria through the command and Python, and beside pygambit's."""

import json

import matplotlib
import matplotlib.pyplot
import numpy as np
import pytest

import nearnash as nn

matplotlib.use("agg")

GAMES = [
    "random_tree:depth=2,actions=2,signals=2",
    "random_tree:players=3,depth=3,actions=2,signals=1",
    "random_matrix:actions=5x4,seed=1",
    "random_matrix:actions=3x3x3,seed=2",
]


def flat(strategy):
    return np.concatenate(list(strategy))


@pytest.mark.parametrize("name", GAMES)
def test_points_and_estimates_agree_with_pygambit(name):
    gambit = pytest.importorskip("pygambit")
    game = nn.load(name)
    ours = nn.qre(game, [0.5, 2, 10]).points
    twin = ours[0].strategy.to_pygambit().game
    for point, theirs in zip(ours, gambit.qre.logit_solve_lambda(twin, [0.5, 2, 10]), strict=True):
        listed = [theirs[at] for at in range(len(theirs))]
        assert flat(point.strategy) == pytest.approx(listed, abs=1e-6)
    if "tree" in name:
        return  # In pygambit 16.7, an estimate on a tree raises ValueError.
    # pygambit takes a profile for counts, so these are the frequencies of noisy play.
    noise = np.random.default_rng(0)
    counts = [mix * noise.uniform(0.8, 1.2, len(mix)) for mix in ours[1].strategy]
    seen = nn.solve(game, start=counts, target=1e9).strategy
    theirs = gambit.qre.logit_estimate(seen.to_pygambit(twin), local_max=True)
    fit = nn.qre(game, fit=seen).fit
    assert (fit.lam, fit.log_likelihood) == pytest.approx((theirs.lam, theirs.log_like), abs=1e-6)
    assert fit.standard_error is None


def test_the_command_gives_the_same_points_and_a_file_that_verify_reads(nearnash, tmp_path):
    output = tmp_path / "points.csv"
    found = json.loads(nearnash("qre", "kuhn", "--lambda", "2, 0.5", "--json", "-o", output).stdout)
    branch = nn.qre("kuhn", np.array([2, 0.5]))
    assert [point["lambda"] for point in found["points"]] == [2, 0.5]
    assert found["points"][0]["profile"] == [list(mix) for mix in branch.points[0].strategy]
    assert nn.verify("kuhn", output).gap == pytest.approx(branch.points[1].gap)
    assert output.read_text().partition("\n")[0].split(",") == list(branch.table())


def test_counts_may_be_totals_or_one_row_for_each_choice(nearnash, tmp_path):
    totals = "Player;Infoset;Action;Count\n"
    totals += "Player 1;J;check;3\nPlayer 1;J;bet;2\nPlayer 1;J;check;1\n"
    rows = "subject,player,infoset,action\n" + "7,Player 1,J,check\n" * 4 + "8,Player 1,J,bet\n" * 2
    expected = nn.qre("kuhn", fit={"Player 1": {"J": {"check": 4, "bet": 2}}}).fit
    assert expected.strategy[0][0] == pytest.approx(4 / 6)
    for text in [totals, rows]:
        (tmp_path / "seen.csv").write_text(text)
        fit = json.loads(nearnash("qre", "kuhn", "--fit", tmp_path / "seen.csv", "--json").stdout)[
            "fit"
        ]
        assert (fit["lambda"], fit["standard_error"]) == (expected.lam, expected.standard_error)
    (tmp_path / "seen.csv").write_text(totals.replace("3", "3,000"))
    assert (
        "seen.csv:2: " in nearnash("qre", "kuhn", "--fit", tmp_path / "seen.csv", status=2).stderr
    )


@pytest.mark.parametrize("keys", [("count", "frequency"), ("frequency", "count")])
def test_two_kinds_of_count_are_refused_in_either_order(nearnash, tmp_path, keys):
    path = tmp_path / "seen.json"
    row = {"player": "Player 1", "infoset": "J", "action": "bet"}
    path.write_text(json.dumps([row | dict(zip(keys, [30, 0.75], strict=True))]))
    said = nearnash("qre", "kuhn", "--fit", path, status=2).stderr
    assert f"row 1: '{keys[1]}' means the same as an earlier key" in said


def test_bad_input_is_refused_and_a_stop_is_told(nearnash):
    for lambdas in ["-1", "1;2", "", "inf"]:
        assert "lambda" in nearnash("qre", "kuhn", f"--lambda={lambdas}", status=2).stderr
    with pytest.raises(nn.InputError, match="lambdas"):
        nn.qre("kuhn", [])
    late = nearnash("qre", "kuhn", "--lambda", 1, "--time-limit", 0, status=3)
    assert "the time limit ran out" in late.stdout


def test_the_branch_is_drawn_with_labels_as_text(nearnash, tmp_path):
    game = tmp_path / "game.csv"
    game.write_text(",$x^,_y\n$a$,3,-1\nNA,0,1\n")
    branch = nn.qre(game)
    figure = branch.plot()
    assert [len(axes.lines) for axes in figure.axes] == [2, 2]
    assert list(figure.axes[0].lines[0].get_ydata()) == [p.strategy[0][0] for p in branch.points]
    assert len(figure.axes[1].get_legend().get_texts()) == 2
    matplotlib.pyplot.close(figure)
    nearnash("qre", game, "-o", tmp_path / "branch.csv")
    nearnash("plot", tmp_path / "branch.csv", "-o", tmp_path / "branch.svg")
    assert "NA" in (tmp_path / "branch.svg").read_text()
    with pytest.raises(nn.InputError, match="no table of a logit branch"):
        nn.plot.branch(game)
