"""Rules from text and the sampling solvers, through the command and the package."""

import csv
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import nearnash as nn

ROOT = Path(__file__).resolve().parents[2]
BOLD = "parameter boost = 2\nstate R\nR = max(R + r, 0)\nplay max(R + boost * r, 0)\n"
SHORT = ["--iterations", 50, "--checkpoints", 5, "--threads", 1]


def curves(nearnash, path, column="nashconv"):
    """By solver, in the order of instances and iterations."""
    found = {}
    for row in csv.DictReader(nearnash("export", path).stdout.splitlines()):
        found.setdefault(row["solver"], []).append(float(row[column]))
    return found


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_rule_file_follows_its_built_in_twin(nearnash, tmp_path, encoding):
    rule, output = tmp_path / "bold.rule", tmp_path / "out.h5"
    rule.write_text("# Émile's\n" + BOLD, encoding=encoding, newline="\r\n")
    grid = ["--game", "biased_leduc", "--seeds", "0-4", "--solvers", "bold_alt_w2_boost1,pcfr+"]
    nearnash("run", *grid, "--rule-file", rule, *SHORT, "-o", output)
    found = curves(nearnash, output, "c1")
    assert found["bold_alt_w2_boost1"] == found["pcfr+_alt_w2"]


def test_the_results_file_holds_the_rule(nearnash, tmp_path):
    rule, first, again = tmp_path / "bold.rule", tmp_path / "first.h5", tmp_path / "again.h5"
    rule.write_text(BOLD)
    run = ["run", "--game", "kuhn", "--rule-file", rule, *SHORT, "-o", first]
    nearnash(*run)
    rule.write_text(BOLD.replace("boost * r", "r / boost"))
    nearnash(*run, status=2)
    nearnash(*run[:-1], rule, "--force", status=2)
    rule.unlink()
    nearnash("run", first, "-o", again)
    assert list(curves(nearnash, again)) == ["bold_alt_w2_boost2"]
    assert curves(nearnash, again) == curves(nearnash, first)
    assert "bold" in nearnash("report", again, "--solvers", "bold").stdout


def test_rules_and_samplers_continue_bit_for_bit(nearnash, tmp_path):
    grid = ["run", "--game", "leduc", "--solvers", "oomd,mccfr-es_seed1,mccfr-os", "--threads", 1]
    nearnash(*grid, "--iterations", 100, "--checkpoints", 2, "-o", tmp_path / "whole.h5")
    for iterations in [50, 100]:
        schedule = ["--iterations", iterations, "--checkpoints", iterations // 50]
        nearnash(*grid, *schedule, "-o", tmp_path / "grown.h5")
    assert curves(nearnash, tmp_path / "grown.h5") == curves(nearnash, tmp_path / "whole.h5")


def test_a_slurm_job_runs_the_rule_as_submitted(nearnash, tmp_path):
    rule, output = tmp_path / "bold.rule", tmp_path / "out.h5"
    rule.write_text(BOLD)
    grid = ["--game", "kuhn", "--rule-file", rule, "--iterations", 50]
    nearnash("run", *grid, "-o", tmp_path / "direct.h5")
    nearnash("slurm", *grid, "--shards", 1, "-o", output)
    rule.write_text("play 1")
    (script,) = tmp_path.rglob("job.sh")
    task = {"SLURM_ARRAY_TASK_ID": "0", "SLURM_CPUS_ON_NODE": "1"}
    for step in ["shard", "merge"]:
        subprocess.run(["bash", script, step], env=os.environ | task, check=True)
    assert curves(nearnash, output) == curves(nearnash, tmp_path / "direct.h5")


def test_an_experiment_sweeps_its_rules(nearnash, tmp_path):
    (tmp_path / "bold.rule").write_text(BOLD)
    (tmp_path / "e.toml").write_text(
        'games = "kuhn"\niterations = 4\nrule_files = "bold.rule"\n'
        '[rules]\nmy_rule = """\nparameter k = 1\nplay x + k\n"""\n'
        '[[solver]]\nrule = "my_rule"\nk = [1, 2]\n'
        '[[solver]]\nrule = "mmd"\nalpha = 0.5\n'
    )
    nn.run(experiment=tmp_path / "e.toml", rules={"still": "play x"}, output=tmp_path / "e.h5")
    assert list(curves(nearnash, tmp_path / "e.h5")) == [
        "my_rule_alt_w2_k1",
        "my_rule_alt_w2_k2",
        "mmd_alt_w0_eta1_alpha0.5",
        "still_alt_w2",
        "bold_alt_w2_boost2",
    ]


def test_a_label_goes_to_every_solver_of_a_rule_with_an_underscore(tmp_path):
    options = {"solvers": "bold_v2,bold_v2_boost1,bold", "iterations": 2}
    rules, output = {"bold": BOLD, "bold_v2": BOLD}, tmp_path / "g.h5"
    done = nn.run("kuhn", "liars_dice:sides=2", rules=rules, output=output, **options)
    report = nn.report(done, labels={"bold_v2": "V2", "bold": "V1"})
    assert list(report["exploitability"]["label"]) == ["V2, boost=2", "V2, boost=1", "V1"]
    assert "stakes are 2 outside the papers' families" in repr(report)


def test_a_mistake_is_refused_with_its_place(nearnash, tmp_path):
    rule, output = tmp_path / "bold.rule", tmp_path / "out.h5"
    rule.write_text(BOLD.replace("boost *", "bost *"))
    cause = "4:14: unknown name 'bost' (did you mean 'boost'?)"
    done = nearnash("run", "--game", "kuhn", "--rule-file", rule, "-o", output, status=2)
    assert f"{rule}:{cause}" in done.stderr
    with pytest.raises(nn.InputError, match=re.escape(f"mine:{cause}")):
        nn.run("kuhn", rules={"mine": rule.read_text()}, output=output)
    with pytest.raises(nn.InputError, match=re.escape(f"{rule}:{cause}")):
        nn.run("kuhn", rule_files=rule, output=output)
    assert not output.exists()


def test_a_bad_weight_fails_only_its_own_runs(nearnash, tmp_path):
    rule, output = tmp_path / "fragile.rule", tmp_path / "out.h5"
    rule.write_text("parameter last = 99\nstate R\nR += r\nplay max(R, 0) * sqrt(last - t)")
    grid = ["--game", "kuhn", "--rule-file", rule, "--solvers", "fragile,fragile_last25,cfr+"]
    done = nearnash("run", *grid, *SHORT, "-o", output, status=1)
    assert "the rule 'fragile' played a weight that is NaN in iteration 26" in done.stderr
    found = curves(nearnash, output)
    assert len(found["fragile_alt_w2_last99"]) == len(found["rm+_alt_w1"]) == 5
    (link := tmp_path / "link.h5").symlink_to(output)
    assert "fragile_alt_w2_last25 on kuhn" in nearnash("report", link).stdout
    assert "NaN in iteration 26" in nearnash("export", output).stderr
    nearnash("run", "--game", "kuhn", "--solvers", "cfr+", *SHORT, "-o", output, "--force")
    assert not list(tmp_path.glob("*.work"))


def test_shards_with_a_failed_run_merge_into_the_unsharded_file(nearnash, tmp_path):
    (tmp_path / "fragile.rule").write_text("play x * sqrt(25 - t)")
    grid = ["run", "--game", "kuhn", "--rule-file", tmp_path / "fragile.rule", *SHORT]
    grid += ["--solvers", "fragile,cfr+"]
    whole, merged, again, *parts = (tmp_path / f"{name}.h5" for name in "wma01")
    nearnash(*grid, "-o", whole, status=1)
    for i, part in enumerate(parts):
        subprocess.run([nearnash.path, *map(str, grid), f"--shard={i}/2", "-o", part], check=False)
    refusal = nearnash("merge", *parts, "-o", merged, status=2).stderr
    assert "--unfinished" in refusal and "iteration 26" in refusal
    assert "1 more pairs" in nearnash("merge", *parts, "--unfinished", "-o", merged).stderr
    with pytest.warns(UserWarning, match="1 pairs"):
        nn.merge(*parts, output=again, unfinished=True)
    assert "iteration 26" in nearnash("run", again, "-o", again, status=1).stderr
    assert curves(nearnash, merged) == curves(nearnash, again) == curves(nearnash, whole)
    assert len(curves(nearnash, merged)["fragile_alt_w2"]) == 2


def test_the_manual_gives_every_default(nearnash):
    page = (ROOT / "docs/solvers.md").read_text()
    listed = re.findall(r"^(\S+) +\1_(\S+)", nearnash("list", "solvers").stdout, re.M)
    assert ("dcfr", "alt_a1.5_b0_w2") in listed
    assert [rule for rule, default in listed if f"| `{rule}` | `{default}` |" not in page] == []
    assert nearnash("list", "mmd").stdout == (ROOT / "rules/mmd.rule").read_text()


def test_mmd_follows_openspiel(nearnash, tmp_path):
    pyspiel = pytest.importorskip("pyspiel")
    from open_spiel.python.algorithms import exploitability, mmd_dilated

    game = pyspiel.load_game("kuhn_poker")
    theirs = mmd_dilated.MMDDilatedEnt(game, alpha=0.1, stepsize=0.5)
    for _ in range(50):
        theirs.update_sequences()
    solver, output = "mmd_sim_w0_eta0.5_alpha0.1", tmp_path / "out.h5"
    nn.run("kuhn", solvers=solver, iterations=50, measures="current_gap", output=output)
    ours = curves(nearnash, output, "current_nashconv")[solver][-1]
    assert ours == pytest.approx(exploitability.nash_conv(game, theirs.get_policies()), rel=1e-9)


@pytest.mark.parametrize(
    ("ours", "theirs", "iterations"),
    [
        ("mccfr-es", "ExternalSamplingMCCFRSolver", 500),
        ("mccfr-os", "OutcomeSamplingMCCFRSolver", 2000),
    ],
)
def test_sampling_makes_openspiels_progress(nearnash, tmp_path, ours, theirs, iterations):
    pyspiel = pytest.importorskip("pyspiel")
    game, seeds, their_gaps = pyspiel.load_game("kuhn_poker"), range(40), []
    for seed in seeds:
        solver = getattr(pyspiel, theirs)(game, seed=seed)
        for _ in range(iterations):
            solver.run_iteration()
        their_gaps.append(pyspiel.nash_conv(game, solver.average_policy(), True))
    solvers, output = [f"{ours}_seed{seed}" for seed in seeds], tmp_path / "out.h5"
    nn.run("kuhn", solvers=solvers, iterations=iterations, checkpoints=1, output=output)
    logs = np.log([np.ravel(list(curves(nearnash, output).values())), their_gaps])
    error = np.sqrt(logs.var(axis=1, ddof=1).sum() / len(seeds))
    assert abs(logs[0].mean() - logs[1].mean()) < 3 * error < 0.35


@pytest.mark.slow
def test_the_published_curves_of_the_largest_leduc(nearnash, tmp_path):
    game, output = "leduc:ranks=12,raises=6", tmp_path / "out.h5"
    nn.run(game, solvers="cfr,cfr+,dcfr", iterations=10, checkpoints=10, output=output)
    found = curves(nearnash, output)
    with open(ROOT / "tests/data/reference/suite_curves.csv") as file:
        rows = [row for row in csv.DictReader(file) if row["game"] == game]
    assert len(rows) == 6
    for row in rows:
        nashconv = found[row["solver"]][int(row["iteration"]) - 1]
        assert nashconv / 2 == pytest.approx(float(row["exploitability"]), rel=1e-5)
