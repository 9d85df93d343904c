"""An edge list whose header names a companion: a JSON file with all but the ties.

The header holds the companion's digest, so neither can be read with a stranger.
"""

from __future__ import annotations

import hashlib
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.core.prose import some
from stratnet.io.delimited import split_cells
from stratnet.io.files import decode, read_bytes
from stratnet.io.formats.saved import PAIRS, dumps, loads, type_of, typed_column, values_of
from stratnet.io.grids import places_among
from stratnet.io.output import sha256
from stratnet.io.source import Layer, Origin, Source, Stated, roster
from stratnet.io.spelling import csv_text
from stratnet.io.tables import numbers, top_rows
from stratnet.io.times import times_of

_SUFFIX = ".actors.json"
_MARK = re.compile(rf"see[ _]([\w.%~-]+{re.escape(_SUFFIX)})\W*(\w*)\W*", re.IGNORECASE)


class Mark(NamedTuple):
    """The header's row, and what it says of the companion."""

    row: int
    name: str
    digest: str


def companion_of(path: Path) -> Path:
    """Return the name that an edge list's companion is given."""
    return path.with_suffix(_SUFFIX)


def companion_text(actors: pd.DataFrame, stated: Stated) -> str:
    """Return the actors column by column, and pairs as two lists of their places."""
    attributes = [
        {
            "name": name,
            **type_of(column),
            "values": [None if v is None else str(v) for v in values_of(column)],
        }
        for name, column in actors.items()
    ]
    return dumps(
        actors=actors.index.tolist(),
        attributes=attributes,
        groups=None if np.isnan(stated.groups).all() else stated.groups.astype(int).tolist(),
        silent=np.flatnonzero(~stated.answered).tolist(),
        **{kind: getattr(stated, kind).tolist() for kind in PAIRS},
    )


def _content(text: str) -> tuple[pd.DataFrame, Stated]:
    found = loads(text)
    labels = roster(found["actors"]).index
    columns = {
        each["name"]: typed_column(each["values"], each).set_axis(labels)
        for each in found["attributes"]
    }
    stated = Stated(
        labels,
        np.array(found["groups"] or np.full(len(labels), np.nan), float),
        ~np.isin(np.arange(len(labels)), found["silent"]),
        **{kind: np.array(found[kind], np.int64) for kind in PAIRS},
    )
    return pd.DataFrame(columns or None, labels), stated


def header_for(companion: Path, text: str) -> str:
    """Return the header of the empty column that names a companion with this text."""
    return f"see {quote(companion.name)} ({_digest(text)})"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def mark_in(cells: pd.DataFrame) -> Mark | None:
    """Return what a table's header says of a companion, if it has one."""
    for row, names in enumerate(top_rows(cells.iloc[:, :20])):
        for found in filter(None, map(_MARK.fullmatch, names)):
            return Mark(row, Path(unquote(found[1])).name, found[2].lower())
    return None


def read_with_companion(
    path: Path, cells: pd.DataFrame, mark: Mark, day_first: bool | None
) -> Source:
    """Return the network of an edge list and of the companion beside it."""
    file = path.parent / mark.name
    text = decode(read_bytes(file), "utf-8") if file.is_file() else None
    if text is None or _digest(text) != mark.digest:
        alone = option("columns", "source=1,target=2,value=3")
        raise InputError(
            f"The rest of this network is in {mark.name}, which "
            f"{'is not beside it' if text is None else 'has been changed'}. Put back the file that "
            f"was written with it, or read the ties alone with {alone}."
        )
    source = joined(cells.iloc[mark.row :], text, day_first)
    note = "The actors were read from the file that the header names."
    return replace(source, origin=Origin(format="edges", notes=(note,), inputs=(sha256(file),)))


def joined(cells: pd.DataFrame, companion: str, day_first: bool | None = None) -> Source:
    """Return the companion's actors with the ties of a table that starts at its header.

    Rows for an isolate or for a non-respondent's pairs only repeat what the companion says.
    """
    actors, stated = _content(companion)
    names = [name.lower() for name in top_rows(cells, 1)[0]]
    rows = cells.iloc[1:].fillna("").set_axis(names, axis=1)
    if not {"source", "target", "weight"} <= set(names) or len(set(names)) < len(names):
        raise InputError("The header needs source, target and weight, once each. Put them back.")
    spelled, rows = spellings(actors.index), rows[(rows["target"] != "") | (rows["weight"] != "")]
    i, j = (places_among(rows[end], spelled) for end in ("source", "target"))
    if strangers := dict.fromkeys([*rows["source"][i < 0], *rows["target"][j < 0]]):
        raise InputError(
            f"The file that the header names has no actor {some(list(map(repr, strangers)))}. Mend "
            "the spelling, or delete the last column to read the ties alone."
        )
    ties = Layer(i, j, numbers(rows["weight"]))
    if "time" in names:
        ties = replace(ties, times=times_of(rows["time"], day_first))
        no_contact = (rows["time"] == "").to_numpy() & stated.forces(ties)
        ties = ties.take(~no_contact)
    ties = ties.take(stated.answered[ties.senders] | ~np.isnan(ties.values))
    return Source(actors, {"ties": ties}, stated=stated)


def spellings(labels: pd.Index[str]) -> pd.Index[str]:
    """Return labels as they are once written to a cell and read, which trims and unifies them."""
    table = pd.DataFrame({"row": np.arange(len(labels)), "label": labels})
    found: pd.Index[str] = pd.Index(
        split_cells(decode(csv_text(table).encode(), "utf-8"))[1].iloc[1:]
    )
    if len(alike := labels[found.duplicated(keep=False) | (found == "")]):
        raise InputError(
            f"CSV cannot tell the labels {some(list(map(repr, alike)))} from each other or from a "
            "blank. Write a .graphml file."
        )
    return found
