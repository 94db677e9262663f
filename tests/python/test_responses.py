"""Best responses, actions' values, the sequence form's arrays and pictures."""

import json
import pickle
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import nearnash as nn

CASES = Path(__file__).resolve().parents[1] / "data" / "cases"
GAMES = [
    "kuhn",
    *(f"random_tree:players={2 + seed % 2},depth=3,seed={seed}" for seed in range(4)),
    *(CASES / f"{name}.efg" for name in ["idle_player", "one_player_two_steps", "inner_outcomes"]),
]


def random_profile(game):
    draw = np.random.default_rng(1)
    return [draw.random(size - 1) for size in game.sequences]


@pytest.mark.parametrize("name", GAMES)
def test_a_best_response_is_pure_and_takes_the_whole_gain(name):
    game = nn.load(name)
    verdict = nn.verify(game, random_profile(game))
    for seat, response in enumerate(verdict.best_responses):
        after = nn.verify(game, response)
        assert set(response[seat]) <= {0, 1}
        assert after.gains[seat] == pytest.approx(0, abs=1e-14)
        assert after.values[seat] == pytest.approx(verdict.values[seat] + verdict.gains[seat])
    assert pickle.loads(pickle.dumps(verdict)).table().equals(verdict.table())


@pytest.mark.parametrize("name", GAMES[:3])
def test_action_values_are_gambits(name):
    pytest.importorskip("pygambit")
    game = nn.load(name)
    verdict = nn.verify(game, random_profile(game))
    profile = verdict.strategy.to_pygambit()
    for player, ours in zip(profile.game.players, verdict.action_values, strict=True):
        theirs = [profile.action_value(a) for infoset in player.infosets for a in infoset.actions]
        assert ours == pytest.approx(theirs)


def test_the_command_writes_responses_and_values(nearnash, tmp_path):
    game, given = CASES / "off_path_threat.efg", tmp_path / "p.ne"
    given.write_text("NE,1,0,1,0\nNE,1,0,0,1\n")
    outputs = ["--best-responses", tmp_path / "b.ne", "--action-values", tmp_path / "v.csv"]
    said = json.loads(nearnash("verify", game, "--profile", given, "--json", *outputs).stdout)
    assert (tmp_path / "b.ne").read_text().splitlines()[0] == "NE,0,1,0,1"
    table = pd.read_csv(tmp_path / "v.csv")
    assert list(table["value"][:2]) == [0, said["gap"]]
    assert table["value"][2:].isna().all()
    assert list(nn.verify(game, given, exact=True).best_responses[0][0]) == [0, 1]
    nearnash("verify", game, "--profile", given, "--best-responses", given, "--force", status=2)


@pytest.mark.parametrize("name", GAMES)
def test_the_sequence_form_agrees_with_the_verifier(name):
    form = nn.SequenceForm(name)
    verdict = nn.verify(form.game, random_profile(form.game))
    plans = form.plans(verdict.strategy)
    assert form.gains(plans) == pytest.approx(verdict.gains)
    for seat, (matrix, right) in enumerate(form.constraints):
        gradient = form.gradient(plans, seat)
        best = form.best_response(gradient, seat)
        assert matrix @ plans[seat] == pytest.approx(right)
        assert list(matrix @ best) == list(right)
        assert gradient @ plans[seat] == pytest.approx(verdict.values[seat])
        assert gradient @ (best - plans[seat]) == pytest.approx(verdict.gains[seat])
    with pytest.raises(nn.InputError, match="misses its constraints"):
        form.gap([2 * plan for plan in plans])


def test_classes_merge_the_suits_of_leduc():
    form = nn.SequenceForm("leduc")
    for classes, plan in zip(form.classes, form.plans(), strict=True):
        assert len(set(classes)) == len(set(zip(classes, plan, strict=True))) == 337


def test_kuhn_is_solved_by_a_linear_program():
    from scipy.optimize import linprog

    form = nn.SequenceForm("kuhn")
    (own, own_right), (other, other_right) = form.constraints
    sizes = own.shape[1], other.shape[0]
    found = linprog(
        np.concatenate([np.zeros(sizes[0]), -other_right]),
        A_ub=np.hstack([-form.matrices[0].T.toarray(), other.T.toarray()]),
        b_ub=np.zeros(other.shape[1]),
        A_eq=np.hstack([own.toarray(), np.zeros((own.shape[0], sizes[1]))]),
        b_eq=own_right,
        bounds=[(0, None)] * sizes[0] + [(None, None)] * sizes[1],
    )
    assert -found.fun == pytest.approx(-1 / 18)
    assert form.gap([found.x[: sizes[0]], -found.ineqlin.marginals]) < 1e-9


@pytest.mark.skipif(shutil.which("dot") is None, reason="needs Graphviz")
def test_a_pictures_labels_stay_text(nearnash, tmp_path):
    labels = ['a"] x [label="b', "\\N &lt; <b>", "end\\"]
    game = nn.build(lambda game: [len(game.choose(0, labels))], players=1)
    game.save(tmp_path / "g.efg")
    (tmp_path / "p.ne").write_text("NE,1/4,3/4,0")
    nearnash("draw", tmp_path / "g.efg", "--profile", tmp_path / "p.ne", "-o", tmp_path / "a.svg")
    nn.draw(game, [[0.25, 0.75, 0]]).save(tmp_path / "b.svg")
    assert (tmp_path / "a.svg").read_text() == (tmp_path / "b.svg").read_text()
    texts = [node.text for node in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")]
    assert {f"{labels[0]} (0.25)", f"{labels[1]} (0.75)", labels[2], "<lambda>", "15"} <= set(texts)


def test_what_cannot_be_drawn_is_refused(nearnash, tmp_path):
    assert "too large to draw" in nearnash("draw", "leduc", status=2).stderr
    assert ".svg" in nearnash("draw", "kuhn", "-o", tmp_path / "a.gif", status=2).stderr
    said = nearnash("draw", "kuhn", "-o", tmp_path / "a.svg", status=2, env={"PATH": str(tmp_path)})
    assert "Graphviz" in said.stderr
    assert nearnash("draw", "kuhn").stdout == nn.draw("kuhn").dot


def test_dominated_play_is_found_when_it_is_asked_for():
    verdict = nn.verify(CASES / "off_path_threat.efg", "NE,1,0,1,0")
    assert [play["player_number"] for play in verdict.dominated] == [2]
