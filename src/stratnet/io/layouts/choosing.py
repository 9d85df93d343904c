"""Tell a table's layout, and read a workbook's sheets as layers."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from string import digits

import pandas as pd

from stratnet.core.errors import AmbiguousError, InputError
from stratnet.core.prose import some
from stratnet.io.grids import flat
from stratnet.io.layouts.edges import read_edges
from stratnet.io.layouts.headers import header_in_comment, header_row
from stratnet.io.layouts.respondents import SAMPLE
from stratnet.io.layouts.vocabulary import ROW_NAMES, names_both_ends, role_named
from stratnet.io.layouts.wide import read_wide
from stratnet.io.roles import ambiguous
from stratnet.io.source import Hints, Layer, Origin, Reading, Source
from stratnet.io.tables import ID_HEADERS, has_header, naming, top_rows

LAYOUTS = ("edges", "matrix", "nominations")
_LIST = r"[,;|/&\n]| and |\d \d"
_R_NAMES = r"[VX]1,[VX]2(,[VX][34]){0,2}"
_FROM_R = rf"({ROW_NAMES}),{_R_NAMES}|{_R_NAMES},"
_REMARKS = ("about", "codebook", "info", "legend", "metadata", "notes", "readme", "read me")


def read_table(cells: pd.DataFrame, hints: Hints) -> Reading:
    """Return the layers of one table."""
    if not _has_one_tie_a_row(cells, hints) and (
        wide := read_wide(cells, hints.format, hints.stated)
    ):
        return wide
    return read_edges(cells, hints)


def _has_one_tie_a_row(cells: pd.DataFrame, hints: Hints) -> bool:
    """Whether that is clear from what was stated, or from the header."""
    if hints.format or hints.partly_stated:
        return hints.format in (None, "edges")
    top = cells.head(SAMPLE)
    if hints.stated:
        return len(hints.stated.get("target", ())) == 1 and not flat(top).str.contains(_LIST).any()
    if (start := header_row(top)) is None:
        return names_both_ends(header_in_comment(cells)) or _is_list_from_r(cells)
    names = top_rows(top)[start]
    roles = [role_named(name) for name in names]
    if _has_several_targets(names, names[roles.index("target")]):
        return False
    senders, receivers = (top.iloc[start + 1 :, roles.index(end)] for end in ("source", "target"))
    if receivers.str.contains(_LIST).any():  # A message may have several receivers.
        is_log = ("time" in roles or len(roles) == 2) and not senders.is_unique
        return is_log and bool(receivers.str.contains("[,;|]").any())
    return bool(not receivers.str.contains(" ").any() or senders.str.contains(" ").any())


def _has_several_targets(names: list[str], first: str) -> bool:
    """Whether the receivers' header is numbered, or is repeated as a merged cell is."""
    stems = [name.rstrip(digits) for name in names if name[-1:].isdigit()]
    return names.count(first) > 1 or "target" in map(role_named, stems)


def _is_list_from_r(cells: pd.DataFrame) -> bool:
    """Whether R's row names, above its V1, V2 and so on, only count the ties."""
    header, rows = ",".join(top_rows(cells, 1)[0]), cells.iloc[1:]
    if not re.fullmatch(_FROM_R, header) or len(rows) < cells.shape[1]:
        return False
    if flat(rows.iloc[:, 1:3]).nunique() <= len(rows) / 2:
        return True
    raise ambiguous(
        "The first column could number the rows or the respondents.",
        top_rows(cells),
        {"each row is a tie": {"format": "edges"}, "it is a respondent": {"format": "nominations"}},
    )


def read_sheets(sheets: dict[str, pd.DataFrame], hints: Hints) -> Reading:
    """Return a layer for each sheet of ties."""
    readings = {}
    for name, cells in sheets.items():
        with naming(f"Sheet {name}"):
            if name.lower() not in _REMARKS and (reading := _ties_of_sheet(cells, hints)):
                readings[name] = reading
    if not readings:
        raise InputError(f"No sheet holds ties ({some(sheets)}). Head the columns 'source,target'.")
    skipped = [name for name in sheets if name not in readings]
    return _merged(readings, [f"Sheets without ties: {some(skipped)}."] if skipped else [])


def _ties_of_sheet(cells: pd.DataFrame, hints: Hints) -> Reading | None:
    """Return None for notes or a table of actors."""
    if cells.shape[1] < 2:
        return None
    if header_row(cells) is not None or not has_header(cells, ID_HEADERS):
        return read_table(cells, hints)
    if has_header(cells, [str(name).lower() for name in hints.stated.get("target", ())]):
        return read_table(cells, hints)
    with suppress(AmbiguousError):
        if read_wide(cells, None, {}) is None:
            return None
    return read_table(cells, hints)


def _merged(readings: dict[str, Reading], notes: list[str]) -> Reading:
    sources = [reading.source for reading in readings.values()]
    if len({len(s.actors) for s in sources}) > 1 and not all(s.labelled for s in sources):
        raise InputError("The sheets differ in size, and one has no labels. Label its actors.")
    actors = pd.concat([source.actors for source in sources]).groupby(level=0, sort=False).first()
    layers: dict[str, Layer] = {}
    respondents, waves, relations = {}, [], {}
    for sheet, reading in readings.items():
        source = reading.source
        place = actors.index.get_indexer(source.actors.index)
        notes += [f"{sheet}: {note}" for note in source.origin.notes]
        for relation, series in (source.relations or {"": source.waves}).items():
            if len(series) > 1:
                relations[f"{sheet} {relation}".strip()] = tuple(f"{sheet} {k}" for k in series)
        for own, ties in source.layers.items():
            name = sheet if len(source.layers) == 1 else f"{sheet} {own}"
            layers[name] = ties.moved(place)
            if own in source.waves:
                waves.append(name)
            if own in reading.respondents or (source.grid and len(place) < len(actors)):
                respondents[name] = reading.respondents.get(own, source.actors.index)
    origin = Origin(format=sources[0].origin.format, notes=tuple(notes))
    labelled, grid = any(s.labelled for s in sources), any(s.grid for s in sources)
    groups = next((s.groups for s in sources if s.groups), None)
    whole = Source(actors, layers, origin, labelled, grid=grid, groups=groups, waves=tuple(waves))
    if len(relations) > 1:
        whole = replace(whole, relations=relations)
    vacant = {label for reading in readings.values() for label in reading.vacant}
    for reading in readings.values():
        vacant -= set(reading.source.actors.index.intersection(list(vacant))) - set(reading.vacant)
    return Reading(whole, respondents, tuple(vacant))
