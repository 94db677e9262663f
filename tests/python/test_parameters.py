"""Parameters as coordinates and as columns, and a report that outlives its file."""

import pickle

import numpy as np
import pytest
import xarray as xr

import nearnash as nn

EXPERIMENT = """
games = ["leduc", "leduc:ranks=2", "biased_shapley:eta=0.25"]
solvers = ["pcfr+", "pcfr+_w1", "dcfr", "sprm+_eta10_seed3"]
iterations = 4

[[game]]
family = "biased_leduc"
beta = {from = 0, to = 1, count = 3}
"""


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("parameters")
    (folder / "sweep.toml").write_text(EXPERIMENT)
    return nn.run(experiment=folder / "sweep.toml", output=folder / "sweep.h5").path


def test_instances_are_selected_by_their_parameters(sweep):
    results = nn.open(sweep)
    assert results.sel(beta=0.5)["params"].item() == "beta=0.5"
    assert results.sel(ranks=3)["params"].item() == "players=2"  # A default counts too.
    assert results.sel(eta=0.25)["game"].item() == "biased_shapley"


def test_solvers_are_selected_by_short_names_and_by_their_parameters(sweep):
    gap = nn.open(sweep)["gap"]
    assert gap.sel(solver="pcfr+").equals(gap.sel(solver="pcfr+_alt_w2"))
    chosen = gap.isel(solver=[1, 3]).sel(solver=["sprm+", "pcfr+_w1"])
    assert chosen["solver"].values.tolist() == ["sprm+_alt_eta10_w2_seed3", "pcfr+_alt_w1"]
    assert gap.sel(rule="pcfr+")["w"].values.tolist() == [2, 1]
    assert gap.sel(a=1.5)["solver"].item() == "dcfr_alt_w2"
    assert gap.sel(solver_eta=10)["solver_seed"].item() == 3
    with pytest.raises(KeyError):
        gap.sel(solver="rm+")


def test_the_dataset_still_aligns_and_is_saved_as_any_other(sweep, tmp_path):
    results = nn.open(sweep)
    gap = results["gap"]
    weights = xr.DataArray([2, 3], coords={"solver": ["dcfr_alt_w2", "pcfr+"]})
    assert (gap * weights)["solver"].values.tolist() == ["dcfr_alt_w2"]
    assert (gap.isel(instance=[1, 2]) - gap).sizes["instance"] == 2
    assert xr.concat([gap.isel(solver=[0]), gap.isel(solver=slice(1, None))], "solver").equals(gap)
    assert pickle.loads(pickle.dumps(results)).equals(results)
    results.to_netcdf(tmp_path / "copy.nc")
    with xr.open_dataset(tmp_path / "copy.nc") as copy:
        assert np.array_equal(copy["gap"], gap)


def test_values_and_probabilities_are_those_of_the_selected_profile(nearnash, sweep):
    table = nn.report(sweep, game="biased_leduc", probabilities=[(2, 1, 1)])["values"]
    assert table["beta"].tolist() == [0, 0.5, 1]
    assert not table["solved"].any()
    strategy = nn.read_strategy(sweep, game="biased_leduc:beta=0.5")
    values = nn.verify("biased_leduc:beta=0.5", strategy).values
    assert table.loc[1, ["value_1", "value_2"]].tolist() == pytest.approx(values)
    assert table.loc[1, "P(2:1:1)"] == strategy[1][0]
    done = nearnash("report", sweep, "--game", "biased_shapley", "--probability", "1:x:y", status=2)
    assert "no game has the action '1:x:y'" in done.stderr


def test_a_pickled_report_needs_its_file_no_more(tmp_path):
    done = nn.run("kuhn", solvers="rm+", iterations=4, output=tmp_path / "g.h5")
    report = nn.report(done, threshold=0.5)
    copy = pickle.loads(pickle.dumps(report))
    done.path.unlink()
    assert (copy.summary, repr(copy), list(copy)) == (report.summary, repr(report), list(report))
    assert all(copy[name].equals(report[name]) for name in report)
