"""Nomination sheets: one respondent a row, and choices in columns or listed in one cell."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.prose import count
from stratnet.io.grids import among, flat
from stratnet.io.labels import is_blank
from stratnet.io.layouts.lists import SEPARATORS, SPLIT, parts_of, separator_in
from stratnet.io.layouts.questions import questions_in
from stratnet.io.layouts.respondents import (
    SAMPLE,
    Answers,
    Sheet,
    guessed_roles,
    id_column,
    reading_of,
    without_totals,
)
from stratnet.io.roles import Roles, ambiguous
from stratnet.io.source import Reading
from stratnet.io.tables import ID_HEADERS, NUMBER, is_value
from stratnet.io.times import are_dates

_ENDS = ("node", "actor", "vertex", "id", "v", "x", "person", "user")


def numbered_questions(sheet: Sheet) -> dict[str, list[int]]:
    """Return the questions that a header numbers. Actors called S1 and S2 recur, unlike headers."""
    header = list(sheet.header)
    for k in range(2, len(header)):  # A merged header, saved as text, leaves blanks.
        if not header[k] and header[k - 1] and not _values_beside_names(sheet, k):
            header[k] = header[k - 1]
    found = questions_in(dict(enumerate(header)))
    for name in [name for name, places in found.items() if 0 in places]:
        if (name.lower() in _ENDS and len(found[name]) == 2) or not _has_later_ids(sheet):
            del found[name]
    heads = [header[k] for places in found.values() for k in places]
    return {} if not found or flat(sheet.rows.head(SAMPLE)).isin(heads).any() else found


def _values_beside_names(sheet: Sheet, place: int) -> bool:
    top = sheet.head(SAMPLE)
    names, values = top.column(place - 1), top.column(place)
    numbered = values.str.fullmatch(NUMBER).any() and is_value(values).all()
    return bool(numbered and not names.str.fullmatch(NUMBER).any())


def _has_later_ids(sheet: Sheet) -> bool:
    """Whether a later column holds the respondents, so that the first may hold a choice."""
    if any(name.lower() in ID_HEADERS for name in sheet.header):
        return True
    top = sheet.rows.head(SAMPLE)
    later = [top.iloc[:, k] for k, name in enumerate(sheet.header) if not re.search(r"\d", name)]
    return any(ids.is_unique and among(top.iloc[:, 0], ids).mean() > 0.5 for ids in later)


def guess_nominations(sheet: Sheet, *, certain: bool) -> Reading | None:
    """Return the reading of a sheet whose headers or cells show which columns name people."""
    questions = numbered_questions(sheet)
    others = sheet.others(k for places in questions.values() for k in places)
    named = _distinct(sheet, sheet.others(others))
    source = id_column(sheet, others, named) if questions else _lister(sheet)
    if source is None or sheet.rows.empty:
        return None
    sheet, notes = without_totals(sheet, source, named)
    top, ids = sheet.head(SAMPLE), pd.Index(sheet.column(source).unique())
    lists = {sheet.header[k] or "1": [k] for k in others if k != source and _is_list(sheet, k, ids)}
    people = {name: at for name, at in questions.items() if _names_people(top, at, ids)} | lists
    if not any(among(_nominees(top, at, ids, []).named, ids).any() for at in people.values()):
        square = len(sheet.header) == len(sheet.rows) + 1
        if (
            questions
            and len(ids) == len(sheet.rows)
            and not (square or _people_in(top, others, ids)[1:])
        ):
            raise InputError(
                "The numbered columns name no respondent, or repeat values as ratings would. Write "
                "nominees as the ids are written, or head a grid's columns with the ids."
            )
        return None
    roles = guessed_roles(sheet, source, sorted(k for at in people.values() for k in at))
    if not certain:
        _refuse_ends(sheet, people)
    return read_nominations(sheet, roles, people, notes)


def read_nominations(
    sheet: Sheet, roles: Roles, questions: dict[str, list[int]], notes: list[str]
) -> Reading:
    """Return a layer for each question.

    A list without a header may leave out those who named nobody, so it cannot tell who answered.
    """
    if sheet.rows.empty or not all(questions.values()):
        raise InputError("The sheet has no nominations. Give each row an id and its choices.")
    ids = pd.Index(sheet.column(roles.places["source"][0]).unique())
    notes = [roles.sentence(), *notes]
    answers = {name: _nominees(sheet, places, ids, notes) for name, places in questions.items()}
    reading = reading_of(sheet, roles, answers, notes)
    if any(sheet.header):
        return reading
    if (absent := len(reading.source.actors) - len(sheet.rows)) > 0:
        notes.append(f"Took {count(absent, 'nominee')} without a row to have named nobody.")
    origin = replace(reading.source.origin, notes=tuple(notes))
    return Reading(replace(reading.source, origin=origin))


def _distinct(sheet: Sheet, places: list[int]) -> pd.Index[str]:
    cells = flat(sheet.rows.iloc[:, places])
    return pd.Index(cells[cells != ""]).unique()


def _people_in(sheet: Sheet, places: list[int], ids: pd.Index[str]) -> list[int]:
    """Return the columns that mostly hold ids, and are not a short scale of numbers."""
    found = []
    for k in places:
        cells = sheet.column(k)[~is_blank(sheet.column(k))]
        scale = cells.str.isdigit().all() and cells.nunique() <= min(7, len(ids) / 2)
        if not scale and among(cells, ids).mean() > 0.7:
            found.append(k)
    return found


def refuse_unnumbered(sheet: Sheet) -> None:
    """Ask about a sheet with a row for each id and several columns of ids, like best and second."""
    top = sheet.head(SAMPLE)
    if len(sheet.header) < 3:
        return
    source = int(are_dates(top.column(0)))  # A form's export starts with the time.
    if not (top.column(source).is_unique and sheet.column(source).is_unique):
        return
    people = _people_in(top, top.others([source]), pd.Index(sheet.column(source)))
    targets = [k for k in people if (top.column(k) != top.column(source)).all()]
    if len(targets) > 1:
        every = sheet.roles({"source": [source], "target": targets}).stated()
        ways = {"they all hold choices": {"format": "nominations", "columns": every}}
        for k in targets[:3]:
            one = sheet.roles({"source": [source], "target": [k]}).stated()
            ways[f"only column {k + 1} holds receivers"] = {"columns": one}
        cause = f"Several columns name the actors of column {source + 1}."
        raise ambiguous(cause, sheet.shown(), ways)


def _refuse_ends(sheet: Sheet, questions: dict[str, list[int]]) -> None:
    has_id = any(name.lower() in ID_HEADERS for name in sheet.header)
    for name, places in questions.items():
        if len(places) == 2 and (name.lower() in _ENDS or (0 in places and not has_id)):
            ends = sheet.roles({"source": places[:1], "target": places[1:]})
            ways = {
                "each row is one tie": {"columns": ends.stated()},
                "each row is a respondent": {"format": "nominations"},
            }
            cause = f"The two columns {name} could be a tie's ends or two nominations."
            raise ambiguous(cause, sheet.shown(), ways)


def _names_people(sheet: Sheet, places: list[int], ids: pd.Index[str]) -> bool:
    """Whether answers name respondents, unlike Hobby 1 and Hobby 2, or grades in two years."""
    rows, named, _ = _nominees(sheet, places, ids, [])
    if named.empty or not among(named, ids).any():
        return named.empty
    repeats = pd.DataFrame({"row": rows, "named": named}).duplicated().mean()
    scale = named.nunique() <= min(7, len(ids) / 2) and named.str.fullmatch(NUMBER).all()
    return bool(repeats <= (0.05 if scale else 0.25))


def _lister(sheet: Sheet) -> int | None:
    """Return the column of ids that another column lists, several in a cell."""
    top = sheet.rows.head(SAMPLE)
    several = flat(top).str.contains(r"\S[\s,;|/&]+\S").to_numpy().reshape(top.shape[::-1])
    for k in np.flatnonzero(several.any(axis=1)).tolist():
        parts = [top.iloc[:, k], *(parts_of(top.iloc[:, k], mark) for mark in SEPARATORS)]
        named = pd.Index(pd.concat(parts).unique(), dtype="str").difference([""])
        others = [j for j in sheet.others([k]) if top.iloc[:, j].nunique() > len(top) / 10]
        source = id_column(sheet, others, named)
        if source is not None and _is_list(sheet, k, pd.Index(sheet.column(source).unique())):
            return source
    return None


def _is_list(sheet: Sheet, place: int, ids: pd.Index[str]) -> bool:
    """Whether a column lists ids. Beside two columns of actors, ``2,5`` is a decimal."""
    top = sheet.head(SAMPLE)
    if separator_in(top.column(place), ids) is None:
        return False
    numeric = top.column(place).str.fullmatch(f"{NUMBER}|").all()
    return not (numeric and _people_in(top, top.others([place]), ids)[1:])


def _nominees(sheet: Sheet, places: list[int], ids: pd.Index[str], notes: list[str]) -> Answers:
    """Return the choices in these columns, without empty slots. A respondent's id is never one."""
    cells = flat(sheet.rows.iloc[:, places])
    if ids.str.isdigit().all():  # pandas writes 7.0 in a column that has blanks.
        cells = cells.str.replace(r"^(\d+)[.,]0+$", r"\1", regex=True)
    if not among(cells[cells != ""], ids).all():
        cells = _names_in(cells, ids, len(sheet.rows), notes)
    cells = cells[cells != ""]
    rows = cells.index.to_numpy(np.int64) % len(sheet.rows)
    return Answers(rows, cells.reset_index(drop=True), np.ones(len(cells)))


def _names_in(
    cells: pd.Series[str], ids: pd.Index[str], height: int, notes: list[str]
) -> pd.Series[str]:
    """Empty the cells that name nobody, and split those that list several."""
    cells = cells.mask(is_blank(cells) & ~among(cells, ids), "")
    for code in _fillers(cells, ids, height):
        cells = cells.mask(cells == code, "")
        notes.append(f"Read {code} as an empty slot.")
    if not (pattern := separator_in(cells, ids)):
        return cells
    notes.append(SPLIT)
    known = among(cells, ids)
    listed = cells[~known].str.split(re.compile(pattern)).explode().astype("str")
    return pd.concat([cells[known], listed[~is_blank(listed) | among(listed, ids)]])


def _fillers(cells: pd.Series[str], ids: pd.Index[str], height: int) -> list[str]:
    """Return the numbers, such as 0, -9 and 999, that stand where no actor could."""
    slots, longest = cells.to_numpy(object).reshape(-1, height), ids.str.len().max()
    found = []
    for code in cells[cells.str.fullmatch(r"0|-\d+|99+") & ~among(cells, ids)].unique():
        followed = (slots[:-1] == code) & (slots[1:] != code) & (slots[1:] != "")
        repeated = ((slots == code).sum(axis=0) > 1).any()
        if repeated or code[0] == "-" or (len(code) > longest and not followed.any()):
            found.append(code)
    return found
