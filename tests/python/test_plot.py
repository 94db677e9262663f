"""The figures, the HTML report and their command."""

import re
import shutil

import matplotlib
import numpy as np
import pytest

import nearnash as nn

matplotlib.use("agg")

SOLVERS = ["irprm+_sim_w0", "pcfr+_alt_w2"]


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    path = tmp_path_factory.mktemp("plot") / "grid.h5"
    options = {"iterations": 512, "checkpoints": 8, "spacing": "log", "measures": "all"}
    return nn.run("sheriff", seeds=range(5), solvers=SOLVERS, **options, output=path).path


def line(figure, label, panel=0):
    (found,) = [line for line in figure.axes[panel].lines if line.get_label() == label]
    return np.asarray(found.get_ydata(), float)


def test_the_lines_are_the_files_medians(grid):
    results = nn.open(grid).sel(solver=SOLVERS[1])
    for drawn, values in [
        (line(nn.plot.curves(grid), "exact gap", 1), results["gap"]),
        (line(nn.plot.curves(grid), "$C_1$", 1), results["c1"]),
        (line(nn.plot.average(grid), SOLVERS[1]), results["nashconv"]),
        (line(nn.plot.norm(grid), SOLVERS[1]), results["player_regret_norm"].max("player")),
        (line(nn.plot.regret(grid), SOLVERS[1]), results["player_external_regret"].max("player")),
    ]:
        assert drawn == pytest.approx(values.median("instance").values)


def test_pinsker_is_not_drawn_as_a_bound_where_it_is_none(grid):
    figure = nn.plot.curves(grid)
    assert len(line(figure, "Pinsker", 0)) == len(line(figure, "Pinsker (no bound)", 1)) == 8


def test_the_command_writes_every_figure_and_replaces_nothing(nearnash, grid, tmp_path):
    nearnash("plot", grid, "-o", tmp_path)
    assert {path.stem for path in tmp_path.iterdir()} == set(nn.plot.FIGURES)
    assert all(path.read_bytes().startswith(b"%PDF") for path in tmp_path.iterdir())
    (tmp_path / "norm.pdf").write_text("mine")
    assert "--force" in nearnash("plot", grid, "--figures", "norm", "-o", tmp_path, status=2).stderr
    assert (tmp_path / "norm.pdf").read_text() == "mine"


def test_what_cannot_be_drawn_is_refused_with_the_cause(tmp_path):
    path = nn.run("kuhn", "sheriff", solvers=SOLVERS, iterations=8, output=tmp_path / "g.h5")
    with pytest.raises(nn.InputError, match="choose one game from kuhn, sheriff"):
        nn.plot.curves(path)
    with pytest.raises(nn.InputError, match="did not record"):
        nn.plot.save(path, tmp_path / "out", figures="norm")
    with pytest.raises(nn.InputError, match="choose from compute"):
        nn.plot.save(path, tmp_path / "out", figures="pie")
    written = nn.plot.save(path, tmp_path / "out", figures="parameters", format="png")
    assert [figure.name for figure in written] == ["parameters.png"]


def test_each_size_of_a_family_and_the_files_get_their_own_figures(tmp_path):
    sizes = [f"random_matrix:actions={n}x{n}" for n in (2, 3)]
    options = {"seeds": "0-1", "solvers": SOLVERS[0], "iterations": 64, "checkpoints": 4}
    nn.run(*sizes, [np.eye(2), -np.eye(2)], **options, output=tmp_path / "g.h5")
    paths = nn.plot.save(tmp_path / "g.h5", tmp_path / "out", figures="average", format="svg")
    assert [path.stem for path in paths] == [
        "average-1-random_matrix_actions_2x2",
        "average-2-random_matrix_actions_3x3",
        "average-3-files",
    ]


def test_a_shard_with_no_runs_has_nothing_to_plot(nearnash, tmp_path):
    done = nn.run("kuhn", solvers=SOLVERS[0], iterations=4, shard=(2, 3), output=tmp_path / "g.h5")
    assert "nothing to plot" in nearnash("plot", done.path, "-o", tmp_path, status=2).stderr


def test_the_page_is_self_contained_and_keeps_text_as_text(nearnash, tmp_path):
    hostile = tmp_path / "<b onclick=x>$\\bad$.efg"
    nn.load("kuhn").save(tmp_path / "kuhn.efg")
    shutil.move(tmp_path / "kuhn.efg", hostile)
    done = nn.run(hostile, np.ones((2, 2)), solvers=SOLVERS, iterations=8, output=tmp_path / "g.h5")
    nearnash("plot", done.path, "-o", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;b onclick" in page
    assert "<b " not in page
    assert set(re.findall(r'(?:src|href)="([^:]*)', page)) == {"data"}
