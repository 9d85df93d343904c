"""GraphML, read and written. What we write keeps all of a network, as ``saved`` describes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any
from unicodedata import is_normalized
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

from stratnet.core.errors import InputError
from stratnet.io.formats import saved
from stratnet.io.formats.parts import known
from stratnet.io.formats.records import UNKNOWN, Edge, Graph, Record, read_graphs, tree, undirected
from stratnet.io.source import Layer, Source, Stated

_CHILDREN = {
    "graphml": ("desc", "key", "data", "graph"),
    "graph": ("desc", "data", "node", "edge"),
    "node": ("desc", "data", "port", "graph"),
    "edge": ("desc", "data"),
}
_STRUCTURE = {"id", "source", "target", "directed", "sourceport", "targetport"}
_KEY = '<key id="{}" for="{}" attr.name="{}" attr.type="{}"/>'
_ESCAPES = {'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}


def read_graphml(text: str) -> Source:
    """Read nodes and edges with their data and the keys' defaults."""
    root = tree(text)
    known(root.tag, ("graphml",), "root element")
    keys = _Keys(root)
    for child in root:
        _check(child, root)
    graphs = [_graph(top, keys) for top in root.findall("graph")]
    actors = _saved_actors(root)
    root.clear()  # Else the garbage collector walks the whole tree again and again.
    names = keys.names.values()
    ours = actors is not None or any(name.startswith(saved.PREFIX) for name in names)
    if ours and len(graphs) == 1:
        return saved.read_saved(graphs[0], actors, log=saved.TIMES in names)
    return read_graphs(graphs)


def _saved_actors(root: Element) -> pd.DataFrame | None:
    """Return the actors exactly as they were, if the file is ours and has no other keys."""
    schema = saved.schema_in(root.findtext("desc", ""))
    keys = {key.get("id", "") for key in root.findall("key")}
    if schema is None or keys - {*schema, *saved.KEYS} or root.find("graph/node/graph") is not None:
        return None
    nodes = {
        node.attrib["id"]: {cell.get("key", ""): cell.text or "" for cell in node}
        for node in root.iterfind("graph/node")
    }
    return saved.typed_actors(nodes, schema)


class _Keys:
    """The names and defaults of data."""

    def __init__(self, root: Element) -> None:
        self.names: dict[str | None, str] = {}
        self.defaults: dict[str, Record] = {"node": {}, "edge": {}}
        for key in root.findall("key"):
            self.names[key.get("id")] = name = key.get("attr.name", key.get("id", ""))
            default = key.findtext("default", "")
            for tag, defaults in self.defaults.items():
                if key.get("for", "all") in (tag, "all") and default.strip():
                    defaults[name] = default

    def record(self, item: Element) -> Record:
        """Return the data of a node or edge, with the labels of Gephi and yEd."""
        found = self.defaults[item.tag].copy()
        if item.tag == "edge" and not _STRUCTURE.issuperset(item.keys()):
            found |= {k: v for k, v in item.items() if k not in _STRUCTURE and v.strip()}
        for cell in item:
            if cell.tag != "data":
                _check(cell, item)
                continue
            key, text = cell.get("key", ""), cell.text
            if text and not text.isspace():
                found[self.names.get(key, key)] = text
            else:
                found.pop(self.names.get(key, key), None)
            if len(cell) and (label := cell.findtext(f"*/{item.tag.title()}Label", "")).strip():
                found.setdefault("label", label)
        return found


def _check(child: Element, parent: Element) -> None:
    known(child.tag, _CHILDREN[parent.tag], "GraphML element")


def _graph(top: Element, keys: _Keys) -> Graph:
    """Flatten a graph and those nested in its nodes, each with its own direction."""
    graph, waiting = Graph(top.get("id", "")), [(top, "directed")]
    for element, inherited in waiting:
        default = element.get("edgedefault", inherited)
        default = known(default, ("directed", "undirected"), "edgedefault")
        for item in element:
            if item.tag == "node":
                nested = [(child, default) for child in item.findall("graph")]
                graph.add_node(item.attrib["id"], keys.record(item), group=bool(nested))
                waiting += nested
            elif item.tag == "edge":
                own = item.get("directed")
                both = default == "undirected" if own is None else undirected(own)
                ends = item.attrib
                graph.edges.append(Edge(ends["source"], ends["target"], both, keys.record(item)))
            else:
                _check(item, element)
    return graph


def graphml_text(
    actors: pd.DataFrame, stated: Stated, ties: Layer, times: Sequence[str] | None = None
) -> str:
    """Return a file whose only edges are the ties. ``times`` lists each tie's contacts."""
    schema: saved.Schema = {
        f"d{k}": {"name": name} | saved.type_of(column)
        for k, (name, column) in enumerate(actors.items())
    }
    shown = _shown([str(name) for name in actors.columns])
    own = {"label": actors.index.to_series(), **_statements(stated)}
    keys = [("weight", "edge", "weight", "double")]
    if times is not None:
        keys.append((saved.TIMES, "edge", saved.TIMES, "string"))
    keys += [
        (key, "node", name, schema[key]["type"]) for key, name in zip(schema, shown, strict=True)
    ]
    keys += [(key, "node", key, "long" if key == saved.GROUP else "string") for key in own]
    columns = dict(zip(schema, (column for _, column in actors.items()), strict=True)) | own
    cells = [_cells(key, column) for key, column in columns.items()]
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        f"<desc>{escape(saved.dumps(attributes=schema))}</desc>",
        *(_KEY.format(key, owner, _text(name), kind) for key, owner, name, kind in keys),
        '<graph edgedefault="directed">',
        *(
            f'<node id="n{i}">{"".join(row)}</node>'
            for i, row in enumerate(zip(*cells, strict=True))
        ),
        *_edges(ties, times),
        "</graph>\n</graphml>\n",
    ]
    return "\n".join(lines)


def _shown(names: list[str]) -> list[str]:
    """Return the attributes' names for other programs, which must not be taken for our own."""
    taken, shown = {"id", "label", UNKNOWN}, []
    for given in names:
        name = f"attribute_{given}" if given.startswith(saved.PREFIX) else given
        while not name or name in taken or (name != given and name in names):
            name += "_attribute"
        taken.add(name)
        shown.append(name)
    return shown


def _statements(stated: Stated) -> dict[str, pd.Series[Any]]:
    """Return the node data that hold groups, and pairs that are not choices, if there are any."""
    found: dict[str, pd.Series[Any]] = {saved.GROUP: pd.Series(stated.groups).astype("Int64")}
    for kind, key in saved.PAIRS.items():
        senders, receivers = getattr(stated, kind)
        lists = pd.Series([f"n{j}" for j in receivers], dtype=object).groupby(senders).agg(" ".join)
        found[key] = lists.reindex(range(len(stated.labels))).astype(object)
    found[UNKNOWN] = found[UNKNOWN].where(stated.answered, "all")
    return {key: column for key, column in found.items() if column.notna().any()}


def _cells(key: str, column: pd.Series[Any]) -> list[str]:
    values = saved.values_of(column)
    return ["" if v is None else f'<data key="{key}">{_text(v)}</data>' for v in values]


def _edges(ties: Layer, times: Sequence[str] | None) -> Iterator[str]:
    logs = (f'<data key="{saved.TIMES}">{each}</data>' if each else "" for each in times or ())
    rows = ties.senders.tolist(), ties.receivers.tolist(), ties.values.tolist()
    for i, j, tie, log in zip_longest(*rows, logs, fillvalue=""):
        yield f'<edge source="n{i}" target="n{j}"><data key="weight">{tie}</data>{log}</edge>'


def _text(value: Any) -> str:
    """Spell a value for XML, with infinities as Java programs such as Gephi read them."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float):
        return str(value).replace("inf", "Infinity")
    if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", str(value)):
        raise InputError(f"GraphML cannot hold the control character in {value!r}. Remove it.")
    text = escape(str(value), _ESCAPES)
    if is_normalized("NFC", f">{text}"):
        return text
    return text.encode("ascii", "xmlcharrefreplace").decode()  # Else reading would compose accents.
