from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import stratnet as sn

GRID = {"rule": ["greedy", "boltzmann"], "balance": [1, 0, 0.5], "peer_weight": [0.5, "uniform"]}


def swept(grid, trials=3):
    fixed = {"agents": 20, "rounds": 10, "strategies": 4}
    return sn.sweep(
        {"model": "metagame", "trials": trials, "fixed": fixed, "grid": grid}, workers=1
    )


@pytest.fixture(scope="module")
def cube():
    return swept(GRID)


def test_a_heat_map_holds_the_means_of_the_runs_in_its_slice(cube):
    runs = cube.to_frame().query("rule == 'boltzmann'")
    means = runs.groupby(["balance", "peer_weight"], sort=False)["diversity"].mean()
    for x, y, turn in (
        ("peer_weight", "balance", np.array),
        ("balance", "peer_weight", np.transpose),
    ):
        ax = Figure().subplots()
        sn.plot.heatmap(cube, "diversity", x, y, at={"rule": "boltzmann"}, ax=ax)
        np.testing.assert_allclose(ax.images[0].get_array(), turn(means.to_numpy().reshape(3, 2)))
        assert ax.get_xlabel() == f"{x} (at rule boltzmann)"


def test_lines_run_in_order_with_their_intervals(cube):
    sn.plot.sweep(cube, "diversity", ax=(ax := Figure().subplots()))
    rows = cube.means.query("rule == 'greedy' and peer_weight == 0.5").sort_values("balance")
    np.testing.assert_allclose(ax.lines[0].get_ydata(), rows["diversity"])
    bars = np.array(ax.collections[0].get_segments())[..., 1]
    np.testing.assert_allclose(bars, rows[["diversity_low", "diversity_high"]])
    assert ax.get_xlabel() == "balance (at peer_weight 0.5)"


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"metric": "top"}, "top_share"),
        ({"x": "skill"}, "not in the grid"),
        ({"x": "rule", "y": "rule"}, "named twice"),
        ({"at": {"rule": "wise"}}, "greedy and boltzmann"),
        ({"at": {"rule": "greedy", "balance": 0}}, "two settings"),
    ],
)
def test_a_wrong_name_is_explained(cube, keywords, words):
    with pytest.raises(sn.InputError, match=words):
        sn.plot.heatmap(cube, **keywords)


@pytest.mark.parametrize(("grid", "figures"), [({}, 0), ({"rule": GRID["rule"]}, 4)])
def test_a_small_grid_with_one_trial_has_a_page(grid, figures, tmp_path):
    result = swept(grid, trials=1)
    html = sn.write_report(result, tmp_path / "report.html").read_text("utf-8")
    assert html.count("<figure") == figures
    assert f"{result.means['diversity'].max():.3g}" in html
    assert len(sn.plot.sweep(result).axes[0].lines) == 1


def test_failures_are_listed_as_text_and_the_page_fits_a_phone(open_report, cube):
    means = cube.means.copy()
    means.loc[0, ["runs", *means.columns[4:]]] = [0, *[np.nan] * len(means.columns[4:])]
    broken = replace(cube, failed=3, causes={"<b>Out of memory</b>": 3}, means=means)
    page = open_report(replace(broken, metrics=cube.metrics[:1]))
    cells = page.locator("#failed-runs tbody tr > *").all_inner_texts()
    assert cells == ["<b>Out of memory</b>", "3", "greedy", "1", "0.5", "3"]
    assert page.locator("#heat-maps figure").count() == 2
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_sweep_in_which_every_run_failed_has_a_page(cube, tmp_path):
    means = cube.means[[*GRID]].assign(runs=0)
    failed = replace(cube, failed=36, causes={"No memory.": 36}, means=means, metrics=())
    html = sn.write_report(failed, tmp_path / "report.html").read_text("utf-8")
    assert "No memory." in html
    assert "<figure" not in html


def test_a_large_grid_has_a_small_page(cube, tmp_path):
    grid = {name: np.linspace(0, 1, 300).tolist() for name in ("balance", "bandwidth")}
    means = pd.MultiIndex.from_product(grid.values(), names=grid).to_frame(index=False)
    noise = np.random.default_rng(0).random(len(means))
    means = means.assign(runs=3, ndcg=noise, ndcg_low=noise - 0.1, ndcg_high=noise + 0.1)
    spec = cube.spec.model_copy(update={"grid": grid})
    large = replace(cube, spec=spec, runs=270_000, means=means, metrics=("ndcg",))
    path = sn.write_report(large, tmp_path / "report.html")
    assert "The first 200 of 90,000 grid points" in path.read_text("utf-8")
    assert path.stat().st_size < 1_500_000
