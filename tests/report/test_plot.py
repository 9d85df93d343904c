from itertools import combinations

import matplotlib as mpl
import networkx as nx
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

import stratnet as sn
from stratnet.report.plot.layout import positions

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing")
FIGURES = ["network", "preferences", "triads", "leanings"]


@pytest.fixture(scope="module")
def cliques():
    rng, team = np.random.default_rng(0), np.arange(60) // 10
    ties = rng.random((60, 60)) < np.where(team[:, None] == team, 0.6, 0.01)
    return sn.infer((ties & ~np.eye(60, dtype=bool)).astype(float), deviations="single")


def marks(figure, gid):
    lines = [line for line in figure.axes[0].lines if line.get_gid() == gid]
    return {tuple(xy) for line in lines for xy in line.get_xydata()}


@pytest.mark.parametrize("name", FIGURES)
def test_figures_save_in_each_format_and_leave_the_settings_alone(name, odd, tmp_path):
    before = dict(mpl.rcParams)
    figure = getattr(sn.plot, name)(odd)
    for suffix, start in {"svg": b"<?xml", "pdf": b"%PDF"}.items():
        figure.savefig(path := tmp_path / f"figure.{suffix}")
        assert path.read_bytes().startswith(start)
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert dict(mpl.rcParams) == before


@pytest.mark.parametrize("name", FIGURES)
def test_figures_draw_on_the_axes_given(name, sampson):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert getattr(sn.plot, name)(sampson, ax=right) is figure
    assert right.has_data()
    assert not left.has_data()


@pytest.mark.parametrize("name", ["network", "preferences"])
def test_no_name_covers_another(name, sampson):
    figure = getattr(sn.plot, name)(sampson)
    FigureCanvasAgg(figure).draw()
    boxes = [Text.get_window_extent(text) for text in figure.axes[0].texts]
    assert len(boxes) >= 10
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_the_network_names_everyone_and_marks_each_leaning(sampson):
    figure, frame = sn.plot.network(sampson), sampson.to_frame()
    assert {text.get_text() for text in figure.axes[0].texts} == set(frame.index)
    for leaning in ("closure", "brokerage"):
        drawn = marks(figure, f"{leaning}, could be chance")
        assert len(drawn) == (frame["leaning"] == leaning).sum()
    assert len(marks(figure, "no leaning")) == (frame["leaning"] == "none").sum()


def strong_pixels(figure):
    FigureCanvasAgg(figure).draw()
    rgb = np.asarray(figure.canvas.buffer_rgba())[..., :3]
    return (np.ptp(rgb, axis=2) > 80).sum()


@pytest.mark.parametrize("name", FIGURES)
def test_only_evidence_has_strong_colour(name, sampson, cliques):
    assert not sampson.to_frame()["beyond_chance"].any()
    assert strong_pixels(getattr(sn.plot, name)(sampson)) == 0
    figure = getattr(sn.plot, name)(cliques)
    assert strong_pixels(figure) > 0
    assert "closure, beyond chance" in [t.get_text() for t in figure.axes[0].get_legend().texts]


def test_the_strong_marks_are_those_beyond_chance(cliques):
    strong = marks(sn.plot.network(cliques), "closure, beyond chance")
    assert len(strong) == cliques.to_frame()["beyond_chance"].sum() > 0


def test_a_returned_tie_is_a_line_and_any_other_an_arrow_to_its_target():
    ax = sn.plot.network(nx.DiGraph(["ab", "ba", "bc"])).axes[0]
    (a, b, c), (lines, arrows) = ax.lines[0].get_xydata(), ax.collections
    assert np.array(lines.get_segments()) == pytest.approx(np.array([[a, b]]))
    assert np.concatenate([arrows.X, arrows.Y]) == pytest.approx(b, abs=0.05)
    assert np.concatenate([arrows.U, arrows.V]) == pytest.approx(c - b, abs=0.1)


def test_undetermined_values_are_off_the_scale_and_open_ends_get_arrows(paper):
    figure = sn.plot.preferences(sn.infer(sn.datasets.bank(data=paper)))
    ax = figure.axes[0]
    assert ax.get_xticklabels()[-1].get_text() == "not\ndetermined"
    closure = marks(figure, "closure, could be chance") | marks(figure, "closure, beyond chance")
    banded = [y for x, y in closure if x == ax.get_xticks()[-1]]
    assert sorted(banded) == pytest.approx([0.2705, 0.3488, 0.3552], abs=1e-4)
    arrows = {(round(x, 2), round(y, 2)) for x, y in marks(figure, "open")}
    assert arrows == {(1.14, -1.27), (1, 0), (0, 0), (2.24, 0.42)}


def test_a_plain_graph_is_drawn_and_a_huge_one_refused():
    assert len(sn.plot.network(nx.path_graph("abc")).axes[0].texts) == 3
    with pytest.raises(sn.LimitError, match="1,500"):
        sn.plot.network(nx.path_graph(1501))


def test_layers_must_share_their_actors():
    with pytest.raises(sn.InputError, match="same actors"):
        sn.plot.layers({"one": nx.path_graph("abc"), "two": nx.path_graph("abd")})


@pytest.mark.parametrize(
    "graph",
    [
        nx.star_graph(12),
        nx.path_graph(40),
        nx.caveman_graph(30, 3),
        nx.complete_graph(6),
        nx.empty_graph(5),
        nx.gnm_random_graph(30, 12, 1),
    ],
)
def test_no_two_actors_share_a_place(graph):
    xy = positions(nx.to_scipy_sparse_array(graph, dtype=float))
    assert min(np.hypot(*(a - b)) for a, b in combinations(xy, 2)) > 0.02


def test_separate_groups_do_not_overlap():
    graph = nx.disjoint_union_all(map(nx.complete_graph, [9, 1, 2, 5, 3, 3, 1, 20, 2, 4] * 3))
    xy = positions(nx.to_scipy_sparse_array(graph, dtype=float))
    groups = [xy[list(group)] for group in nx.connected_components(graph)]
    for a, b in combinations(groups, 2):
        assert ((a.min(axis=0) > b.max(axis=0)) | (b.min(axis=0) > a.max(axis=0))).any()


@pytest.mark.parametrize("name", FIGURES)
def test_the_fullest_key_stays_on_the_sheet(name, sampson, monkeypatch):
    frame = sampson.to_frame()
    frame["beyond_chance"] = ~frame["leaning"].duplicated() & (frame["leaning"] != "none")
    monkeypatch.setattr(type(sampson), "to_frame", lambda _: frame)
    figure = getattr(sn.plot, name)(sampson)
    FigureCanvasAgg(figure).draw()
    key = figure.axes[0].get_legend().get_window_extent()
    assert (key.max <= figure.bbox.max).all()
