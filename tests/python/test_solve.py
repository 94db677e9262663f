"""The solve command, from its arguments to its exit status."""

import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"
SEXES = 'NFG 1 R "" { "Ann" "Bob" } { 2 2 }\n3 2 0 0 0 0 2 3\n'
# This would take hours, so the search is sure to be under way.
SLOW = ["leduc:players=3", "--method", "pool", "--target", "0"]


@pytest.fixture
def sexes(tmp_path):
    path = tmp_path / "sexes.nfg"
    path.write_text(SEXES)
    return path


def solve(nearnash, *arguments, status=0):
    return json.loads(nearnash("solve", *arguments, "--json", status=status).stdout)


def test_kuhn_has_its_known_value(nearnash):
    answer = solve(nearnash, "kuhn")
    assert answer["reached"] is True
    assert answer["gap"] <= 4e-9
    assert answer["values"] == pytest.approx([-1 / 18, 1 / 18], abs=1e-9)


def test_text_names_the_players_and_the_verdict(nearnash, sexes):
    text = nearnash("solve", sexes).stdout
    assert text.startswith("Target reached, with a verified gap of 0.")
    assert "Ann" in text


@pytest.mark.parametrize("suffix", ["ne", "csv", "json"])
def test_the_gap_is_that_of_the_file(nearnash, tmp_path, suffix):
    path = tmp_path / f"profile.{suffix}"
    answer = solve(nearnash, "leduc", "--method", "pool", "--target", "0.05", "-o", path)
    checked = json.loads(nearnash("verify", "leduc", "--profile", path, "--json").stdout)
    assert 0 < answer["gap"] <= 0.05
    assert checked["gap"] == pytest.approx(answer["gap"], abs=1e-14)


def test_a_file_is_replaced_only_with_force(nearnash, sexes, tmp_path):
    path = tmp_path / "profile.ne"
    path.write_text("mine")
    nearnash("solve", sexes, "-o", path, status=2)
    assert path.read_text() == "mine"
    nearnash("solve", sexes, "-o", path, "--force")
    assert path.read_text() in ("NE,1,0,1,0\n", "NE,0,1,0,1\n")


def test_a_start_picks_the_equilibrium(nearnash, sexes, tmp_path):
    start = tmp_path / "start.ne"
    start.write_text("NE,0.1,0.9,1/10,9/10\n")
    assert solve(nearnash, sexes, "--start", start)["values"] == [2, 3]


def test_several_equilibria(nearnash, sexes, tmp_path):
    path = tmp_path / "all.ne"
    answer = solve(nearnash, sexes, "--equilibria", 5, "-o", path)
    assert sorted(one["values"][0] for one in answer["equilibria"]) == pytest.approx([1.2, 2, 3])
    assert len(path.read_text().splitlines()) == 3
    assert "There may be others" in nearnash("solve", sexes, "--equilibria", 5).stdout


def test_a_seed_repeats(nearnash):
    first, second = (
        solve(nearnash, "biased_leduc:seed=5", "--seed", 3, "--threads", threads)["equilibria"]
        for threads in (1, 2)
    )
    assert first == second


def test_a_time_limit_still_writes_the_best_profile(nearnash, tmp_path):
    path = tmp_path / "best.ne"
    answer = solve(nearnash, "leduc", "--time-limit", 0, "-o", path, status=3)
    assert (answer["reached"], answer["stop"], answer["equilibria"]) == (False, "time_limit", [])
    checked = json.loads(nearnash("verify", "leduc", "--profile", path, "--json").stdout)
    assert checked["gap"] == pytest.approx(answer["gap"])


def test_a_signal_ends_the_search_cleanly(nearnash, tmp_path):
    path = tmp_path / "best.ne"
    command = [nearnash.path, "solve", *SLOW, "-o", str(path)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as process:
        assert process.stderr.readline()  # The first progress line.
        process.send_signal(signal.SIGINT)
        text, _ = process.communicate()
    assert process.returncode == 128 + signal.SIGINT
    assert text.startswith("Target not reached: the search was interrupted")
    assert path.read_text().startswith("NE,")


@pytest.mark.parametrize(
    ("option", "value", "cause"),
    [
        ("--method", "simplex", "auto, pool or path"),
        ("--target", "-1", "target"),
        ("--target", "nan", "target"),
        ("--time-limit", "soon", "time-limit"),
        ("--equilibria", "0", "equilibria"),
        ("--threads", "-2", "threads"),
        ("--start", "missing.ne", "missing.ne"),
        ("--output", "profile.txt", ".ne"),
    ],
)
def test_bad_options_name_their_cause(nearnash, option, value, cause):
    assert cause in nearnash("solve", "kuhn", f"{option}={value}", status=2).stderr


def shared_games():
    for folder in (SHARED / "games", SHARED / "cases"):
        with (folder / "expected.csv").open() as table:
            yield from (folder / r["file"] for r in csv.DictReader(table) if r["verdict"] == "ok")


@pytest.mark.skipif(not SHARED.exists(), reason="the collection of games is not here")
def test_every_collected_game_is_solved(nearnash, tmp_path):
    path = tmp_path / "profile.ne"
    for k, game in enumerate(shared_games()):
        answer = solve(nearnash, game, "-o", path, "--force")
        assert answer["reached"], game
        if k % 10 == 0 and game.suffix != ".csv":
            command = [sys.executable, SHARED / "exact_gap.py", game, "--profile", path, "--json"]
            exact = json.loads(subprocess.check_output(command))
            assert exact["gap"] <= max(answer["targets"]), game
