import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array

import stratnet as sn
from stratnet.io.output import write_csv

TIES = {("Zoë", "Bo", 0.5), ("Bo", "Cy", 1.0)}


def ties(network):
    return set(network.to_networkx().edges(data="weight"))


@pytest.fixture
def save(tmp_path):
    def write(text, name="ties.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "Zoë,Bo,0.5\nBo,Cy,1\n",
        "# a comment\nZoë  Bo 0.5\nBo\tCy 1\n",
        "Survey, spring\r\rTo;From;Weight\rBo;Zoë;0,5\r;;\rCy;Bo;1\r",
        ",Cy,Zoë,Bo\nZoë,0,0,0.5\nBo,1,0,0\nCy,0,0,0\n",
        "Title\n;Zoë;Bo;Cy\nZoë;;0,5;\nBo;;;1\nCy;;;\n",
        "from,to,value\nZoë,Bo,0.5\nZoë,Bo,0.2\nBo,Bo,1\nBo,Cy,1\nCy,Bo,-1\n",
    ],
)
def test_layouts_agree(save, text, encoding):
    assert ties(sn.read(save(text, encoding=encoding))) == TIES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("from,to\na,b\n", "at least 3"),
        ("from,to,weight\na,b,lots\nb,c,1\n", "lots"),
        ("a,b,c\nb,a,d\nc,d,a\nd,a,b\ne,a,b\nf,b,c\n", "format='nominations'"),
        ("0 1 9\n1 0 0\n0 1 0\n", "hold 9"),
        ("pupil,pal\na,b\nb,c\n", "header or a tie"),
    ],
)
def test_refusals_name_the_cause(save, text, cause):
    with pytest.raises(sn.InputError, match=cause):
        sn.read(save(text))


def test_blanks_are_unknown(save):
    network = sn.read(save(",a,b,c\na,0,1,NA\nb,,,\nc,0,0,0\n"))
    assert network.answered.tolist() == [True, False, True]
    assert sn.describe(network).unknown == 3


def test_actors_add_isolates_and_label_bare_rows(save):
    actors = save("id,team\na,x\nb,y\nc,x\nd,\n", "actors.csv")
    network = sn.read(save("from,to\nb,a\n"), actors=actors)
    assert network.codes("team").tolist() == [0, 1, 0, -1]
    bare = sn.read(save("0 1 0\n0 0 0\n0 0 0\n"), actors=save("Ann Lee\nBo\nCy\n", "names.txt"))
    assert ties(bare) == {("Ann Lee", "Bo", 1)}


def test_a_description_has_no_report(tmp_path):
    with pytest.raises(sn.InputError, match="no report for a Description"):
        sn.write_report(sn.describe(sn.datasets.sampson()), tmp_path / "report.html")


def test_weight_rules():
    matrix = [[0, 4, 1], [0, 0, 2], [0, 0, 0]]
    cases = [({}, [1, 1, 1]), ({"weights": "scale"}, [1, 0.25, 0.5]), ({"threshold": 2}, [1, 1])]
    for options, expected in cases:
        assert sn.Network.from_matrix(matrix, **options).ties.data.tolist() == expected


def test_graphs_and_frames_agree():
    graph = nx.gnp_random_graph(9, 0.4, seed=1, directed=True)
    expected = {(str(i), str(j), 1) for i, j in graph.edges}
    assert ties(sn.Network.from_networkx(graph)) == expected
    for frame in nx.to_pandas_edgelist(graph), nx.to_pandas_adjacency(graph).iloc[:, ::-1]:
        assert ties(sn.Network.from_pandas(frame)) == expected


def test_formulas_are_escaped_and_read_back(tmp_path):
    labels = ["=1+1", "'=x", "@a", "007", "NA"]
    path = write_csv(tmp_path / "t.csv", pd.DataFrame({"source": labels, "target": "-b"}))
    assert "\n'=1+1,'-b" in path.read_text("utf-8")
    assert set(sn.read(path).labels) == {*labels, "-b"}


def test_pseudonyms_ignore_row_order_and_the_key_undoes_them():
    network = sn.datasets.sampson()
    hidden, key = network.pseudonymised(), network.pseudonym_key()
    assert ties(network.take(np.arange(18)[::-1]).pseudonymised()) == ties(hidden)
    assert {(key[i], key[j], w) for i, j, w in ties(hidden)} == ties(network)


def test_slips_in_the_actors_file_are_refused(save):
    path = save("from,to\na,b\nb,c\n")
    with pytest.raises(sn.InputError, match="Total"):
        sn.read(path, actors=save("id,age\na,1\nb,2\nc,3\nTotal,6\n", "actors.csv"))
    with pytest.raises(sn.InputError, match="IT and it"):
        sn.read(path, actors=save("id,team\na,IT\nb,it\nc,HR\n", "actors.csv")).codes("team")


def test_repeated_entries_of_a_sparse_matrix_add_up_as_in_scipy():
    matrix = coo_array(([0.25, 0.5, 1.0], ([0, 0, 1], [1, 1, 2])), shape=(3, 3))
    assert (sn.Network.from_matrix(matrix).ties.toarray() == matrix.toarray()).all()
    assert matrix.nnz == 3


def test_near_misses_get_a_suggestion():
    with pytest.raises(sn.InputError, match="write dataset:sampson"):
        sn.read("sampson")
    with pytest.raises(sn.InputError, match="Did you mean 'Peter'"):
        sn.datasets.sampson().position("peter")
