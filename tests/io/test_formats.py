import io
import random
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from scipy.io import mmwrite
from scipy.sparse import coo_array

import stratnet as sn
from stratnet.io.formats import read_format, sniff

EVERYDAY = Path(__file__).parent / "everyday"
NODES = '<node id="a"/><node id="b"/><node id="c"/>'
ONE_WAY, MUTUAL = {"ab", "bc"}, {"ab", "ba", "bc", "cb"}
SAMPLES = {
    "dl full": ("dl n=3\nlabels:\na,b,c\ndata:\n0 1 0\n0 0 1\n0 0 0\n", ONE_WAY),
    "dl embedded": ("DL N=3\nlabels embedded\ndata:\n a b c\na 0 1 0\nb 0 0 1\nc 0 0 0\n", ONE_WAY),
    "dl nodelist": ("dl n=3 format=nodelist1\nlabels:\na b c\ndata:\n1 2\n2 3\n", ONE_WAY),
    "dl edges": ("dl n=3 format=edgelist1\nlabels embedded:\ndata:\na b\nb c\n", ONE_WAY),
    "dl upper": ("dl n=3 format=upperhalf\nlabels:\na b c\ndata:\n0 1 0\n0 1\n0\n", MUTUAL),
    "dl lower": (
        "dl n=3 format=lowerhalf diagonal=absent\nlabels:\na b c\ndata:\n1\n0 1\n",
        MUTUAL,
    ),
    "pajek": ('*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n*Arcs\n1 2\n*Edges\n2 3\n', {"ab", "bc", "cb"}),
    "graphml": (
        f'<graphml><graph edgedefault="directed">{NODES}<edge source="a" target="b"/>'
        '<edge source="b" target="c" directed="false"/></graph></graphml>',
        {"ab", "bc", "cb"},
    ),
    "gexf": (
        f'<gexf><graph defaultedgetype="directed"><nodes>{NODES}</nodes><edges>'
        '<edge source="a" target="b"/><edge source="b" target="c"/></edges></graph></gexf>',
        ONE_WAY,
    ),
    "gml": (
        'graph [\nnode [ id 0 label "a" ] node [ id 1 label "b" ] node [ id 2 label "c" ]\n'
        "edge [ source 0 target 1 ] edge [ source 1 target 2 ]\n]\n",
        MUTUAL,
    ),
    "mtx": (
        "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n",
        {"12", "21", "23", "32"},
    ),
    "konect": ("% sym unweighted\n% 2 3 3\n1 2\n2 3\n", {"12", "21", "23", "32"}),
}


def read(tmp_path, text):
    (path := tmp_path / "network.txt").write_text(text)
    return sn.read(path)


@pytest.mark.parametrize(
    ("name", "actors", "ties"),
    [
        ("formats/SAMPSON.DAT", 18, {"SAMPLK1": 55, "SAMPLK3": 56}),
        ("formats/PADGETT.DAT", 16, {"PADGM": 40, "PADGB": 30}),
        ("formats/Freeman*.dl", 48, {None: 695}),
        ("formats/HighTech.paj", 21, {1: 190, 2: 102, 3: 20}),
        ("formats/Krackhardt_*.paj", 21, {1: 190, 2: 102, 3: 20}),
        ("formats/LazegaLawyers.gexf", 71, {"advice": 892, "friend": 575, "work": 756}),
        ("formats/out.moreno*", 70, {None: 366}),
        ("formats/polblogs.gml", 1490, {None: 19021}),
        ("formats/polblogs.mtx", 1490, {None: 19022}),
        ("tricky/arcslist.net", 4, {None: 3}),
        ("tricky/two_relations.net", 3, {"advice": 1, "friend": 2}),
    ],
)
def test_real_files_have_their_published_sizes(shared, name, actors, ties):
    for layer, expected in ties.items():
        network = sn.read(next((shared / "data").glob(name)), layer=layer)
        assert (len(network), network.ties.nnz) == (actors, expected)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_layout_gives_its_ties(tmp_path, name):
    text, expected = SAMPLES[name]
    assert {a + b for a, b in read(tmp_path, text).to_networkx().edges} == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("*Vertices 1000000000\n*Arcs\n1 2\n", "limit"),
        ("dl n=1000000000\ndata:\n0 1\n", "limit"),
        (
            "%%MatrixMarket matrix coordinate pattern general\n1000000000 1000000000 1\n1 2\n",
            "limit",
        ),
        ('<?xml version="1.0"?><!DOCTYPE g [<!ENTITY a "b">]><graphml/>', "entities"),
        ("% bip unweighted\n1 1\n2 1\n3 2\n", "wo-mode"),
        ("graph [ node [ id 0 bipartite 0 ] node [ id 1 bipartite 1 ] ]", "wo-mode"),
    ],
)
def test_huge_claims_entities_and_two_modes_are_refused(tmp_path, text, message):
    with pytest.raises(sn.StratnetError, match=message):
        read(tmp_path, text)


def test_gexf_defaults_fill_the_values_left_out(tmp_path):
    (path := tmp_path / "teams.gexf").write_text(
        """<gexf><graph defaultedgetype="directed"><attributes class="node">
        <attribute id="0" title="team"><default>red</default></attribute></attributes><nodes>
        <node id="a"/><node id="b"><attvalues><attvalue for="0" value="blue"/></attvalues></node>
        <node id="c"/></nodes><edges><edge source="a" target="b"/></edges></graph></gexf>"""
    )
    assert sn.read(path).column("team").tolist() == ["red", "blue", "red"]


def graphml(body, graph='edgedefault="directed"'):
    return f"<graphml><graph {graph}>{NODES}{body}</graph></graphml>"


def gexf(edges, nodes=NODES):
    return (
        f'<gexf><graph defaultedgetype="directed"><nodes>{nodes}</nodes>'
        f"<edges>{edges}</edges></graph></gexf>"
    )


def edge(pair, extra="", inner=""):
    return f'<edge source="{pair[0]}" target="{pair[1]}" {extra}>{inner}</edge>'


def gml(*edges):
    body = " ".join(f"edge [ source {e[0]} target {e[1]} {e[2:]} ]" for e in edges)
    return f'Creator "x" graph [ directed 1 {body} ]'


def layers_of(text):
    source, found = read_format(sniff(text), text), {}
    for name, ties in source.layers.items():
        labels, kept = source.actors.index, ties.values > 0
        pairs = set(labels[ties.senders[kept]] + labels[ties.receivers[kept]])
        found[name] = " ".join(sorted(pairs | {p[::-1] for p in pairs} if ties.mutual else pairs))
    return found


@pytest.mark.parametrize(
    ("name", "layer", "actors", "ties"),
    [
        ("two_networks.paj", "visit", 3, "ab bc"),
        ("two_networks.paj", "help", 3, "ca"),
        ("nodelist1b.dl", None, 4, "12 13 23 34 41 43"),
        ("one_percent.mtx", None, 5, "12 13 14 21 23 25 31 32 41 52"),
        ("dynamic.konect", None, 3, "23 31"),
        ("dynamic.konect", "101", 3, "12 23"),
        ("konect_waves.txt", 1, 8, "12 13 21 24 31 35 42 45 53 56 65 67 71 78 82 87"),
        ("konect_waves.txt", 2, 8, "14 25 36 47 58 61 72 83"),
        ("dynamic.gexf", "2001", 3, "ab"),
        ("dynamic.gexf", "2011", 3, "ba"),
        ("timed.net", 1, 3, "ab"),
        ("timed.net", 2, 3, "ba"),
        ("timed.net", 3, 3, "bc"),
        ("gephi_label.graphml", "likes", 3, "ab"),
        ("gephi_label.graphml", "dislikes", 3, "bc"),
        ("mixed.gml", None, 3, "12 23 32"),
        ("case.dl", None, 5, "AnnBob BobCy CyAnn"),
        ("comma.net", None, 3, "Lee,KWu,L Smith,JLee,K"),
        ("comment.net", None, 3, "12 23"),
        ("two_graphs.graphml", None, 5, "ab de ed"),
        ("directed_0.graphml", None, 3, "ab ba bc"),
        ("empty_layer.dl", "y", 3, ""),
        ("empty_layer.dl", "z", 3, "23"),
        ("row_labels.dl", None, 3, "AB BC CA"),
        ("negative_numbers.net", None, 3, "12 13"),
        ("numeric_labels.dl", None, 4, "12 24 41"),
    ],
)
def test_everyday_files(name, layer, actors, ties):
    net = sn.read(EVERYDAY / name, layer=layer)
    assert len(net) == actors
    assert sorted(a + b for a, b in net.to_networkx().edges) == ties.split()


@pytest.mark.parametrize(
    ("name", "waves"), [("timed.net", 3), ("konect_waves.txt", 2), ("dynamic.gexf", 4)]
)
def test_waves_are_listed_and_not_merged_unasked(name, waves):
    text = (EVERYDAY / name).read_text("utf-8")
    assert len(read_format(sniff(text), text).waves) == waves
    with pytest.raises(sn.InputError, match="layer"):
        sn.read(EVERYDAY / name)


def weight(value, year):
    return f'<attvalue for="weight" value="{value}" start="{year}" end="{year}"/>'


VARIANTS = [
    ("dl n=2\ncol labels embedded\ndata:\na b\n0 1\n0 0", {"1": "ab"}),
    ("dl n=2 labels embedded data:\nA B\nb 1 0\na 0 0", {"1": "BA"}),
    ("dl n=3 labels: a b c\nformat=nl1\ndata:\n1 2 3\n!\n", {"1": "ab ac"}),
    ("dl n=2 nm=2 format=nodelist1b data:\n1 2\n0\n0\n1 1", {"1": "12", "2": "21"}),
    ("*Vertices 3\n*Arcs\n1: 1 2\n2: 2 3 1 c Red", {"1": "12", "2": "23"}),
    ("*Vertices 3\n*Arcs\n1,2,1\n2, 3", {"ties": "12 23"}),
    ('*Vertices 3\n*Arcs :1 "x"\n1 2\n*Arcs :2 "x"\n2 3', {"x": "12", "x 2": "23"}),
    ('*Vertices 2\n*Arcs\n1 2 1 l "[x]" [1-3]\n2 1 [3-*]', {"ties": "12 21"}),
    (
        '*Vertices 3\n3 "3" [3]\n*Arcs\n1 2 [1-2]\n2 3\n2 1 [1,3]',
        {"1": "12 21", "2": "12", "3": "21 23"},
    ),
    (
        "*Network x\n*Vertices 2\n1 a\n2 b\n*Arcs\n1 2\n"
        "*Network y\n*Vertices 2\n1 b\n2 a\n*Arcs\n1 2\n*Vector v\n*Vertices 2\n1\n2",
        {"x": "ab", "y": "ba"},
    ),
    ("% sym dynamic\n1 2 1 5\n2 1 -1 6\n2 3 1 5", {"5": "12 21 23 32", "6": "23 32"}),
    (
        graphml(edge("ab") + f'</graph><graph edgedefault="undirected">{NODES}' + edge("bc")),
        {"1": "ab", "2": "bc cb"},
    ),
    (
        graphml(f'<node id="g"><graph edgedefault="undirected">{edge("bc")}</graph></node>'),
        {"ties": "bc cb"},
    ),
    (graphml(edge("ab", 'label="a-b"') + edge("bc", 'label="b-c"')), {"ties": "ab bc"}),
    (gml('12 label "e1"', '23 label "e2"'), {"ties": "12 23"}),
    (gml("12 layer 1", "21 layer 2"), {"1": "12", "2": "21"}),
    (gml("12 start 1 end 2", "21 start 3"), {"1": "12", "2": "12", "3": "21"}),
    (gml("12 wave 10", "21 wave 9"), {"9": "21", "10": "12"}),
    (gexf(edge("ab", 'start="1"') + edge("ba", 'start="2"')), {"ties": "ab ba"}),
    (
        gexf(edge("ab", 'endopen="2020-01-01"') + edge("ba", 'start="2020-01-01"')),
        {"before 2020-01-01": "ab", "2020-01-01": "ba"},
    ),
    (
        gexf(
            edge("ab", 'intervals="&lt;[1, 1]; [3, 3]&gt;"')
            + edge("bc", "", '<spells><spell start="2" end="3"/></spells>')
        ),
        {"1": "ab", "2": "bc", "3": "ab bc"},
    ),
    (
        gexf(edge("ab", "", f"<attvalues>{weight(1, 1)}{weight(0, 2)}</attvalues>") + edge("bc")),
        {"1": "ab bc", "2": "bc"},
    ),
]


@pytest.mark.parametrize(("text", "layers"), VARIANTS)
def test_variants_give_their_layers_in_order(text, layers):
    assert list(layers_of(text).items()) == list(layers.items())
    assert layers_of(text.replace("\n", "\r\n")) == layers


LOGS = [
    "% asym positive\n1 2 1 0\n2 3 1 86400\n1 2 1 172800",
    gexf(
        edge("ab", 'timestamp="1970-01-01"')
        + edge("bc", 'timestamps="&lt;[1970-01-02, 1970-01-03]&gt;"')
    ),
    gml('12 date "1970-01-01"', '23 date "1970-01-02"', '12 date "1970-01-03"'),
]


@pytest.mark.parametrize("text", LOGS)
def test_a_log_keeps_its_times(text):
    (log,) = read_format(sniff(text), text).layers.values()
    assert (log.times == np.arange(3).astype("datetime64[D]")).all()


def test_of_very_many_times_some_are_taken_with_the_last():
    rows = "".join(f"1 2 {(-1) ** k} {k}\n" for k in range(1000))
    source = read_format("konect", f"% asym dynamic\n{rows}")
    assert (len(source.waves), source.default_layer) == (100, "999")
    assert all(len(ties.values) == 1 - int(k) % 2 for k, ties in source.layers.items())


def test_a_decimal_comma_and_stated_isolates_are_kept(tmp_path):
    assert sorted(sn.read(EVERYDAY / "comma.net").ties.data) == [0.5, 1]
    assert len(read(tmp_path, "% asym unweighted\n% 2 5 5\n1 2\n2 4\n")) == 5


@pytest.mark.parametrize("form", [np.asarray, coo_array])
@pytest.mark.parametrize(
    ("sign", "symmetry"), [(0, "general"), (1, "symmetric"), (-1, "skew-symmetric")]
)
def test_matrix_market_as_scipy_writes_it(tmp_path, form, sign, symmetry):
    matrix = np.random.default_rng(0).choice([0, 0.25, 0.5], (6, 6)) * (1 - np.eye(6))
    matrix += sign * matrix.T
    mmwrite(content := io.BytesIO(), form(matrix), symmetry=symmetry)
    assert (read(tmp_path, content.getvalue().decode()).ties.toarray() == matrix.clip(0)).all()


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ((EVERYDAY / "hyperedge.graphml").read_text("utf-8"), "hyperedge"),
        ((EVERYDAY / "two_mode.graphml").read_text("utf-8"), "two-mode.*'type'"),
        ("dl n=2 format=blockmatrix data:\n0 1 1 0", "blockmatrix"),
        ("dl n=2 datafile=x.txt", "datafile"),
        ("dl n=2 format=edgelist1 data:\n1 2 0,5", "4 entries"),
        ("dl n=2 nm=2 format=edgelist1 data:\n1 2", "calls for 2"),
        ("dl n=2 labels embedded data:\nx y\na 0 1\nb 1 0", "two-mode"),
        ("*Vertices 3\n*Events\nTI 1\nAA 1 2", "Events"),
        ("*Vertices 3\n*Arcs\n1 2 1,000", "thousands"),
        ("*Vertices 2\n1 a\n2 b\n*Network y\n*Vertices 2\n1 c\n2 d", "different actors"),
        ("% asym posweighted\n1 2 1\n2 3", "not a valid konect"),
        ("% asym posweighted\n1 2\n2 3 1", "not a valid konect"),
        ("% asym lagged\n1 2", "lagged"),
        ("%%MatrixMarket matrix coordinate real lower\n2 2 1\n2 1 1", "lower"),
        ("%%MatrixMarket matrix coordinate complex general\n2 2 1\n2 1 1 1", "complex"),
        ("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n2 1 0", "2 numbers"),
        (graphml("<locator/>"), "locator"),
        (graphml("", 'edgedefault="mixed"'), "mixed"),
        (graphml(edge("ab", 'directed="no"')), "'no'"),
        (graphml('<node id="g"><graph/></node>' + edge("ag")), "nested"),
        (gexf(edge("ab", 'type="reversed"')), "reversed"),
        ("graph [ arc [ source 1 target 2 ] ]", "arc"),
    ],
)
def test_unknown_variants_are_refused_by_name(tmp_path, text, named):
    with pytest.raises(sn.InputError, match=named):
        read(tmp_path, text)


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_edges_and_further_data_change_nothing(seed):
    rng = random.Random(seed)
    triples = ["12x", "23x", "21y", "31y"]
    edges = [f'{a}{b} {rng.choice(["relation", "Relation"])} "{r}"' for a, b, r in triples]
    edges = [f'{each} color "{rng.choice("rgb")}" label "{rng.choice("uv")}"' for each in edges]
    rng.shuffle(edges)
    assert layers_of(gml(*edges)) == {"x": "12 23", "y": "21 31"}


SEEDS = [text for text, _ in [*SAMPLES.values(), *VARIANTS]] + LOGS
SCRAPS = ["", " ", "\n", "-1", "0", "9", "1e999", "nan", "inf", *'"*[]<>%!,:-é\0', "99999999999"]


def damaged(text, rng):
    """Replace some tokens. Half the time only words are hit, which leaves markup well formed."""
    tokens = re.findall(r"\w+|\W", text)
    only_words = rng.random() < 0.5
    places = [k for k, token in enumerate(tokens) if token.isalnum() or not only_words]
    for _ in range(rng.randint(1, 3)):
        tokens[rng.choice(places)] = rng.choice([rng.choice(SCRAPS), tokens[rng.choice(places)]])
    return "".join(tokens)


def test_a_damaged_file_is_read_or_gets_one_of_our_errors():
    rng, survived = random.Random(0), 0
    for text in SEEDS * 30:
        with suppress(sn.StratnetError):
            source = read_format(sniff(text), damaged(text, rng))
            assert source.layers
            for ties in source.layers.values():
                assert {*ties.senders, *ties.receivers} <= set(range(len(source.actors)))
            survived += 1
    assert survived


@pytest.mark.parametrize(
    ("heads", "names"),
    [
        (("1: likes", '2: "2019 loans"'), ["likes", "2019 loans"]),
        ((':1 "likes"', ":2 loans"), ["likes", "loans"]),
        (("", ""), ["ties", "matrix 2"]),
    ],
)
def test_each_pajek_matrix_is_a_layer(heads, names):
    text = '*Vertices 2\n1 "a "\n2 "b"\n*Matrix {}\n0 1\n0 0\n*Matrix {}\n0 5\n0 0'.format(*heads)
    source = read_format("pajek", text)
    assert list(source.actors.index) == ["a", "b"]
    assert list(source.layers) == names
    assert [layer.values.tolist() for layer in source.layers.values()] == [[1], [5]]


def test_a_diagonal_that_is_said_to_be_absent_may_be_written():
    source = read_format("dl", "dl n=3 diagonal absent\ndata:\n9 1 0\n0 9 2\n0 0 9")
    (ties,) = source.layers.values()
    assert [*zip(ties.senders, ties.receivers, ties.values, strict=True)] == [(0, 1, 1), (1, 2, 2)]
