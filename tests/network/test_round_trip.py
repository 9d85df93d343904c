"""What is written reads back as the same network, and other programs see only its ties."""

from dataclasses import replace
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.cli import main
from stratnet.core.errors import InputError

ODD = [
    *("NA", "007", "7", "=1+1", "'=x", "1.0", "1", "Total", "a,b", "a", "A", "b;a", "two\nlines"),
    *("# c", "x\r\n# y", '"q" & <r>', "李", "Zoe\u0308", " padded ", "1e+05", "none", "source"),
]
NAMES = ["label", "id", "name", "weight", "unknown_ties", "stratnet_group", "bipartite", "actor"]


def attributes(rng, labels):
    def pick(values, dtype):
        return pd.Series(
            [values[k] for k in rng.integers(len(values), size=len(labels))], dtype=dtype
        )

    columns = [
        pick(["007", "1.50", None], "str"),
        pick([*ODD, "", " "], "str"),
        pick([1, 2**60 + 1], "int64"),
        pick([3, None], "Int64"),
        pick([0.1 + 0.2, np.inf, np.nan], float),
        pick([True, False], bool),
        pick([True, np.nan], object),
        pick(["low", "high", None], pd.CategoricalDtype(["low", "mid", "high"], ordered=True)),
        pick(["2024-01-02 03:04:05", None], "datetime64[us]"),
    ]
    chosen = rng.permutation(len(columns))
    return pd.DataFrame({n: columns[k] for n, k in zip(NAMES, chosen, strict=False)}).set_axis(
        labels
    )


def random_network(seed):
    rng = np.random.default_rng(seed)
    n, rows = rng.integers(4, 9), rng.integers(8, 40)
    values = [[1], [0.25, 1 / 3, 1], [1, 9, 99], [0, 1, 2, np.nan, 50, 60]][rng.integers(4)]
    ends = rng.integers(n, size=(2, rows))
    ties = pd.DataFrame({"source": ends[0], "target": ends[1], "value": rng.choice(values, rows)})
    if len(values) > 3:
        ties = ties[ties["source"] != 0]
        ties = pd.concat([ties, pd.DataFrame({"source": 0, "target": range(n)})], ignore_index=True)
    if kind := rng.choice([0, 0, 1, 2]):
        times = pd.Series(rng.integers(30, size=len(ties)) / 7)
        times = pd.to_datetime(times * 1e5, unit="s").dt.floor("us") if kind == 2 else times
        ties["time"] = times.mask(rng.random(len(ties)) < rng.choice([0, 0.1]))
    network = sn.read(
        ties,
        actors=pd.DataFrame({"class": rng.integers(2, size=n)}, list(map(str, range(n)))),
        columns={name: name for name in ties},
        weights="scale",
        fixed_absent=50,
        fixed_tie=60,
        undirected=rng.random() < 0.3,
        groups="class" if rng.random() < 0.3 else None,
    )
    labels = pd.Index(
        rng.permutation(ODD)[:n] if rng.random() < 0.6 else network.labels, dtype="str"
    )
    actors = attributes(rng, labels) if rng.random() < 0.5 else pd.DataFrame(index=labels)
    return replace(network, labels=labels, attributes=actors)


def facts(network):
    """Everything about a network, by label."""
    names = list(network.labels)
    found = {
        kind: {(names[i], names[j]): x for (i, j), x in getattr(network, kind).todok().items() if x}
        for kind in ("ties", "unknown", "fixed")
    }
    found["actors"] = sorted(zip(names, network.groups, network.answered, strict=True))
    if network.log is not None:
        contacts = network.log.itertuples(index=False)
        found["log"] = sorted((names[i], names[j], str(time)) for i, j, time in contacts)
    return found


def status(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code


@pytest.mark.parametrize("seed", [*range(24), 64, 203])
def test_a_random_network_comes_back_and_shows_others_only_its_ties(tmp_path, seed):
    network = random_network(seed)
    for name in ("net.graphml", "net.csv"):
        copy = sn.read(sn.write(network, tmp_path / name))
        assert facts(copy) == facts(network)
        pd.testing.assert_frame_equal(
            copy.attributes.loc[network.labels],
            network.attributes,
            check_column_type=False,
            check_exact=True,
        )
    ties = facts(network)["ties"]
    graph = nx.read_graphml(tmp_path / "net.graphml")
    label = dict(graph.nodes(data="label"))
    assert {(label[a], label[b]): w for a, b, w in graph.edges(data="weight")} == ties
    other = igraph.Graph.Read_GraphML(str(tmp_path / "net.graphml"))
    assert (other.vcount(), other.ecount()) == (len(network), len(ties))
    rows = pd.read_csv(tmp_path / "net.csv", dtype=str, keep_default_na=False)
    rows = rows.replace({"'=1+1": "=1+1", "''=x": "'=x"})
    assert {(a, b): float(w) for a, b, w in rows.iloc[:, :3].to_numpy()} == ties


def test_a_plain_network_is_one_plain_file(tmp_path):
    ring = sn.Network.from_matrix(np.roll(np.eye(3), 1, axis=1), ["Ann", "Bo", "Cy"])
    text = sn.write(ring, tmp_path / "ring.csv").read_text("utf-8")
    assert text == "source,target,weight\nAnn,Bo,1.0\nBo,Cy,1.0\nCy,Ann,1.0\n"
    assert [file.name for file in tmp_path.iterdir()] == ["ring.csv"]


@pytest.mark.parametrize("name", ["net.csv", "net.graphml"])
def test_a_network_without_ties_comes_back(tmp_path, name):
    empty = sn.Network.from_matrix(np.zeros((3, 3)))
    assert facts(sn.read(sn.write(empty, tmp_path / name))) == facts(empty)


@pytest.mark.parametrize("name", ["net.csv", "net.graphml"])
def test_a_copy_gives_the_same_analysis_under_a_cap(tmp_path, name):
    matrix = np.random.default_rng(0).choice([0, 0, 0, 0, 1, 1, np.nan, 10, 11], (8, 8))
    network = sn.Network.from_matrix(matrix, fixed_absent=10, fixed_tie=11)
    network = replace(
        network, attributes=network.attributes.assign(cap=network.ties.sum(axis=1) + 1)
    )
    copy = sn.read(sn.write(network, tmp_path / name))
    fits = [sn.infer(each, max_ties="cap").to_frame() for each in (network, copy)]
    pd.testing.assert_frame_equal(*fits)


@pytest.mark.parametrize("seed", range(8))
def test_what_networkx_saves_again_keeps_groups_pairs_and_times(tmp_path, seed):
    network = random_network(seed)
    network = replace(network, attributes=network.attributes[[]])
    graph = nx.read_graphml(sn.write(network.pseudonymised(), tmp_path / "net.graphml"))
    nx.write_graphml(graph, tmp_path / "again.graphml")
    assert facts(sn.read(tmp_path / "again.graphml")) == facts(network.pseudonymised())


def test_an_edge_list_is_not_read_without_its_own_companion(tmp_path):
    path = sn.write(sn.datasets.sampson(), tmp_path / "my monks.csv")
    companion = tmp_path / "my monks.actors.json"
    assert sn.read(pd.read_csv(path)).ties.nnz == 88
    path.write_text(path.read_text().replace("(", "[").replace(",", ";"))
    assert facts(sn.read(path)) == facts(sn.datasets.sampson())
    companion.write_text(companion.read_text("utf-8").replace("Loyal", "Royal"))
    with pytest.raises(InputError, match="has been changed"):
        sn.read(path)
    companion.unlink()
    with pytest.raises(InputError, match="is not beside it"):
        sn.read(path)
    assert sn.read(path, columns="source=1,target=2,value=3").ties.nnz == 88


def test_labels_that_cells_cannot_tell_apart_need_graphml(tmp_path):
    network = sn.Network.from_matrix(np.ones((3, 3)), ["a", "a ", ""])
    with pytest.raises(InputError, match=r"Write a \.graphml"):
        sn.write(network, tmp_path / "net.csv")
    assert not list(tmp_path.iterdir())
    assert facts(sn.read(sn.write(network, tmp_path / "net.graphml"))) == facts(network)


def test_write_replaces_a_file_but_never_an_input(tmp_path):
    ties, people, out = (tmp_path / name for name in ("ties.csv", "people.csv", "out.csv"))
    ties.write_text("from,to\na,b\nb,c\n")
    people.write_text("id,age\na,1\nb,2\nc,3\n")
    network = sn.read(ties, actors=people)
    for given in ({"path": ties}, {"path": out, "attributes": people}):
        with pytest.raises(InputError, match="was read from"):
            sn.write(network, **given)
    assert set(tmp_path.iterdir()) == {ties, people}
    out.write_text("old")
    with pytest.raises(InputError, match="exists"):
        sn.write(network, out, overwrite=False)
    assert facts(sn.read(sn.write(network, out))) == facts(network)


@pytest.mark.parametrize("command", ["convert", "tmfg"])
def test_a_command_replaces_a_file_only_when_told(tmp_path, capsys, command):
    given, out = tmp_path / "given.csv", tmp_path / "out.csv"
    matrix = np.abs(np.corrcoef(np.random.default_rng(0).random((5, 9))))
    pd.DataFrame(matrix, list("abcde"), list("abcde")).to_csv(given)
    out.write_text("mine")
    assert status(command, tmp_path / "absent.csv", "-o", out) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert status(command, given, "-o", given, "--overwrite") == 2
    assert out.read_text("utf-8") == "mine"
    assert status(command, given, "-o", out, "--overwrite") == 0
    assert len(pd.read_csv(out)) >= 9


@pytest.mark.parametrize("locked", ["net.csv", "net.actors.json", "people.csv"])
@pytest.mark.parametrize("existing", [[], ["net.csv", "net.actors.json", "people.csv"]])
def test_a_locked_file_leaves_every_file_as_it_was(tmp_path, monkeypatch, locked, existing):
    for name in existing:
        (tmp_path / name).write_text(name)
    move = Path.replace

    def unless_locked(file, target):
        if locked in (file.name, target.name):
            raise PermissionError(13, "Permission denied")
        return move(file, target)

    monkeypatch.setattr(Path, "replace", unless_locked)
    with pytest.raises(InputError, match=locked):
        sn.write(sn.datasets.sampson(), tmp_path / "net.csv", attributes=tmp_path / "people.csv")
    assert {file.name: file.read_text("utf-8") for file in tmp_path.iterdir()} == {
        n: n for n in existing
    }
