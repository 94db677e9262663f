"""Hold'em spots through check, convert, solve and verify, in the command and in Python."""

import itertools
import json
import pickle
import resource
import signal
import subprocess
import time

import pytest
from spots import POLAR, RIVER, SAMPLES, TURN

import nearnash as nn

ALWAYS_CALLS = '[[holdem.lock]]\nline = "bet"\ncall = "rest"\n'


@pytest.fixture
def run(nearnash, tmp_path, monkeypatch):
    """Runs a command beside spot.toml and polar.toml, and returns its JSON."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spot.toml").write_text(RIVER)
    (tmp_path / "polar.toml").write_text(POLAR)
    return lambda *words, status=0: json.loads(nearnash(*words, "--json", status=status).stdout)


def test_a_polar_river_has_the_textbook_answer(run):
    found = run("solve", "polar.toml", "--exploitability", "0.001%")
    assert found["reached"]
    assert found["exploitability"] == pytest.approx(100 * found["exploitability_of_pot"])
    assert found["exploitability"] <= 0.001
    assert found["values"] == pytest.approx([75, 25], abs=0.002)
    assert run("solve", "polar.toml", "--exploitability", "0.01")["exploitability"] <= 0.01
    assert run("solve", "polar.toml", "--method", "path")["values"] == pytest.approx([75, 25])


@pytest.mark.parametrize(
    "name",
    [
        "spot.toml",
        TURN + ",ranges=[AcAd,'KhQh,TcTd,8c7c']",
        "spot.toml:ranges=[AA,KQs,JTs],stacks=[300,40,200],prizes=[50,30,20],other_stacks=[99]",
    ],
)
def test_an_answer_scores_the_same_on_the_converted_spot(nearnash, run, name):
    solved = run("solve", name, "--exploitability", "1%", "-o", "a.h5")
    run("solve", name, "--exploitability", "1%", "-o", "a.ne")
    nearnash("convert", name, "a.efg")
    for game, profile in [(name, "a.h5"), ("a.efg", "a.ne"), (name, "a.ne")]:
        verdict = run("verify", game, "--profile", profile)
        assert verdict["values"] == pytest.approx(solved["values"], abs=1e-10)
        assert verdict["gains"] == pytest.approx(solved["gains"], abs=1e-10)
    assert run("verify", name)["gains"] == pytest.approx(run("verify", "a.efg")["gains"])


def test_an_answer_is_continued_and_never_lost(nearnash, run, tmp_path):
    tight = ["solve", TURN, "--exploitability", "0", "--iterations"]
    whole = run(*tight, 60, status=3)
    run(*tight, 20, "-o", "a.h5", status=3)
    for continuing in (["--start", "a.h5", "-o", "b.h5"], ["-o", "a.h5"]):
        found = run(*tight, 60, *continuing, status=3)
        assert (found["continued_from"], found["gains"]) == (20, whole["gains"])
    again = run(*tight, 1, "--solver", "rm+", "-o", "a.h5", status=3)
    assert again["gains"] == run("verify", TURN, "--profile", "a.h5")["gains"] == whole["gains"]

    before = (tmp_path / "a.h5").read_bytes()
    assert "another spot" in nearnash("solve", "spot.toml", "-o", "a.h5", status=2).stderr
    assert "not the game" in nearnash("verify", "spot.toml", "--profile", "a.h5", status=2).stderr
    assert (tmp_path / "a.h5").read_bytes() == before
    (tmp_path / "a.h5").write_bytes(before[: len(before) // 2])
    assert "damaged" in nearnash("verify", TURN, "--profile", "a.h5", status=2).stderr


def test_a_signal_keeps_the_best_answer(nearnash, run):
    spot = SAMPLES / "turn_raked.toml"
    command = [nearnash.path, "solve", spot, "--exploitability", "0", "--threads", "1", "--json"]
    with subprocess.Popen([*command, "-o", "a.h5"], stdout=subprocess.PIPE) as solving:
        while not catches(solving.pid, signal.SIGTERM):
            time.sleep(0.01)
        solving.terminate()
        found = json.loads(solving.stdout.read())
    assert (solving.returncode, found["stop"]) == (128 + signal.SIGTERM, "interrupted")
    assert run("verify", spot, "--profile", "a.h5")["gains"] == found["gains"]


def catches(pid, number):
    with open(f"/proc/{pid}/status") as status:
        mask = next(line for line in status if line.startswith("SigCgt")).split()[1]
    return int(mask, 16) >> (number - 1) & 1


def test_a_lock_is_exploited_and_its_cost_is_told(nearnash, run, tmp_path):
    (tmp_path / "locked.toml").write_text(POLAR + ALWAYS_CALLS)
    (tmp_path / "lock.csv").write_text(
        "player,infoset,action,probability\nIP,QcQh: bet 100,call,\nIP,QcQh: bet 100,fold,0\n"
    )
    for game in (["locked.toml"], ["polar.toml", "--lock", "lock.csv"]):
        found = run("solve", *game, "--exploitability", "0.001%", "-o", "a.h5", "--force")
        # Only the nuts bet. The caller pays them off, where a fold would save it 100 half the time.
        assert found["values"] == pytest.approx([100, 0], abs=0.01)
        assert found["lock_costs"] == pytest.approx([0, 50], abs=0.01)
        assert run("verify", "locked.toml", "--profile", "a.h5")["gains"] == found["gains"]
        unlocked = run("verify", "polar.toml", "--profile", "a.h5")
        assert unlocked["gains"] == pytest.approx([0, 50], abs=0.01)
    assert "locks" in nearnash("solve", "locked.toml", "--method", "path", status=2).stderr


def test_what_will_not_fit_is_refused_before_any_work(nearnash, run, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (200 << 20, 200 << 20))

    spot = SAMPLES / "flop_rainbow.toml"
    found = json.loads(nearnash("check", spot, "--json", preexec_fn=limit).stdout)
    assert (found["hands"], found["lines"], found["fits"]) == ([166, 234], 205, False)
    for command in (["solve", spot], ["run", spot]):
        assert "memory" in nearnash(*command, "-o", "a.h5", status=2, preexec_fn=limit).stderr
    assert "explicit tree" in nearnash("convert", spot, "a.efg", status=2).stderr
    assert "explicit tree" in nearnash("solve", spot, "-o", "a.ne", status=2).stderr
    assert not list(tmp_path.glob("a.*"))


def test_an_endgame_file_gives_the_cards_and_travels_with_the_answer(nearnash, run, tmp_path):
    cards = [rank + suit for rank in "23456789TJQKA" for suit in "shdc"]
    hands = [a + b for a, b in itertools.combinations(cards, 2)]
    reach = [int(hand in own) for own in (["AhAc", "6c7c"], ["QhQc"]) for hand in hands]
    lines = ["-round 4", "-board Kd9c5h4s2d", "-pot 100", "-reach " + " ".join(map(str, reach))]
    (tmp_path / "in").mkdir()
    endgame = tmp_path / "in" / "end.txt"
    endgame.write_text("\r\n".join(lines))
    kept = [line for line in POLAR.splitlines() if not line.startswith(("board", "pot", "ranges"))]
    (tmp_path / "in" / "end.toml").write_text("\n".join([*kept, 'endgame = "end.txt"']))
    assert run("check", "in/end.toml")["fingerprint"] == run("check", "polar.toml")["fingerprint"]
    run("solve", "in/end.toml", "-o", "a.h5")

    endgame.write_text("\n".join(lines) + " 0")
    assert "end.txt:4: -reach needs" in nearnash("check", "in/end.toml", status=2).stderr
    assert run("verify", "polar.toml", "--profile", "a.h5")["exploitability_of_pot"] <= 0.001


def test_python_takes_a_spot_wherever_it_takes_a_game(run, tmp_path):
    spot = nn.load("spot.toml")
    assert (spot.players, spot.info["hands"]) == (["OOP", "IP"], [14, 9])
    assert nn.load(SAMPLES / "flop_rainbow.toml").terminals > 10**10
    solution = nn.solve(spot, exploitability="0.05%")
    assert solution.gains == run("solve", "spot.toml", "--exploitability", "0.05%")["gains"]
    solution.save("a.h5")
    assert nn.verify(spot, "a.h5").gains == nn.verify("spot.toml", solution).gains == solution.gains
    assert nn.verify(spot, solution.strategy).gains == pytest.approx(solution.gains, abs=1e-10)
    (tmp_path / "spot.toml").unlink()
    pickle.loads(pickle.dumps(spot)).save("a.efg")
    assert nn.verify("a.efg").values == pytest.approx(nn.verify(spot).values)
    with pytest.warns(UserWarning, match="iterations ran out"):
        assert not nn.solve_spot(spot, iterations=2).reached
    with pytest.raises(nn.InputError, match=r"polar\.toml:pot=-1: 'pot' needs"):
        nn.load("polar.toml:pot=-1")
