"""What `report` counts as solved follows each player's stakes, whatever else is in its range."""

import numpy as np
import pytest

import nearnash as nn

# Most learners never forget the regret of their first round, in which they meet the penalty.
FORGETFUL = "dcfr+_a0_w16"
SOLVERS = f"pcfr+,{FORGETFUL},path"
THRESHOLD = 1e-5


def penalised(payoffs, random):
    """Each player gains an action that costs it dearly, and has its payoffs rescaled and shifted.

    Returns the arrays, and each player's range without the penalty.
    """
    arrays, ranges = [], []
    for player, own in enumerate(payoffs):
        padded = np.pad(own, (0, 1), mode="edge")
        np.moveaxis(padded, player, 0)[-1] = -np.ptp(own) * 10.0 ** random.integers(3, 13)
        scale = 10.0 ** random.integers(-4, 5)
        arrays.append(scale * (padded + random.integers(-100, 100)))
        ranges.append(scale * np.ptp(own))
    return arrays, np.array(ranges)


@pytest.mark.parametrize("measures", ["gap", "c1"])
def test_an_instance_that_is_plainly_unsolved_never_counts(tmp_path, measures):
    random = np.random.default_rng(11)
    shapes = [(2, 5, 5)] * 12 + [(3, 3, 3, 3)] * 6
    games = [penalised(random.uniform(-1, 1, shape), random) for shape in shapes]
    options = {"solvers": SOLVERS, "iterations": 1024, "checkpoints": 8, "measures": measures}
    done = nn.run(*(arrays for arrays, _ in games), **options, output=tmp_path / "g.h5")
    verdicts = []
    for solvers in [None, *SOLVERS.split(",")]:
        report = nn.report(done, solvers=solvers)
        assert report.summary["violations"] == 0
        for row, (arrays, ranges) in zip(report["selected"].itertuples(), games, strict=True):
            # The profile that is exported is the one that was judged.
            strategy = nn.read_strategy(done, game=row.game, solvers=solvers)
            gains = np.array(nn.verify(arrays, strategy).gains)
            assert gains.max() == pytest.approx(row.gap)
            worst = (gains / ranges).max()
            assert row.solved == (worst <= THRESHOLD) or THRESHOLD / 2 < worst < 2 * THRESHOLD
            assert row.solved or not row.certified
            verdicts.append(row.solved)
    assert 0 < sum(verdicts) < len(verdicts)


def test_a_learner_that_settles_on_a_pure_equilibrium_counts(tmp_path):
    random = np.random.default_rng(12)
    dilemma = np.array([[3.0, 0], [5, 1]])
    games = [penalised([dilemma, dilemma.T], random)[0] for _ in range(12)]
    done = nn.run(*games, solvers=FORGETFUL, iterations=256, output=tmp_path / "g.h5")
    assert nn.report(done).summary["solved"] == 12


def test_a_pool_certifies_what_its_members_do_beside_a_lopsided_player(tmp_path):
    random = np.random.default_rng(13)
    games = []
    for _ in range(6):
        small = np.repeat(random.uniform(-1, 1, (4, 4, 1)), 2, axis=2)
        games.append([small, -small, np.broadcast_to([1e12, 0], small.shape)])
    done = nn.run(*games, solvers="pool16", iterations=4096, output=tmp_path / "g.h5")
    report = nn.report(done)
    assert report.summary["solved"] == report["solvers"]["certified"].max() == 6
    assert report["selected"]["stakes_3"].tolist() == [1e12] * 6
    assert "stakes run from" in repr(report)
