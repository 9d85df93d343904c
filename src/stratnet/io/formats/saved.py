"""What our GraphML says beside its ties, in data that other programs carry along and do not draw.

Its ``desc`` gives each attribute's true name and type. Programs that save the file again drop
that, so their edits are read as any GraphML is.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from stratnet.core.errors import InputError
from stratnet.io.formats.parts import number
from stratnet.io.formats.records import UNKNOWN, Graph, Record, read_graphs
from stratnet.io.source import Layer, Source, Stated, roster
from stratnet.io.times import times_of

PREFIX = "stratnet_"
GROUP, TIMES = f"{PREFIX}group", f"{PREFIX}times"
PAIRS = {"unknown": UNKNOWN, "barred": f"{PREFIX}impossible_ties", "forced": f"{PREFIX}fixed_ties"}
"""The node data that list, by id, the receivers of each kind of pair."""
KEYS = ("label", "weight", GROUP, TIMES, *PAIRS.values())
Schema: TypeAlias = dict[str, dict[str, Any]]
"""Each attribute's name and type, by the id of its key."""

_VERSION = 1
_START = '{"stratnet":'
_KINDS = {
    "boolean": "boolean",
    "integer": "long",
    "floating": "double",
    "mixed-integer-float": "double",
}
_PARSERS: dict[str, Callable[[str], Any]] = {
    "boolean": lambda text: text.lower() == "true",
    "long": int,
    "double": float,
    "string": str,
}


def type_of(column: pd.Series[Any]) -> dict[str, Any]:
    """Return a column's GraphML ``type``, and what else it takes to make the column again."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = column.cat.categories
        order = {"levels": levels.tolist(), "ordered": bool(column.cat.ordered)}
        return type_of(levels.to_series()) | order
    kind = _KINDS.get(infer_dtype(column.dropna()), "string")
    return {"type": kind, "dtype": str(column.dtype)}


def values_of(column: pd.Series[Any]) -> list[Any]:
    """Return a column's values as Python's own, with None for each blank."""
    values = zip(column.astype(object).tolist(), column.notna().tolist(), strict=True)
    return [value if given else None for value, given in values]


def dumps(**content: Any) -> str:
    """Return JSON in ASCII, marked as ours."""
    return json.dumps({"stratnet": _VERSION, **content}, default=str)


def schema_in(text: str) -> Schema | None:
    """Return the attributes that a ``desc`` lists, if it is ours."""
    if not text.startswith(_START):
        return None
    return dict(loads(text)["attributes"])


def loads(text: str) -> dict[str, Any]:
    """Return what :func:`dumps` was given."""
    found: dict[str, Any] = json.loads(text)
    if found.pop("stratnet") != _VERSION:
        raise InputError("A later version of stratnet wrote this file. Upgrade to read it.")
    return found


def typed_actors(nodes: dict[str, Record], schema: Schema) -> pd.DataFrame:
    """Return the actors of nodes whose data are listed by the ids of their keys."""
    labels = roster([data.get("label", node) for node, data in nodes.items()]).index
    columns = {
        about["name"]: typed_column([data.get(key) for data in nodes.values()], about).set_axis(
            labels
        )
        for key, about in schema.items()
    }
    return pd.DataFrame(columns or None, labels)


def typed_column(texts: list[str | None], about: dict[str, Any]) -> pd.Series[Any]:
    """Return the column that ``type_of`` described, from its values as text."""
    parse = _PARSERS[about["type"]]
    column = pd.Series([np.nan if text is None else parse(text) for text in texts], dtype=object)
    with suppress(TypeError):  # A type that text cannot give back, such as an interval, stays text.
        if "levels" not in about:
            return pd.Series(column.astype(about["dtype"]))
        column = column.dropna().astype(about["dtype"]).astype(object).reindex(column.index)
        levels = pd.Index(about["levels"]).astype(about["dtype"])
        return column.astype(pd.CategoricalDtype(levels, about["ordered"]))
    return column


def read_saved(graph: Graph, actors: pd.DataFrame | None, *, log: bool) -> Source:
    """Return a graph that we wrote. Without ``actors``, they are read as any graph's are."""
    place = {node: k for k, node in enumerate(graph.nodes)}
    said = [
        {key: data.pop(key, "") for key in (GROUP, *PAIRS.values())}
        for data in graph.nodes.values()
    ]
    pairs = {kind: _pairs([each[key] for each in said], place) for kind, key in PAIRS.items()}
    times = [edge.data.pop(TIMES, "").split() for edge in graph.edges] if log else None
    if actors is None:
        source = read_graphs([graph])
    else:
        source = Source(actors, {"ties": _ties(graph, place)})
    stated = Stated(
        source.actors.index[: len(said)],
        np.array([float(each[GROUP] or "nan") for each in said]),
        np.array([each[UNKNOWN] != "all" for each in said], bool),
        **pairs,
    )
    if times is not None:
        source = replace(source, layers={"ties": _contacts(_ties(graph, place), times, stated)})
    return replace(source, stated=stated)


def _pairs(lists: list[str], place: dict[str, int]) -> Any:
    """Return senders and receivers. A receiver whose node was deleted is passed over."""
    found = [
        (i, place[node]) for i, ids in enumerate(lists) for node in ids.split() if node in place
    ]
    return np.array(found, np.int64).reshape(-1, 2).T


def _ties(graph: Graph, place: dict[str, int]) -> Layer:
    edges = graph.edges
    i, j = (np.array([place[str(edge[end])] for edge in edges], np.int64) for end in (0, 1))
    values = np.array([number(edge.data.get("weight", "1")) for edge in edges], float)
    if len(both := {edge.both for edge in edges}) > 1:
        raise ValueError("only some of its edges are directed")
    return Layer(i, j, values, mutual=both == {True})


def _contacts(ties: Layer, times: list[list[str]], stated: Stated) -> Layer:
    """Return a row for each time. A tie without any is an undated contact, unless it is fixed."""
    forced = stated.forces(ties)
    listed = [each or ([] if fixed else [""]) for each, fixed in zip(times, forced, strict=True)]
    rows = np.repeat(np.arange(len(listed)), np.fromiter(map(len, listed), int))
    texts = pd.Series([time for each in listed for time in each], dtype="str")
    return replace(ties.take(rows), times=times_of(texts))
