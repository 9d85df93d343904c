import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from oracles.planar import assert_greedy, pairs

import stratnet as sn
from stratnet.cli import main
from stratnet.io.weights import read_weights


def symmetric(size):
    upper = np.triu(np.random.default_rng(size).random((size, size)), 1)
    return upper + upper.T


def test_the_edges_equal_another_program_s(shared):
    w = np.loadtxt(shared / "reference/tmfg_60_weights.csv", delimiter=",")
    reference = json.loads((shared / "reference/tmfg_60.json").read_text("utf-8"))
    assert pairs(sn.tmfg(w)) == pairs(reference["edges"])


@pytest.mark.parametrize("size", [4, 5, 40])
@pytest.mark.parametrize("change", [np.abs, np.round, np.zeros_like, np.negative])
def test_greedy_planar_and_chordal(size, change):
    w = change(symmetric(size))
    np.fill_diagonal(w, np.nan)
    before, result = w.copy(), sn.tmfg_graph(w)
    graph = result.to_networkx()
    assert_greedy(w, result.edges)
    assert graph.number_of_edges() == 3 * size - 6
    assert nx.is_planar(graph) and nx.is_chordal(graph)
    assert set(map(frozenset, result.cliques)) == set(map(frozenset, nx.find_cliques(graph)))
    assert not any(nx.is_connected(graph.subgraph(set(graph) - set(s))) for s in result.separators)
    np.testing.assert_array_equal(w, before)


def test_ties_build_no_hub():
    assert np.bincount(sn.tmfg(np.ones((1000, 1000))).ravel()).max() < 200


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (np.inf, "infinite"), (7, "symm")])
def test_a_bad_cell_is_named(value, word):
    w = symmetric(20)
    w[2, 17] = value
    with pytest.raises(sn.InputError, match=word) as error:
        sn.tmfg(w)
    assert "row 2, column 17" in str(error.value)


@pytest.mark.parametrize(("shape", "word"), [((3, 3), "too small"), ((4, 5), "square")])
def test_a_bad_shape_is_refused(shape, word):
    with pytest.raises(sn.InputError, match=word):
        sn.tmfg(np.ones(shape))


def test_filtering_an_array_does_not_load_pandas():
    code = """import sys, numpy, stratnet as sn
assert len(sn.tmfg(numpy.ones((5, 5)))) == 9
assert not {"pandas", "stratnet.network"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "saved",
    [{}, {"sep": ";", "decimal": ","}, {"index": False}, {"header": False}, {"index_label": False}],
)
def test_the_command_writes_the_library_s_graph_and_spares_its_input(tmp_path, saved):
    frame = pd.DataFrame(symmetric(7) - 0.5, list("abcdefg"), list("abcdefg"))
    matrix, out = tmp_path / "w.csv", tmp_path / "edges.csv"
    frame.to_csv(matrix, **saved)
    for target, status in ((matrix, 2), (out, 0)):
        with pytest.raises(SystemExit) as end:
            main(["tmfg", str(matrix), "-o", str(target), "--cliques", str(tmp_path / "c.csv")])
        assert end.value.code == status
    graph = sn.tmfg_graph(frame.iloc[:, ::-1])
    pd.testing.assert_frame_equal(pd.read_csv(out), graph.to_frame())
    cliques = np.array(frame.index)[graph.cliques]
    assert pd.read_csv(tmp_path / "c.csv").to_numpy().tolist() == cliques.tolist()


@pytest.mark.parametrize("diagonal", [1, np.nan])
def test_a_bare_file_counts_from_zero(tmp_path, diagonal):
    w = symmetric(6) - 0.5
    np.fill_diagonal(w, diagonal)
    pd.DataFrame(w).to_csv(tmp_path / "w.csv", index=False, header=False)
    pd.testing.assert_frame_equal(read_weights(tmp_path / "w.csv").matrix, pd.DataFrame(w))
