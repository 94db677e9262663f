"""The Python package on its own: solve, verify, run, open and report."""

import io
import json
import os
import pickle
import shutil
import signal
import threading
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import nearnash as nn

GRID = {"seeds": range(3), "solvers": "pcfr+_alt_w2,dcfr_alt_w2", "iterations": 256}
ENDLESS = {"solvers": "rm+_alt_w1", "iterations": 10**12, "checkpoints": 4}


def gains_by_numpy(payoffs, strategies):
    gains = []
    for player, table in enumerate(payoffs):
        for other in reversed(range(len(payoffs))):
            if other != player:
                table = np.tensordot(table, strategies[other], (other, 0))
        gains.append(table.max() - table @ strategies[player])
    return gains


@pytest.mark.parametrize("shape", [(3, 3), (1, 4), (7, 2), (2, 3, 4)])
def test_arrays_are_solved_and_verified_with_their_axes_in_seat_order(shape):
    random = np.random.default_rng(1)
    payoffs = random.normal(size=(len(shape), *shape))
    solution = nn.solve(list(payoffs))
    assert solution.reached
    assert max(gains_by_numpy(payoffs, list(solution.strategy))) < 1e-8
    mixed = [random.dirichlet(np.ones(n)) for n in shape]
    score = nn.verify(np.asfortranarray(payoffs), mixed)
    assert score.gains == pytest.approx(gains_by_numpy(payoffs, mixed), abs=1e-13)


def test_a_lone_matrix_is_zero_sum_and_frames_keep_their_labels():
    solution = nn.solve(pd.DataFrame([[3, -1], [-2, 1]], index=["u", "d"], columns=["l", "r"]))
    assert solution.values == pytest.approx([1 / 7, -1 / 7])
    table = solution.strategy.table()
    assert list(table["action"]) == ["u", "d", "l", "r"]
    assert list(table["probability"]) == pytest.approx([3 / 7, 4 / 7, 2 / 7, 5 / 7])


@pytest.mark.parametrize(
    ("payoffs", "cause"),
    [
        ([np.eye(2), np.eye(3)], "one shape"),
        (np.zeros((3, 2, 2)), "one array for each player"),
        ([[0, np.nan], [1, 2]], "nan"),
        (np.eye(2) * 1j, "complex"),
        (np.zeros((2, 0, 3)), "no actions"),
        (np.ma.masked_equal(np.eye(2), 0), "masked"),
        ([pd.DataFrame(np.eye(2)), pd.DataFrame(np.eye(2), index=[1, 0])], "differ"),
    ],
)
def test_bad_arrays_are_refused(payoffs, cause):
    with pytest.raises(nn.InputError, match=cause):
        nn.solve(payoffs)


@pytest.mark.parametrize("game", ["kuhn:players=1", "no_such_game", "missing.efg"])
def test_errors_carry_the_commands_message(nearnash, game):
    with pytest.raises(ValueError) as raised:
        nn.solve(game)
    assert nearnash("solve", game, status=2).stderr == f"error: {raised.value}\n"


@pytest.mark.parametrize("seed", [0, 1, 2**32 + 5, 2**64 - 1])
def test_seeds_draw_what_numpy_draws(seed):
    payoffs = np.random.default_rng(seed).uniform(-1, 1, (3, 2, 4, 3))
    drawn = nn.verify(f"random_matrix:actions=2x4x3,seed={seed}")
    assert drawn == nn.verify(payoffs)
    random = np.random.default_rng(seed)
    prizes = random.permutation(np.arange(1, 5)) * random.uniform(0.8, 1.2, 4)
    named = ",".join(f"prize{i + 1}={prize}" for i, prize in enumerate(prizes))
    games = [nn.load(f"goofspiel:cards=4,{params}") for params in (named, f"seed={seed}")]
    assert games[0]._tree.fingerprint == games[1]._tree.fingerprint


def test_a_stacked_matrix_has_value_zero_and_an_equilibrium_that_reaches_everything():
    solution = nn.solve("stacked_matrix:stages=3,seed=4")
    assert solution.values == pytest.approx([0, 0], abs=1e-8)
    assert solution.strategy.table()["probability"].min() > 0.1


def test_a_profile_is_verified_in_every_form(tmp_path):
    solution = nn.solve("kuhn")
    assert solution.values[0] == pytest.approx(-1 / 18)
    strategy = solution.strategy
    strategy.save(tmp_path / "kuhn.csv")
    strategy.game.save(tmp_path / "kuhn.efg")
    shuffled = strategy.table().sample(frac=1, random_state=0)
    for profile in [solution, list(strategy), strategy.ne_line(), shuffled, tmp_path / "kuhn.csv"]:
        assert nn.verify(tmp_path / "kuhn.efg", profile).gap <= 4e-9
    with pytest.raises(nn.InputError, match="force"):
        strategy.save(tmp_path / "kuhn.csv")
    with pytest.raises(nn.InputError, match=r"expected \[12, 12\]"):
        nn.verify("kuhn", [strategy[0][:-1], np.append(strategy[1], 0)])


def test_exact_verification_gives_fractions():
    third = Fraction(1, 3)
    score = nn.verify(np.diag([1, 2]), [[2 * third, third], [2 * third, third]], exact=True)
    assert (score.gap, score.values) == (0, [2 * third, -2 * third])


def test_fractions_and_huge_integers_keep_their_digits():
    payoffs = np.random.default_rng(2).integers(0, 9, (3, 2, 3, 4))
    plain = nn.verify(payoffs, exact=True)
    assert nn.verify(payoffs + 2**60).gains == pytest.approx(plain.gains)
    thirds = nn.verify(payoffs * Fraction(1, 3), exact=True)
    assert [3 * value for value in thirds.values] == plain.values


@pytest.mark.parametrize("game", ["kuhn", np.array([[0.1, 0.7], [1 / 3, 0.2]]) + 1e9])
def test_a_solution_can_cross_to_another_process(game):
    solution = nn.solve(game)
    copy = pickle.loads(pickle.dumps(solution))
    assert copy.strategy.ne_line() == solution.strategy.ne_line()
    assert nn.verify(copy.strategy.game, copy).gains == pytest.approx(solution.gains, abs=1e-14)


def test_several_equilibria_and_a_start():
    coordination = [np.diag([2, 1]), np.diag([1, 2])]
    found = nn.solve(coordination, equilibria=2).equilibria
    assert len(found) == 2
    assert all(nn.verify(coordination, strategy).gap < 1e-8 for strategy in found)
    for start in np.eye(2):
        assert nn.solve(coordination, start=[start, start]).strategy[0] == pytest.approx(start)


def test_a_missed_target_is_not_called_an_equilibrium():
    with pytest.warns(UserWarning, match="not"):
        solution = nn.solve("leduc", method="pool", target=1e-14, time_limit=0.05)
    assert not solution.reached
    assert solution.equilibria == []
    assert solution.gap == pytest.approx(nn.verify("leduc", solution).gap)


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    return nn.run(
        "biased_leduc", **GRID, checkpoints=8, output=tmp_path_factory.mktemp("g") / "g.h5"
    )


def test_a_grid_is_the_commands_grid(nearnash, grid, tmp_path):
    options = f"--seeds 0-2 --solvers {GRID['solvers']} --iterations 256 --checkpoints 8".split()
    nearnash("run", "--game", "biased_leduc", *options, "-o", tmp_path / "cli.h5")
    xr.testing.assert_equal(nn.open(grid)["c1"], nn.open(tmp_path / "cli.h5")["c1"])
    assert nn.run("biased_leduc", **GRID, checkpoints=8, output=grid.path).reused == 6
    with pytest.raises(nn.InputError):
        nn.run("kuhn", output=grid.path)


def test_open_agrees_with_plain_xarray(grid):
    ours = nn.open(grid)
    assert ours["gap"].dims == ("instance", "solver", "iteration")
    with xr.open_dataset(grid.path) as plain:
        assert set(plain.variables) - set(ours.variables) == {"target"}
        assert set(ours.variables) - set(plain.variables) <= set(ours.coords)  # The parameters.
        for name in set(plain.variables) - {"target"}:
            assert ours[name].dims == plain[name].dims
            np.testing.assert_array_equal(ours[name].values, plain[name].values)


def test_the_report_is_the_commands_report(nearnash, grid):
    report = nn.open(grid).nearnash.report(threshold=0.01)
    printed = json.loads(nearnash("report", grid.path, "--threshold", 0.01, "--json").stdout)
    assert report.summary == {key: printed[key] for key in report.summary}
    exported = nearnash("export", grid.path, "--table", "selected").stdout
    selected = pd.read_csv(io.StringIO(exported), converters={"gap": float})
    assert list(report["selected"]["gap"]) == list(selected["gap"])
    assert all(isinstance(table, pd.DataFrame) for table in report.values())
    strategy = nn.read_strategy(grid, seed=1)
    assert nn.verify("biased_leduc:seed=1", strategy).gap == pytest.approx(selected["gap"][1])


def test_a_report_does_not_hold_its_file_open(grid, tmp_path):
    path = shutil.copy(grid.path, tmp_path)
    report = nn.report(path)
    assert path not in [os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()]
    assert len(report["selected"]) == 3


def test_games_in_memory_are_stored_with_their_runs(tmp_path):
    payoffs = np.random.default_rng(0).normal(size=(2, 4, 3))
    games = [tuple(payoffs), nn.load("kuhn:players=3"), nn.load(payoffs[0])]
    done = nn.run(*games, solvers=["pcfr+_alt_w2"], iterations=1e3, output=tmp_path / "g.h5")
    results = nn.open(done)
    assert list(results["game"].values) == ["kuhn", "#1.nfg", "#2.nfg"]
    gains = nn.verify(payoffs, nn.read_strategy(done, game="#1.nfg")).gains
    assert gains == pytest.approx(results["verified_gain"][1, 0, :2].values, abs=1e-14)


def test_a_refused_game_is_left_out_with_a_warning(tmp_path):
    (tmp_path / "bad.efg").write_bytes(b"EFG 2 R \xff")
    with pytest.warns(UserWarning, match="bad.efg"):
        done = nn.run(["kuhn", tmp_path / "bad.efg"], iterations=8, output=tmp_path / "g.h5")
    assert len(done.refusals) == 1


@pytest.mark.parametrize("call", ["run", "solve"])
def test_ctrl_c_stops_the_work_while_other_threads_run(call, tmp_path):
    working = threading.Event()

    def interrupt():  # This thread needs the GIL while the work goes on.
        working.wait(60)
        time.sleep(0.1)
        os.kill(os.getpid(), signal.SIGINT)

    options = {"threads": 1, "progress": lambda fraction, detail: working.set()}
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=interrupt)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        if call == "run":
            nn.run("leduc", **ENDLESS, **options, output=tmp_path / "g.h5")
        else:
            nn.solve("leduc", method="pool", target=1e-300, time_limit=100, **options)
    thread.join()
    signal.signal(signal.SIGINT, previous)
    assert working.is_set()
    if call == "run":
        assert not nn.report(tmp_path / "g.h5").summary["complete"]


def test_an_error_in_the_progress_callback_ends_the_work(tmp_path):
    with pytest.raises(ZeroDivisionError):
        nn.run("kuhn", **ENDLESS, progress=lambda *_: 1 / 0, output=tmp_path / "g.h5")


@pytest.mark.parametrize(
    "first",
    [
        np.array([[2**60 + 2] * 2, [2**60] * 2]),
        [[2**63 + 3] * 2, [2**63 + 1] * 2],
        pd.DataFrame({"l": [2**60 + 2, 2**60], "r": [0.5, 0.5]}),
    ],
)
def test_large_integers_stay_exact_beside_floats(first):
    assert nn.verify([first, np.zeros((2, 2))], [[0, 1], [1, 0]], exact=True).gap == 2


def test_payoffs_with_two_readings_are_refused(tmp_path):
    cells = [[(3, 3), (0, 5)], [(5, 0), (1, 1)]]
    with pytest.raises(nn.InputError, match="moveaxis"):
        nn.solve(cells)
    with pytest.raises(nn.InputError, match=r"list\(numpy.moveaxis"):
        nn.solve(np.array(cells))
    assert nn.solve(list(np.moveaxis(cells, -1, 0))).values == [1, 1]
    with pytest.warns(match="the first is taken"):
        assert nn.load(np.zeros((2, 3, 2))).sequences == [4, 3]
    assert nn.solve([[[3, 0], [5, 1]], [[3, 5], [0, 1]]]).values == [1, 1]
    a = np.array([[3, 0], [5, 1]])
    games = [[a, a.T], [a, a], [a.T, a]]
    options = {"solvers": "rm+_alt_w1", "iterations": 4, "output": tmp_path / "g.h5"}
    with pytest.raises(nn.InputError, match="several games"):
        nn.run(games, **options)
    assert nn.run(*games, **options).pairs == 3
    with pytest.raises(nn.InputError, match="differ too little"):
        nn.load(a * 1e-320)


def test_labels_must_not_contradict_positions():
    frame = pd.DataFrame([[1, 1], [0, 0]], index=["u", "d"], columns=["l", "r"])
    strategy = nn.solve(frame).strategy
    series = [pd.Series({"u": 1, "d": 0}), pd.Series([1, 0])]
    for profile in (strategy, strategy.table(), series):
        assert nn.verify(frame, profile).gap == 0
        with pytest.raises(nn.InputError, match="'u'"):
            nn.verify(frame[::-1], profile)
    assert nn.verify(frame[::-1], strategy.table().drop(columns="action_number")).gap == 0


def test_a_game_says_how_it_was_read(tmp_path):
    (tmp_path / "g.csv").write_text("3,-1\n0,2\n")
    game = pickle.loads(pickle.dumps(nn.load(tmp_path / "g.csv")))
    assert game.format == "csv, zero-sum grid with no labels"


def test_verify_shows_an_empty_threat():
    game = Path(__file__).parents[1] / "data" / "cases" / "off_path_threat.efg"
    table = nn.solve(game).strategy.table()
    table["probability"] = table["action"].isin(["out", "fight"]).astype(int)
    verdict = nn.verify(game, table, exact=True)
    assert (verdict.gap, verdict.deviations) == (0, [[], []])
    assert verdict.subgame_gap > 0
    assert verdict.worst_subgame["deviation"][0]["action"] == "share"


def test_a_strategy_whose_players_have_changed_seats_is_refused(tmp_path):
    for name in ("Ann,Bob", "Bob,Ann"):
        rows = f"{name},u,v\nC,C,2,1\nC,D,0,0\nD,C,0,0\nD,D,1,2\n"
        (tmp_path / f"{name[0]}.csv").write_text(rows)
    with pytest.raises(nn.InputError, match="players are"):
        nn.verify(tmp_path / "B.csv", nn.solve(tmp_path / "A.csv"))
