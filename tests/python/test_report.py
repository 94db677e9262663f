"""`report`, `export` and `list` on real runs, against figures recomputed from the exported CSV."""

import csv
import io
import json

import numpy as np
import pytest
from scipy.stats import binomtest

GRID = ["--game", "biased_leduc", "--seeds", "62-65", "--solvers", "pool7,rm+_sim_w1"]
GRID += ["--iterations", 256, "--checkpoints", 8]


def rows(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def report(nearnash, path, *options):
    return json.loads(nearnash("report", path, "--json", *options).stdout)


def table(nearnash, path, name, *options):
    return report(nearnash, path, "--table", name, *options)["tables"][name]["rows"]


@pytest.fixture(scope="module")
def grid(nearnash, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "grid.h5"
    nearnash("run", *GRID, "--measures", "all", "-o", path)
    return path


@pytest.fixture(scope="module")
def checkpoints(nearnash, grid):
    return rows(nearnash("export", grid, "--table", "checkpoints"))


def smallest(checkpoints, column):
    """Each instance's row with the smallest value in the column."""
    ranked = sorted(checkpoints, key=lambda r: (float(r[column]), int(r["iteration"]), r["solver"]))
    best = {row["params"]: row for row in reversed(ranked)}
    return [best[params] for params in sorted(best)]


@pytest.mark.parametrize("rule", ["c1", "c0", "aligned", "c_md"])
def test_counts_follow_from_the_checkpoints(nearnash, grid, checkpoints, rule):
    best = smallest(checkpoints, rule)
    selected = rows(nearnash("export", grid, "--table", "selected", "--rule", rule))
    assert [(r["solver"], r["iteration"]) for r in selected] == [
        (r["solver"], r["iteration"]) for r in best
    ]
    threshold = float(np.median([float(r["gap"]) for r in best]))
    found = report(nearnash, grid, "--rule", rule, "--threshold", threshold)
    assert (found["complete"], found["instances"], found["violations"]) == (True, 4, 0)
    assert found["solved"] == 2
    assert found["certified"] == sum(float(r[rule]) <= threshold for r in best)
    interval = binomtest(2, 4).proportion_ci(method="wilson")
    counts = found["tables"]["pools"]["rows"][3]
    assert (counts["low"], counts["high"]) == pytest.approx((interval.low, interval.high))


def test_ratios_and_curves_match_numpy(nearnash, grid, checkpoints):
    ratios = [float(r["c1"]) / float(r["gap"]) for r in checkpoints]
    first = table(nearnash, grid, "certificates")[0]
    assert [first["p10"], first["median"]] == pytest.approx(np.quantile(ratios, [0.1, 0.5]))
    last = [r for r in table(nearnash, grid, "curves") if r["column"] == "gap"][-1]
    run = (last["solver"], str(last["iteration"]))
    gaps = [float(r["gap"]) for r in checkpoints if (r["solver"], r["iteration"]) == run]
    assert [last["q25"], last["q75"]] == pytest.approx(np.quantile(gaps, [0.25, 0.75]))


def test_pinsker_is_exported_as_a_bound_only_where_it_is_one(checkpoints):
    for row in checkpoints:
        bound = "_sim_" in row["solver"]
        assert (bool(row["pinsker"]), bool(row["pinsker_diagnostic"])) == (bound, not bound)


@pytest.mark.parametrize("form", ["text", "markdown", "csv"])
def test_every_table_prints(nearnash, grid, form):
    listed = json.loads(nearnash("list", "tables", "--json").stdout)["tables"]["tables"]["rows"]
    of_other_grids = {"claims", "boards", "board_means", "frequencies"}
    names = [row["name"] for row in listed if row["name"] not in of_other_grids]
    text = nearnash("report", grid, "--table", ",".join(names), "--format", form).stdout
    assert "held-out" in text
    assert "nan" not in text.replace(",", " ").split()


@pytest.mark.parametrize(("iterate", "column"), [("average", "c1"), ("current", "current_gap")])
def test_an_exported_profile_has_the_recorded_gap(
    nearnash, grid, checkpoints, tmp_path, iterate, column
):
    best = smallest(checkpoints, column)[1]
    chosen = ["--seeds", 63, "--iterate", iterate]
    nearnash("export", grid, *chosen, "--profile", tmp_path / "p.ne")
    nearnash("export", grid, *chosen, "--profile", tmp_path / "p.ne", status=2)
    nearnash("export", grid, *chosen, "--table", "strategies", "-o", tmp_path / "p.csv")
    for name in ["p.ne", "p.csv"]:
        done = nearnash("verify", "biased_leduc:seed=63", "--profile", tmp_path / name, "--json")
        recorded = float(best["gap" if iterate == "average" else column])
        assert json.loads(done.stdout)["gap"] == pytest.approx(recorded, rel=1e-9)


def test_a_shard_is_reported_as_unfinished(nearnash, tmp_path):
    path = tmp_path / "shard.h5"
    nearnash("run", *GRID, "--shard", "0/2", "-o", path)
    found = report(nearnash, path, "--threshold", 100)
    assert (found["complete"], found["shard_complete"], found["unsolved"]) == (False, True, 0)
    done = nearnash("export", path)
    assert "unfinished" in done.stderr
    assert len(rows(done)) == 8 * found["finished_runs"]


def test_an_instance_ended_by_stop_at_is_complete(nearnash, tmp_path):
    path = tmp_path / "stopped.h5"
    nearnash("run", *GRID, "--stop-at", 0.1, "-o", path)
    found = report(nearnash, path, "--threshold", 0.1)
    assert (found["complete"], found["certified"]) == (True, 4)
    assert all(
        int(r["iterations"]) < 256 for r in rows(nearnash("export", path, "--table", "costs"))
    )


def test_an_experiment_finds_games_beside_its_file(nearnash, tmp_path):
    nearnash("convert", "biased_shapley", tmp_path / "=a|b.nfg")
    (tmp_path / "mine.toml").write_text('games = "=a|b.nfg"\nsolvers = ["rm+", "path"]\n')
    nearnash("run", tmp_path / "mine.toml", "--iterations", 8, "-o", tmp_path / "far.h5")
    nearnash("run", "mine.toml", "--iterations", 8, "-o", "near.h5", cwd=tmp_path)
    (selected,) = rows(nearnash("export", tmp_path / "near.h5", "--table", "selected"))
    assert (selected["game"], selected["solver"], selected["iteration"]) == (
        "'=a|b.nfg",
        "path",
        "",
    )
    assert report(nearnash, tmp_path / "far.h5")["certified"] == 1


def test_the_claims_on_irprm_show(nearnash, tmp_path):
    path = tmp_path / "irprm.h5"
    game = ["--game", "stacked_matrix", "--seeds", "0-7"]
    nearnash("run", "irprm", *game, "--iterations", 16384, "-o", path)
    claims = table(nearnash, path, "claims")
    assert len(claims) == 4 * 6
    assert all(row["shown"] for row in claims)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "--table", "pool"], "pools"),
        (["report", "--table", "claims"], "irprm+_sim_w0"),
        (["report", "--rule", "best"], "oracle"),
        (["report", "--solvers", "dcfr"], "no runs of dcfr_alt_w2"),
        (["report", "--threshold", "nan"], "threshold"),
        (["export", "--table", "gaps"], "checkpoints"),
        (["export", "--table", "strategies", "--rule", "c0"], "rule c1"),
    ],
)
def test_a_refusal_names_the_choices(nearnash, grid, arguments, message):
    done = nearnash(arguments[0], grid, *arguments[1:], status=2)
    assert message in done.stderr
    assert not done.stdout


def test_export_never_replaces_the_results(nearnash, grid):
    nearnash("export", grid, "-o", grid, "--force", status=2)
    assert report(nearnash, grid)["complete"]


def test_list(nearnash):
    text = nearnash("list").stdout
    assert all(name in text for name in ["biased_leduc", "beta", "dprm+", "lam", "pool16", "irprm"])
    assert "iterations = 65_536" in nearnash("list", "sheriff").stdout


def test_an_experiments_labels_and_sets_go_with_its_results(nearnash, tmp_path):
    grid = 'games = "sheriff"\nseeds = "0-2"\nsolvers = "cfr+,dcfr"\niterations = 4\n[report]\n'
    (tmp_path / "e.toml").write_text(grid + 'overview = "pie"\n')
    run = ["run", tmp_path / "e.toml", "-o", tmp_path / "e.h5"]
    assert "e.toml:6: unknown overview" in nearnash(*run, status=2).stderr
    for label in ["CFR+", "Tammelin's \\u03b1"]:  # Running it again only changes the label.
        presentation = f'sets = ["b=2", "a=0-1"]\nlabels = {{"cfr+" = "{label}", sheriff = "S"}}'
        (tmp_path / "e.toml").write_text(grid + presentation)
        nearnash(*run)
    found = report(nearnash, tmp_path / "e.h5")["tables"]
    assert next(iter(found)) == "exploitability"
    assert found["exploitability"]["columns"] == ["solver", "label", "S"]
    assert found["exploitability"]["rows"][0]["label"] == "Tammelin's \u03b1"
    assert [row["set"] for row in table(nearnash, tmp_path / "e.h5", "sets")] == ["b", "a"]
