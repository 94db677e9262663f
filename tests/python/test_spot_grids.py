"""Grids of hold'em spots."""

import io
import json

import pandas as pd
import pytest
from spots import POLAR, RIVER, SAMPLES, TURN

import nearnash as nn

SWEEP = ["spot.toml:board=Kd9c5h5s|Ah7d2c2s3c,rake=0|10%", "--solvers", "dcfr,dcfr_w3,pcfr+"]
SWEEP += ["--iterations", 40, "--checkpoints", 4]


@pytest.fixture
def table(nearnash, tmp_path, monkeypatch):
    """Reads a table of a file that lies beside spot.toml and polar.toml."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "spot.toml").write_text(RIVER)
    (tmp_path / "polar.toml").write_text(POLAR)

    def read(file, name):
        exported = name in ("checkpoints", "strategies")
        command = ["export", file] if exported else ["report", file, "--format", "csv"]
        text = nearnash(*command, "--table", name).stdout
        return pd.read_csv(io.StringIO(text))

    return read


def test_a_plain_run_reports_values_and_frequencies(nearnash, table):
    nearnash("run", "polar.toml", "-o", "a.h5")
    assert "OOP bet 100" in nearnash("report", "a.h5").stdout
    board = table("a.h5", "boards").iloc[0]
    assert list(board[["value_1", "OOP bet 100"]]) == pytest.approx([75, 0.75], rel=0.01)
    frequencies = table("a.h5", "frequencies").set_index("action")["frequency"]
    assert frequencies["call"] == pytest.approx(0.5, abs=0.02)
    checkpoints = table("a.h5", "checkpoints")
    assert list(checkpoints["c1"]) == list(checkpoints["gap"])

    nearnash("export", "a.h5", "--profile", "a.ne")
    verdict = json.loads(nearnash("verify", "polar.toml", "--profile", "a.ne", "--json").stdout)
    assert verdict["gap"] == pytest.approx(checkpoints["gap"].min(), abs=1e-10)
    assert nn.show("a.h5")["value"][0] == pytest.approx(150, abs=2)
    nearnash("report", "a.h5", "--table", "all")


def test_a_grid_keeps_the_first_street_unless_asked_for_more(nearnash, table):
    nn.run(TURN, output="first.h5", iterations=32, checkpoints=1)
    nn.run(TURN + ",keep=river", output="all.h5", iterations=32, checkpoints=1)
    first, whole = nn.show("first.h5", "x b"), nn.show("all.h5", "x b")
    for column in ("reach", "frequency", "call"):
        assert list(first[column]) == pytest.approx(list(whole[column]), abs=1e-6)
    assert first["value"].isna().all()
    assert "keep=river" in nearnash("show", "first.h5", "x x 2c", status=2).stderr

    rows = table("all.h5", "strategies").set_index(["infoset", "action"])
    later = nn.show("all.h5", "x b c Qh x").set_index("hand")
    kept = rows.loc[("KcQc: check, bet 50, call, Qh, check", "check"), "probability"]
    assert later.loc["KcQc", "check"] == pytest.approx(kept, abs=1e-6)
    assert len(table("first.h5", "strategies")) == 2 * 2 * (14 + 9)


def test_flops_are_weighted_in_the_means(nearnash, table):
    small = "ranges=[AA,KQs],turn={},river={}"
    nearnash("run", f"spot.toml:board=flops:3,{small}", "--iterations", 8, "-o", "a.h5")
    boards, means = table("a.h5", "boards"), table("a.h5", "board_means")
    assert (len(boards), len(means), means["weight"][0]) == (3, 1, 22100)
    # No hand of one range shares a card with one of the other.
    hands = [nn.load(f"spot.toml:board={b},{small}").info["hands"] for b in boards["board"]]
    weights = boards["weight"] * [first * second for first, second in hands]
    assert means["value_1"][0] == pytest.approx((weights * boards["value_1"]).sum() / weights.sum())


def test_c1_is_kept_when_asked_for_and_bounds_the_gap(nearnash, table):
    nearnash("run", *SWEEP, "--measures", "c1", "-o", "a.h5")
    rows = table("a.h5", "checkpoints")
    assert len(rows) == 4 * 3 * 4
    assert (rows["c1"] > rows["gap"]).all()
    parts = [
        sum(rows[f"player_{k}_{i}"] for k in ("regret", "correction", "c1_term")) for i in "12"
    ]
    assert list(pd.concat(parts, axis=1).max(axis=1)) == pytest.approx(list(rows["c1"]))
    assert json.loads(nearnash("report", "a.h5", "--json").stdout)["violations"] == 0


def test_shards_and_repeats_give_the_whole_run(nearnash, table):
    nearnash("run", *SWEEP, "-o", "whole.h5")
    for shard in range(3):
        nearnash("run", *SWEEP, "--shard", f"{shard}/3", "-o", f"{shard}.h5", "--threads", 1)
    nearnash("merge", "0.h5", "1.h5", "2.h5", "-o", "merged.h5")
    nearnash("run", "merged.h5", "-o", "again.h5")
    for file in ("merged.h5", "again.h5"):
        for name in ("checkpoints", "boards"):
            pd.testing.assert_frame_equal(
                table(file, name), table("whole.h5", name), check_exact=True
            )


def test_an_interrupted_run_resumes_from_its_state(nearnash, table):
    def interrupt(fraction, _detail):
        if fraction > 0.1:
            raise KeyboardInterrupt  # A job in a shell's background ignores SIGINT.

    grid = {"iterations": 1500, "checkpoints": 2, "solvers": "dcfr,dcfr_w3", "threads": 1}
    with pytest.raises(KeyboardInterrupt):
        nn.run(SAMPLES / "river.toml", output="a.h5", progress=interrupt, **grid)
    assert nn.run(SAMPLES / "river.toml", output="a.h5", **grid).reused == 0
    nn.run(SAMPLES / "river.toml", output="b.h5", **grid)
    assert table("a.h5", "checkpoints").equals(table("b.h5", "checkpoints"))


@pytest.mark.parametrize("option", [["--measures", "c0"], ["--solvers", "dprm+"]])
def test_what_needs_every_terminal_is_refused_with_that_reason(nearnash, table, option):
    refusal = nearnash("run", "spot.toml:board=flops", *option, "-o", "a.h5", status=2).stderr
    assert refusal.count("each terminal") == 1


def test_the_shipped_experiment_needs_no_files(nearnash, table):
    nearnash("run", "holdem", "--iterations", 2, "--solvers", "dcfr", "-o", "a.h5")
    assert len(table("a.h5", "boards")) == 15


@pytest.mark.usefixtures("table")
@pytest.mark.parametrize(("hands", "warnings"), [("KQs", 0), ("KhQh", 1)])
def test_a_sweep_of_flops_warns_of_a_range_that_favours_suits(nearnash, hands, warnings):
    game = f"spot.toml:board=flops:2,ranges=[AA,'TT,{hands}'],turn={{}},river={{}}"
    done = nearnash("run", game, "--iterations", 1, "-o", "a.h5")
    assert done.stderr.count("favours some suits") == warnings
    means = nearnash("report", "a.h5", "--table", "board_means").stdout
    assert means.count("favours some suits") == warnings


@pytest.mark.usefixtures("table")
def test_a_report_says_that_a_spot_has_locks(nearnash, tmp_path):
    (tmp_path / "locked.toml").write_text(POLAR + '[[holdem.lock]]\nline = "b"\ncall = "rest"\n')
    for name in ("locked", "polar"):
        nearnash("run", f"{name}.toml", "--iterations", 8, "-o", f"{name}.h5")
        assert ("has locks" in nearnash("report", f"{name}.h5").stdout) == (name == "locked")
