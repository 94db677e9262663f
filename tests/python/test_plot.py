"""The figures, the HTML report and their command."""

import re
import shutil

import matplotlib
import matplotlib.pyplot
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


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    matplotlib.pyplot.close("all")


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
    with pytest.raises(nn.InputError, match="no game 'leduc'; choose from kuhn, sheriff"):
        nn.plot.curves(path, game="leduc")
    with pytest.raises(nn.InputError, match="did not record"):
        nn.plot.save(path, tmp_path / "out", figures="norm")
    with pytest.raises(nn.InputError, match="choose from exploitability"):
        nn.plot.save(path, tmp_path / "out", figures="pie")
    with pytest.raises(nn.InputError, match="cannot be typeset"):
        nn.plot.exploitability(path, labels={"kuhn": r"$\bad$"})
    with pytest.raises(nn.InputError, match="no numeric parameter varies"):
        nn.plot.values(path)


@pytest.fixture(scope="module")
def games(nearnash, tmp_path_factory):
    """Two files, two sizes of a family, and two seeds of each size."""
    folder = tmp_path_factory.mktemp("games")
    nn.load("kuhn").save(folder / "a.efg")
    nn.load("kuhn:players=3").save(folder / "b.efg")
    sizes = [f"random_matrix:actions={n}x{n}" for n in (2, 3)]
    options = ["--seeds", "0-1", "--solvers", "rm+,dcfr_a1,dcfr_a2,dcfr_a3", "--iterations", 16]
    nearnash("run", "--game", "a.efg", "b.efg", *sizes, *options, "-o", "g.h5", cwd=folder)
    return folder / "g.h5"


def titles(figure):
    return [axes.get_title().replace("\n", " ") for axes in figure.axes]


def test_each_game_has_its_own_panel_whose_title_says_what_is_pooled(games):
    figure = nn.plot.exploitability(games)
    assert titles(figure) == [
        "a.efg",
        "b.efg",
        "random_matrix:actions=2x2 (median of 2 seeds)",
        "random_matrix:actions=3x3 (median of 2 seeds)",
    ]
    nashconv = nn.open(games)["nashconv"].sel(solver="rm+").values
    assert line(figure, "rm+_alt_w1", 0) == pytest.approx(nashconv[0] / 2)
    assert line(figure, "rm+_alt_w1", 1) == pytest.approx(nashconv[1] / 3)
    assert titles(nn.plot.average(games, game="a.efg")) == ["a.efg"]
    assert titles(nn.plot.compute(games, game="b.efg")) == ["b.efg", "b.efg"]
    assert len(nn.plot.ratios(games, game="random_matrix").axes) == 2


def colours(figure):
    return {line.get_label(): line.get_color() for line in figure.axes[0].lines}


def test_a_colour_stays_with_its_solver_and_tells_a_sweep_apart(games, grid):
    whole = colours(nn.plot.exploitability(games, game="a.efg"))
    assert len(set(whole.values())) == 4
    narrowed = colours(nn.plot.average(nn.report(games, game="b.efg", solvers="dcfr_a2")))
    assert narrowed == {"dcfr_alt_a2_w2": whole["dcfr_alt_a2_w2"]}
    assert not set(whole.values()) & set(colours(nn.plot.exploitability(grid)).values())


def test_labels_and_the_time_axis(nearnash, games, tmp_path):
    labels = {"rm+": "CFR$^+$", "dcfr": "DCFR", "a.efg": "Kuhn"}
    figure = nn.plot.exploitability(nn.report(games), game="Kuhn", x="seconds", labels=labels)
    assert list(colours(figure)) == ["CFR$^+$", "DCFR, a=1", "DCFR, a=2", "DCFR, a=3"]
    assert (titles(figure), figure.axes[0].get_xlabel()) == (["Kuhn"], "CPU seconds")
    assert np.all(np.diff(figure.axes[0].lines[0].get_xdata()) >= 0)
    options = ["--figures", "exploitability", "--game", "a.efg", "--label", "rm+=Mine"]
    nearnash("plot", games, *options, "-o", tmp_path / "mine.svg")
    assert "Mine" in (tmp_path / "mine.svg").read_text()


def test_bands_are_given_arrays_since_numpy_1_24_0_cannot_mask_a_series(grid, monkeypatch):
    given = []
    monkeypatch.setattr(matplotlib.axes.Axes, "fill_between", lambda _, *a, **k: given.extend(a))
    nn.plot.average(grid)
    assert set(map(type, given)) == {np.ndarray}


def test_only_what_is_solved_is_drawn_as_an_equilibrium(tmp_path):
    sweep = [f"biased_shapley:eta={eta}" for eta in (0.5, 0, 0.25)]
    done = nn.run(*sweep, solvers="path", output=tmp_path / "g.h5")
    figure = nn.plot.values(nn.report(done, probabilities=[("Row", "", "top")]))
    exact = [1 / (3 - eta) for eta in (0, 0.25, 0.5)]
    assert line(figure, "player 1") == pytest.approx(exact)
    assert line(figure, "P(Row::top)", 1) == pytest.approx(exact)
    short = nn.run(*sweep, solvers="rm+", iterations=2, output=tmp_path / "short.h5")
    assert np.isnan(line(nn.plot.values(short), "player 1")).tolist() == [False, True, True]


def test_errors_in_a_constant_are_not_drawn_as_a_trend(tmp_path):
    game = nn.build(lambda game, loss=1.0: [-loss * game.choose(0, [0, 1]), 0])
    options = {"solvers": "pcfr+", "iterations": 100, "output": tmp_path / "g.h5"}
    done = nn.run(game, sweep={"loss": [0.5, 1.5]}, **options)
    figure = nn.plot.values(nn.report(done, probabilities=[(1, "start", "0")]))
    assert 0 < np.ptp(line(figure, "player 1")) < np.ptp(figure.axes[0].get_ylim()) / 20
    assert np.ptp(figure.axes[1].get_ylim()) >= 1


def test_a_time_axis_with_two_powers_of_ten_labels_nothing_between(tmp_path):
    done = nn.run("kuhn", solvers="rm", iterations=40, output=tmp_path / "g.h5")
    assert len(nn.plot.exploitability(done).axes[0].get_xticks(minor=True)) == 0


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
