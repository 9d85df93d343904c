"""What sheets with one respondent a row share: a header, ids, attributes, groups and waves."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats, Ints
from stratnet.core.errors import InputError
from stratnet.core.prose import by_number, some
from stratnet.io.ends import numbered_ends
from stratnet.io.grids import among
from stratnet.io.labels import is_total
from stratnet.io.layouts.actors import attribute
from stratnet.io.layouts.lists import PYTHON_LIST, without_brackets
from stratnet.io.layouts.questions import as_waves
from stratnet.io.roles import Roles, ambiguous
from stratnet.io.source import Layer, Origin, Reading, Source
from stratnet.io.tables import ID_HEADERS, top_rows

_IDS = (*ID_HEADERS, "ego", "respondent", "source", "from", "sender", "nominator")
_SPLITS = {
    "group": r"(class(room)?|school|group|team|village|network)([ _.]?(id|no|nr))?",
    "wave": r"wave|round|period|year|time",
    "layer": r"layer|relation|question",
}
"""The roles that let an id have several rows, and the headers that mark each."""
MOST_LAYERS = 1000
SAMPLE = 1000
"""The rows by which a layout is judged."""


@dataclass(frozen=True, slots=True, eq=False)
class Sheet:
    """The rows below a header, which is blank if there is none."""

    header: list[str]
    rows: pd.DataFrame
    wording: list[str]
    """The questions in full, where an export gives them below their codes."""

    @classmethod
    def below(cls, cells: pd.DataFrame, start: int) -> Sheet:
        """Return the sheet headed by the row ``start``, without Qualtrics's further headers."""
        header, *later = top_rows(cells.iloc[start:], 3)
        coded = [k for k, row in enumerate(later, 1) if row[-1].startswith('{"ImportId"')]
        worded = bool(later) and _is_wording(later[0], header)
        skipped = max(coded, default=int(worded))
        rows = cells.iloc[start + 1 + skipped :].fillna("").reset_index(drop=True)
        for k, cell in enumerate(later[-1] if later else ()):
            if re.fullmatch(PYTHON_LIST, cell):
                rows.isetitem(k, without_brackets(rows.iloc[:, k]).array)
        return cls(header, rows, later[0] if worded else header)

    def column(self, place: int) -> pd.Series[str]:
        return self.rows.iloc[:, place]

    def head(self, rows: int) -> Sheet:
        return replace(self, rows=self.rows.head(rows))

    def others(self, used: Iterable[int]) -> list[int]:
        return sorted(set(range(len(self.header))).difference(used))

    def roles(self, places: Mapping[str, Iterable[int]]) -> Roles:
        header = tuple(self.header) if any(self.header) else None
        return Roles({role: tuple(at) for role, at in places.items()}, header, len(self.header))

    def shown(self) -> list[list[str]]:
        return [*filter(any, [self.header]), *top_rows(self.rows, 3)]


def _is_wording(row: list[str], header: list[str]) -> bool:
    parts = [cell.rpartition(" - ") for cell, code in zip(row, header, strict=True) if "_" in code]
    asked = [question for question, _, _ in parts if len(question) > 8]
    return len(asked) - len(set(asked)) >= 2


class Answers(NamedTuple):
    """One question's answers: whom the respondent of each row named, and with what value."""

    rows: Ints
    named: pd.Series[str]
    values: Floats


def id_column(sheet: Sheet, among_these: Collection[int], named: pd.Index[str]) -> int | None:
    """Return the column that holds most of those ``named``; an export may start with a time."""
    scores = {
        k: (
            among(named, sheet.column(k)).sum(),
            sheet.header[k].lower() in _IDS,
            any(sheet.header[k]),
        )
        for k in among_these
    }
    return max(scores, key=scores.__getitem__, default=None)


def guessed_roles(sheet: Sheet, source: int, targets: list[int]) -> Roles:
    """Return the roles of all columns. Where ids recur, headers must say what sets rows apart."""
    others = [k for k in sheet.others([source, *targets]) if sheet.header[k]]
    places = {"source": [source], "target": targets}
    if not sheet.column(source).is_unique:
        for role, pattern in _SPLITS.items():
            marked = [k for k in others if re.fullmatch(pattern, sheet.header[k], re.IGNORECASE)]
            places[role] = [k for k in marked if 1 < sheet.column(k).nunique() < len(sheet.rows)]
        splits = [k for role in _SPLITS for k in places[role]]
        usual = sheet.column(source).duplicated(keep=False).mean() > 0.5
        if not (usual and _sets_apart(sheet, source, splits)):
            _ask_what_sets_apart(sheet, source, targets, others)
            return sheet.roles({"source": [source], "target": targets})
        if needless := [k for k in splits if _sets_apart(sheet, source, list({*splits} - {k}))]:
            _ask_what_sets_apart(sheet, source, targets, needless)
        others = [k for k in others if k not in splits]
    return sheet.roles(places | {"attribute": others})


def _sets_apart(sheet: Sheet, source: int, splits: list[int]) -> bool:
    return not sheet.rows.iloc[:, [source, *splits]].duplicated().any()


def _ask_what_sets_apart(sheet: Sheet, source: int, targets: list[int], others: list[int]) -> None:
    most = len(sheet.rows) / 2
    splits = [
        k for k in others if sheet.column(k).nunique() <= most and _sets_apart(sheet, source, [k])
    ]
    meanings = {"group": "groups of different people", "wave": "waves", "layer": "relations"}
    ways = {
        f"{sheet.header[k]!r} holds {meaning}": {
            "columns": sheet.roles({"source": [source], "target": targets, role: [k]}).stated()
        }
        for k in splits[:3]
        for role, meaning in meanings.items()
    }
    if ways:
        raise ambiguous("The same ids have several rows.", sheet.shown(), ways)


def reading_of(
    sheet: Sheet, roles: Roles, questions: dict[str, Answers], notes: Iterable[str]
) -> Reading:
    """Return a layer for each question, in each wave, and who has a row in it."""
    ids, prefix, parts = _respondents(sheet, roles)
    chosen = [prefix.take(rows) + named.set_axis(rows) for rows, named, _ in questions.values()]
    everyone = pd.concat([ids, *chosen])
    codes, _, labels = numbered_ends(everyone, everyone)
    senders, *receivers = np.split(codes, np.cumsum([len(ids), *map(len, chosen)])[:-1])
    waves = as_waves(list(questions))
    layers, respondents = {}, {}
    for part, within in parts.items():
        for (question, (rows, _, values)), named in zip(questions.items(), receivers, strict=True):
            own, at = waves.get(question, question), np.isin(rows, within)
            name = part if part and len(questions) == 1 else f"{own} {part}".strip()
            layers[name] = Layer(senders[rows[at]], named[at], values[at])
            respondents[name] = labels[senders[within]]
    in_rows = roles.places.get("wave") and not roles.places.get("layer") and len(questions) == 1
    order = tuple(parts) if in_rows else tuple(wave for wave in waves.values() if wave in layers)
    actors, group = _attributes(sheet, roles, ids).reindex(labels), None
    if places := roles.places.get("group"):  # Whoever has no row is in their choosers' group.
        first_row = everyone.index.to_numpy()[np.unique(codes, return_index=True)[1]]
        group = ":".join(sheet.header[k] or "group" for k in places)
        actors[group] = _key(sheet, roles, "group").take(first_row).array
    relations = {}
    if roles.places.get("wave") and not roles.places.get("layer") and not (in_rows or waves):
        relations = {name: tuple(f"{name} {part}" for part in parts) for name in questions}
    origin = Origin(notes=tuple(notes))
    source = Source(actors, layers, origin, waves=order, relations=relations, groups=group)
    return Reading(source, respondents)


def _respondents(
    sheet: Sheet, roles: Roles
) -> tuple[pd.Series[str], pd.Series[str], dict[str, Ints]]:
    """Return each row's label and its group's prefix, and the rows of each wave or relation."""
    ids = _key(sheet, roles, "source")
    parts = _key(sheet, roles, "layer", "wave")
    prefix = pd.Series("", ids.index, "str")
    if roles.places.get("group") and pd.concat([ids, parts], axis=1).duplicated().any():
        prefix = _key(sheet, roles, "group") + ":"
    ids = prefix + ids
    if (twice := pd.concat([ids, parts], axis=1).duplicated()).any():
        raise InputError(
            f"There are several rows for {some(ids[twice].unique())}. Keep one for each "
            "respondent or, if each row is one tie, head the columns 'source' and 'target'."
        )
    names = sorted(parts.unique(), key=by_number)
    if len(names) > MOST_LAYERS:
        raise InputError(f"The rows fall into {len(names):,} layers. Name another column.")
    return ids, prefix, {name: np.flatnonzero(parts == name) for name in names}


def _key(sheet: Sheet, roles: Roles, *played: str) -> pd.Series[str]:
    """Return the cells of the columns in these roles, joined."""
    key = pd.Series("", sheet.rows.index, "str")
    for role in played:
        for k in roles.places.get(role, ()):
            if (sheet.column(k) == "").any():
                raise InputError(f"A row is blank in column {k + 1}, the {role}. Fill it in.")
            key = key + ":" + sheet.column(k)
    return key.str.removeprefix(":")


def _attributes(sheet: Sheet, roles: Roles, ids: pd.Series[str]) -> pd.DataFrame:
    """Return what each respondent's rows agree on."""
    places = roles.places.get("attribute", ())
    kept = {sheet.header[k] or f"column{k + 1}": attribute(sheet.column(k)) for k in places}
    table = pd.DataFrame(kept, ids.index).set_axis(pd.Index(ids).rename(None))
    if ids.is_unique:
        return table
    each = table.groupby(level=0)
    return each.first().mask(each.nunique() > 1)


def without_totals(sheet: Sheet, source: int, named: pd.Index[str]) -> tuple[Sheet, list[str]]:
    """Leave out rows such as ``Total`` that nobody names, with a note if there are any."""
    ids = sheet.column(source)
    if not (totals := (is_total(ids) | (ids == "```").to_numpy()) & ~among(ids, named)).any():
        return sheet, []
    return replace(sheet, rows=sheet.rows[~totals].reset_index(drop=True)), ["Left out the totals."]
