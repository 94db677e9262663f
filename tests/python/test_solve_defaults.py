"""`solve` is right by default: penalties do not fool it, and a cut loses nothing."""

import itertools
import json
import os
import pickle
import random
import resource
import signal
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import h5py
import pytest

import nearnash as nn

FORBIDDEN = Path(__file__).resolve().parents[1] / "data" / "faults" / "forbidden_move.nfg"
ENDLESS = {"method": "pool", "target": 1e-300}


def answer(nearnash, *arguments, status=0, **options):
    return json.loads(nearnash(*arguments, "--json", status=status, **options).stdout)


def write_tree(path, lines):
    path.write_text("\n".join(['EFG 2 R "" { "1" "2" } ""', *lines]))
    return path


def deal(count):
    return 'c "" 1 "" { ' + f'"" 1/{count} ' * count + "} 0"


def decide(player, infoset, actions):
    return f'p "" {player} {infoset + 1} "" {{ ' + '"" ' * actions + "} 0"


def capped_auction(penalty):
    """First-price, with ten values, and a penalty for bidding above one's value."""
    outcomes = itertools.count(1)
    yield deal(100)
    for values in itertools.product(range(10), repeat=2):
        yield decide(1, values[0], 12)
        for first in range(12):
            yield decide(2, values[1], 12)
            for bids in ((first, second) for second in range(12)):
                won = [Fraction(bid == max(bids), bids.count(max(bids))) for bid in bids]
                a, b = (
                    -penalty if bid > value + 1 else Fraction(value + 1 - bid, 10) * share
                    for value, bid, share in zip(values, bids, won, strict=True)
                )
                yield f't "" {next(outcomes)} "" {{ {a} {b} }}'


def test_a_forbidden_move_does_not_loosen_the_target(nearnash):
    found = answer(nearnash, "solve", FORBIDDEN)
    assert found["stakes"] == [6, 6]
    for strategy in found["equilibria"][0]["profile"]:
        assert strategy == pytest.approx([1 / 2, 1 / 6, 1 / 3, 0], abs=1e-12)
    assert answer(nearnash, "check", FORBIDDEN)["stakes"] == [6, 6]
    assert answer(nearnash, "verify", FORBIDDEN)["stakes"] == [6, 6]


@pytest.mark.parametrize("options", [[], ["--target", 1e-9], ["--method", "path"]])
def test_a_capped_auction_has_the_values_of_one_with_a_mild_cap(nearnash, tmp_path, options):
    path = write_tree(tmp_path / "auction.efg", capped_auction(10**9))
    found = answer(nearnash, "solve", path, *options)
    assert found["gap"] <= 1e-9
    assert found["values"] == pytest.approx([0.174667] * 2, abs=1e-6)


def test_a_shift_that_a_penalty_hides_keeps_the_digits_of_the_file(nearnash, tmp_path):
    a, b, c = (10**12 + Fraction(k, 7) for k in (2, 0, 1))
    path = tmp_path / "shifted.nfg"
    path.write_text(f'NFG 1 R "" {{ "" "" }} {{ 3 2 }}\n{a} 0 {b} 4 0 0 {b} 1 {c} 0 0 0\n')
    profile = answer(nearnash, "solve", path)["equilibria"][0]["profile"]
    assert profile[1] == pytest.approx([1 / 3, 2 / 3], abs=1e-12)


def test_a_target_under_the_rounding_says_so(nearnash):
    done = nearnash("solve", "kuhn:players=3", "--target", 1e-30, status=3)
    assert "finer than the rounding of the payoffs" in done.stdout


def test_the_bound_of_the_path_is_never_under_the_exact_gap(nearnash, tmp_path):
    path = tmp_path / "grid.h5"
    nearnash("run", "--game", "kuhn:players=3", "--solvers", "path", "-o", path)
    exact = nn.verify("kuhn:players=3", nn.solve("kuhn:players=3", method="path"), exact=True).gap
    with h5py.File(path) as results:
        assert exact < Fraction(results["c1"][0, 0, 0]) < 1e-13


def test_a_cut_leaves_no_subgame_unlearned(nearnash, tmp_path):
    """Forty signalling games, of which the time allows only the first few to be solved."""
    draw, outcomes, lines = random.Random(0), itertools.count(1), [deal(40)]
    for game in range(40):
        lines.append(deal(12).replace('"" 1 ""', '"" 2 ""'))
        for kind in range(12):
            lines.append(decide(1, 12 * game + kind, 10))
            for message in range(10):
                lines.append(decide(2, 10 * game + message, 10))
                for sender in draw.choices(range(1000), k=10):
                    receiver = draw.randint(0, 500) - sender
                    lines.append(f't "" {next(outcomes)} "" {{ {sender} {receiver} }}')
    path = write_tree(tmp_path / "signals.efg", lines)
    stop = {"time_limit": 1, "threads": 1, "progress": False}
    with pytest.warns(UserWarning, match="not reached"):
        found = nn.solve(path, target=1e-300, **stop)
    assert found.gap < nn.verify(path).gap / 4
    assert found.subgame_gap == pytest.approx(nn.verify(path, found).subgame_gap)


def test_an_output_that_cannot_be_written_is_refused_first(nearnash):
    command = ["solve", "leduc:players=3", "--method", "pool", "--target", 0]
    refusal = nearnash(*command, "-o", "/proc/answer.ne", status=2, timeout=60).stderr
    assert "cannot be written" in refusal


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGXCPU, signal.SIGUSR2])
def test_any_terminating_signal_keeps_the_best_profile(nearnash, tmp_path, number):
    path = tmp_path / "best.ne"
    command = [nearnash.path, "solve", "leduc", "--method", "pool", "--target", "0", "-o", path]
    terminal, screen = os.openpty()  # A terminal gets its first progress at once.
    with subprocess.Popen(
        command,
        stdout=subprocess.DEVNULL,
        stderr=screen,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        os.read(terminal, 1)
        process.send_signal(number)
    os.close(terminal)
    os.close(screen)
    assert process.returncode == 128 + number
    assert nn.verify("leduc", path).gap < 1


def test_ctrl_c_in_python_carries_the_best_profile():
    def interrupt(fraction, detail):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as caught:
        nn.solve("leduc", **ENDLESS, progress=interrupt)
    best = caught.value.solution
    assert (best.reached, best.stop) == (False, "interrupted")
    assert best.gap == pytest.approx(nn.verify("leduc", best).gap)
    assert best.gap < 1


def test_lack_of_memory_keeps_the_best_profile(nearnash, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (200_000_000, 200_000_000))

    path = tmp_path / "best.ne"
    # With nine players, each terminal takes ten times as much in the Newton matrix as in the tree.
    game = "random_tree:players=9,depth=9,actions=2,signals=2"
    command = ["solve", game, "--method", "path", "--threads", 1, "-o", path]
    found = answer(nearnash, *command, status=3, preexec_fn=limit)
    assert found["stop"] == "out_of_memory"
    assert path.read_text().startswith("NE,")


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two cores")
def test_a_forked_process_has_threads_of_its_own():
    script = """
import os, nearnash as nn
def work():
    counts = []
    def count(fraction, detail):
        counts.append(len(os.listdir("/proc/self/task")))
        raise KeyboardInterrupt
    try:
        nn.solve("leduc:ranks=5", method="pool", target=0, threads=2, progress=count)
    except KeyboardInterrupt:
        return counts[0]
work()
if os.fork() == 0:
    os._exit(work())
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    package = {"PYTHONPATH": str(Path(nn.__file__).parents[1]), "OPENBLAS_NUM_THREADS": "1"}
    threads = subprocess.check_output([sys.executable, "-c", script], env=os.environ | package)
    assert int(threads) == 3  # The caller's, the search's and a worker.


def test_exploitability_is_the_mean_gain(nearnash):
    found = answer(nearnash, "solve", "leduc", "--exploitability", 0.01)
    assert found["exploitability"] == pytest.approx(sum(found["gains"]) / 2)
    assert found["exploitability"] <= 0.01
    assert answer(nearnash, "verify", "kuhn", "--exact")["exact"]["exploitability"] == "11/24"
    assert nn.solve("leduc", exploitability=0.01).exploitability == found["exploitability"]


def test_the_text_lists_the_actions_that_are_played(nearnash):
    rows = [line.split() for line in nearnash("solve", FORBIDDEN).stdout.splitlines()]
    first = rows.index(["player", "action", "probability"]) + 1
    assert rows[first : first + 4] == [
        ["A", "1", "0.5"],
        ["2", "0.166667"],
        ["3", "0.333333"],
        ["B", "1", "0.5"],
    ]
    text = nearnash("solve", "leduc").stdout
    assert len(text.splitlines()) < 50
    assert "-o FILE.csv" in text


def test_every_equilibrium_has_its_values_and_gains():
    found = nn.solve([[[3, 0], [0, 2]], [[2, 0], [0, 3]]], equilibria=3).equilibria
    assert sorted(one.values[0] for one in found) == pytest.approx([1.2, 2, 3])
    assert all(one.gap == max(one.gains) < 1e-9 for one in found)
    assert pickle.loads(pickle.dumps(found[1])).values == found[1].values
