"""The raw layers and actors of any network file or data set, and covariates read likewise."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.core.prose import some
from stratnet.io.companion import mark_in, read_with_companion
from stratnet.io.datasets import CITATIONS, load
from stratnet.io.formats import READERS, read_format, sniff
from stratnet.io.grids import among
from stratnet.io.labels import refuse_look_alikes
from stratnet.io.layouts.actors import read_actors
from stratnet.io.layouts.choosing import LAYOUTS, read_sheets, read_table
from stratnet.io.memory import of_matrix, of_square
from stratnet.io.output import PathLike, sha256
from stratnet.io.roles import Columns, stated_columns
from stratnet.io.rostering import with_actors, without_actors
from stratnet.io.source import Hints, Origin, Reading, Source
from stratnet.io.tables import ID_HEADERS, TITLES, TableLike, naming, read_cells, read_content

ROLES = ("source", "target", "value", "layer", "wave", "time", "group", "attribute", "direction")
_REPEATABLE = ("target", "value", "layer", "group", "attribute")
FORMATS = (*LAYOUTS, *READERS)
_HEAD = 1 << 16
_UNREADABLE = {
    "XML and HTML": r"\s*<(\?xml|!doctype|html)",
    "JSON": r'\s*(\[\s*[\[{]|\{\s*")',
    "GDF": r"\s*nodedef>",
    "DOT": r"\s*(strict )?(di)?graph\b.*\{",
}


def read_source(
    path: TableLike,
    *,
    actors: TableLike | None = None,
    format: str | None = None,
    columns: Columns = None,
    encoding: str | None = None,
    header: bool | None = None,
    day_first: bool | None = None,
    data: PathLike | None = None,
    known: Columns = None,
    valued: bool = False,
    timed: bool = False,
) -> Source:
    """Return every layer of a file, DataFrame or data set, joined to its actors.

    ``columns`` states every role, and ``known`` only some, so that the rest are guessed.
    ``valued`` says that the ties must have values, and ``timed`` that they must have times.
    """
    if format is not None and format not in FORMATS:
        raise InputError(
            f"There is no format {format!r}. {option('format')} takes {some(FORMATS, 20)}."
        )
    stated, partly = (stated_columns(each, ROLES, _REPEATABLE) for each in (columns, known))
    hints = Hints(format, stated, header, day_first, partly, valued, timed)
    reading = _read(path, hints, encoding, data)
    listed = None if actors is None else _roster(actors, reading.source, encoding)
    source = _without_empty_slots(reading, listed)
    if listed is not None:
        source = with_actors(source, listed)
        if isinstance(actors, str | os.PathLike):
            inputs = (*source.origin.inputs, sha256(Path(actors)))
            source = replace(source, origin=replace(source.origin, inputs=inputs))
    elif _has_typed_labels(source):
        advice = f"Spell them alike or, if they differ, list everyone with {option('actors')}."
        with naming(path):
            refuse_look_alikes(source.actors.index, advice)
    return reading.settled(source)


def _has_typed_labels(source: Source) -> bool:
    """Whether the labels are names in a table, which someone may have spelled in two ways."""
    in_table = source.origin.format in LAYOUTS and not source.stated
    return in_table and not source.actors.index.str.isdigit().all()


def _read(path: TableLike, hints: Hints, encoding: str | None, data: PathLike | None) -> Reading:
    if isinstance(path, pd.DataFrame):
        if hints == Hints(valued=hints.valued, timed=hints.timed) and (square := of_square(path)):
            return Reading(square)
        if isinstance(path.columns, pd.RangeIndex) and path.index.dtype.kind == "i":
            path = path.reset_index(drop=True)  # With no header, row numbers would pass for ids.
    elif str(path).startswith("dataset:"):
        _refuse_columns(hints, "A data set")
        return Reading(load(str(path).removeprefix("dataset:"), data))
    elif str(path) in CITATIONS and not Path(path).is_file():
        raise InputError(f"There is no file {path}. For the data set, write dataset:{path}.")
    with naming(path):
        return _read_content(path, hints, encoding)


def _read_content(path: TableLike, hints: Hints, encoding: str | None) -> Reading:
    content, format = read_content(path, encoding), hints.format
    if content.text is None:
        if format in READERS:
            raise InputError(f"This is a table, not {format}. Leave out {option('format')}.")
        first, *others = content.sheets.values()
        reading = read_sheets(content.sheets, hints) if others else _table(path, first, hints)
    elif (format := format or sniff(content.text[:_HEAD])) in READERS:
        _refuse_columns(hints, f"A {format} file")
        reading = Reading(read_format(format, content.text))
    else:
        for name, pattern in _UNREADABLE.items():
            if not format and re.match(pattern, content.text[:4096], re.IGNORECASE):
                raise InputError(f"{name} files cannot be read. Export GraphML or an edge list.")
        cells, content = content.table(), replace(content, text=None)  # Frees the text.
        reading = _table(path, cells, hints)
    own = reading.source.origin
    origin = replace(
        own,
        name=content.name,
        sha256=content.sha256,
        format=format or own.format,
        notes=(*content.notes, *own.notes),
        sample=content.sample,
    )
    return replace(reading, source=replace(reading.source, origin=origin))


def _table(path: TableLike, cells: pd.DataFrame, hints: Hints) -> Reading:
    if hints.stated or isinstance(path, pd.DataFrame) or not (mark := mark_in(cells)):
        return read_table(cells, hints)
    return Reading(read_with_companion(Path(path), cells, mark, hints.day_first))


def _refuse_columns(hints: Hints, kind: str) -> None:
    if hints.stated:
        raise InputError(f"{kind} has no columns to state. Leave out {option('columns')}.")


def _roster(actors: TableLike, source: Source, encoding: str | None) -> pd.DataFrame:
    """Return attributes indexed by label. A DataFrame's labels are its index or a column of ids."""
    if not isinstance(actors, pd.DataFrame):
        return read_actors(actors, source, encoding)
    if isinstance(actors.index, pd.RangeIndex) and source.labelled:
        for name in (name for name in actors if str(name).lower() in ID_HEADERS):
            if among(source.actors.index, actors[name].astype(str)).all():
                return actors.set_index(name).rename_axis(None)
    if source.groups and not among(source.actors.index, actors.index.astype(str)).all():
        return read_actors(actors, source)
    return actors


def _without_empty_slots(reading: Reading, listed: pd.DataFrame | None) -> Source:
    source, vacant = reading.source, list(reading.vacant)
    if vacant and listed is not None:
        vacant = [label for label in vacant if label not in listed.index]
    if not vacant:
        return source
    source = without_actors(source, source.actors.index.isin(vacant))
    note = "A receiver such as NA, which never sends, was read as an empty slot."
    return replace(source, origin=replace(source.origin, notes=(*source.origin.notes, note)))


def read_listed(path: Path) -> Source:
    """Return the actors in a file's first column, with their attributes and no ties.

    With no ties to match ids against, only its name can tell a header from the first actor.
    """
    cells, _ = read_cells(path, spaces=False, headers=ID_HEADERS)
    first = cells[0].head(TITLES)
    if not first.str.lower().isin(ID_HEADERS).any():
        raise InputError(
            f"{path}: {first[0]!r} could be a header or an actor. "
            "Put the labels in the first column, and head it 'actor'."
        )
    nobody = of_matrix(np.zeros((0, 0)))
    listed = with_actors(nobody, read_actors(path, nobody))
    return replace(listed, origin=Origin(path.name, sha256(path)))


def read_covariate(
    path: Path, labels: pd.Index[str], *, actors: Path | None, mutual: bool
) -> csr_array[Any]:
    """Return a file's numbers as they stand, over these actors. An unlisted pair is 0.

    The file ``actors`` labels the rows of a bare matrix.
    """
    found = read_source(path, valued=True)
    if not found.labelled and actors:
        found = read_source(path, actors=actors, valued=True)
    if len(found.layers) > 1:
        raise InputError(f"{path} has several layers. Give each covariate a file of its own.")
    if len(strangers := found.actors.index.difference(labels)):
        raise InputError(
            f"{path} names actors who are not in the network ({some(strangers)}). Use the "
            "network's labels, in a matrix too."
        )
    if found.stated and (found.stated.unknown.size or not found.stated.answered.all()):
        raise InputError(f"{path} has unknown pairs. Give each pair one number.")
    (layer,) = found.layers.values()
    rows = labels.get_indexer(found.actors.index)
    pairs = pd.DataFrame({"i": rows[layer.senders], "j": rows[layer.receivers], "x": layer.values})
    if mutual or layer.mutual:
        pairs = pd.concat([pairs, pairs.rename(columns={"i": "j", "j": "i"})])
    pairs = pairs[pairs["i"] != pairs["j"]].drop_duplicates()
    for problem, bad in {
        "no number": ~np.isfinite(pairs["x"].to_numpy()),
        "two values": pairs.duplicated(["i", "j"]).to_numpy(),
    }.items():
        if bad.any():
            i, j = labels[pairs.loc[bad, ["i", "j"]].to_numpy()[0]]
            raise InputError(f"{path} has {problem} for {i} and {j}. Give each pair one number.")
    return csr_array((pairs["x"], (pairs["i"], pairs["j"])), shape=(len(labels), len(labels)))
