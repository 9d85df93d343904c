"""What a survey says beside its ties: attributes, groups, and unknown or fixed pairs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.core.errors import InputError
from stratnet.core.headers import spare
from stratnet.core.options import option
from stratnet.core.prose import count, some
from stratnet.io.labels import look_alikes
from stratnet.io.roles import ambiguous
from stratnet.io.source import Stated

Codes: TypeAlias = float | str | Sequence[float | str] | None
Meanings: TypeAlias = tuple[frozenset[float], ...]
Pairs: TypeAlias = "csr_array[np.bool_]"

_USUAL = {"missing": 9, "fixed_absent": 10, "fixed_tie": 11}
"""The keywords that give codes a meaning, and what SIENA's files use for each."""
_STRAY = frozenset[float]({6, 9, 10, 11, 99, 999})


def meanings_of(*given: Codes) -> Meanings:
    """Return the values that mean unknown, impossible and fixed, in that order."""
    meanings = tuple(map(_numbers, _USUAL, given))
    every = [code for codes in meanings for code in codes]
    if twice := [code for code in every if every.count(code) > 1]:
        raise InputError(f"The code {twice[0]:g} was given two meanings. Keep one.")
    if 0 in every:
        raise InputError("0 means no tie, so it cannot be a code. Recode those cells.")
    return meanings


def refuse_stray_codes(values: Floats, codes: Meanings) -> None:
    """Refuse 0/1 ties or small ratings that also hold survey codes which were given no meaning."""
    unexplained = list(_STRAY.difference(*codes))
    if not np.isin(values, unexplained).any():
        return
    if stray := _stray(values[(values >= 0) & ~np.isin(values, list(set().union(*codes)))]):
        usual = {code: keyword for keyword, code in _USUAL.items()}
        meant = {code: usual.get(code, "missing") for code in stray}
        ways = {"they mean unknown": _keywords(dict.fromkeys(stray, "missing"), codes)}
        if {10, 11} & set(stray):
            siena = "10 means impossible, 11 a fixed tie and any other unknown, as in SIENA"
            ways = {siena: _keywords(meant, codes)} | ways
        raise ambiguous(
            f"Among smaller values the ties also hold {some(stray)}, which may be survey codes.",
            [],
            ways | {"they are ties like the rest": {"weights": "binary"}},
        )


def _stray(values: Floats) -> list[int]:
    """Return the usual codes that stand apart, above a short scale of whole numbers."""
    found, times = np.unique(values, return_counts=True)
    end = 1
    while end < len(found) and not (found[end] in _STRAY and found[end] > found[end - 1] + 1):
        end += 1
    scale, stray = found[:end], found[end:]
    if not (len(stray) and _STRAY.issuperset(stray) and (scale == scale.round()).all()):
        return []
    if stray[0] >= 99:
        apart = scale[-1] <= 10
    else:  # Counts thin out towards their largest, and so leave gaps by chance.
        thin = times[end - 1 :].max() <= 2
        apart = scale[-1] <= 1 or (scale[-1] <= 7 and not thin)
    return [int(code) for code in stray] if apart else []


def _keywords(meant: dict[int, str], codes: Meanings) -> dict[str, Any]:
    """Return the keywords that give codes these meanings, beside those that they have."""
    keywords = {}
    for keyword, given in zip(_USUAL, codes, strict=True):
        if new := [code for code in meant if meant[code] == keyword]:
            every = sorted([*given, *new])
            keywords[keyword] = every if len(every) > 1 else every[0]
    return keywords


def _numbers(keyword: str, codes: Codes) -> frozenset[float]:
    listed = [codes] if isinstance(codes, str | float | int) else list(codes or ())
    try:
        return frozenset(float(code) for code in listed if (keyword, code) != ("missing", "NA"))
    except (TypeError, ValueError):
        raise InputError(
            f"{option(keyword)} takes numbers, not {some(listed)}. "
            "Blank and NA cells are unknown already."
        ) from None


def groups_by(
    actors: pd.DataFrame, column: str, ties: csr_array[np.float64], notes: list[str]
) -> Ints:
    """Return each actor's group: it can choose only those with its value of an attribute."""
    groups = codes_of(actors, column)
    if (blank := actors.index[groups < 0]).size:
        raise InputError(f"Column {column!r} is blank for {some(blank)}. Give everyone a group.")
    notes.append(f"Actors choose only within {count(groups.max() + 1, 'group')}, by {column}.")
    listed = ties.tocoo()
    if across := int((groups[listed.row] != groups[listed.col]).sum()):
        notes.append(f"{count(across, 'tie')} between groups were kept, as fixed.")
    return groups


def stated_actors(stated: Stated, labels: pd.Index[str], notes: list[str]) -> tuple[Ints, Bools]:
    """Return these actors' groups, and who of them answered, as a file states them."""
    rows = stated.labels.get_indexer(labels)
    groups, answered = (
        np.append(stated.groups, np.nan)[rows],
        np.append(stated.answered, True)[rows],
    )
    if not (blank := np.isnan(groups)).all():
        if blank.any():
            raise InputError(
                f"The network has groups, and {some(labels[blank])} is in none. Keep to its actors."
            )
        notes.append(f"Actors choose only within {count(len(np.unique(groups)), 'group')}.")
    return np.nan_to_num(groups).astype(np.int64), answered


def stated_pairs(stated: Stated, labels: pd.Index[str], kind: str) -> Pairs:
    """Return the ``unknown``, ``barred`` or ``forced`` pairs of a file, among ``labels``."""
    ends = labels.get_indexer(stated.labels)[getattr(stated, kind)].astype(np.int32)
    i, j = ends[:, (ends >= 0).all(axis=0) & (ends[0] != ends[1])]
    return csr_array((np.ones(len(i), bool), (i, j)), shape=(len(labels), len(labels)))


def within(groups: Ints, pairs: Pairs) -> Pairs:
    """Return the pairs whose actors are in the same group."""
    listed = pairs.tocoo()
    return _only(pairs, groups[listed.row] == groups[listed.col])


def count_choices(groups: Ints, fixed: Pairs) -> Ints:
    """Return how many of each actor's pairs are neither fixed nor outside its group."""
    return np.asarray(np.bincount(groups)[groups] - 1 - np.diff(fixed.indptr))


def respondents(unknown: Pairs, fixed: Pairs, groups: Ints, named: Bools) -> tuple[Bools, Pairs]:
    """Return who answered, and the choices that they left unknown.

    A non-respondent ``named`` nobody, and its every possible tie is unknown.
    """
    unknown = csr_array(unknown > fixed).sorted_indices()
    blanks = np.diff(unknown.indptr)
    answered = named | (blanks == 0) | (blanks < count_choices(groups, fixed))
    return answered, _only(unknown, np.repeat(answered, blanks))


def _only(pairs: Pairs, keep: Bools) -> Pairs:
    kept = pairs.copy()
    kept.data &= keep
    kept.eliminate_zeros()
    return kept


def column_of(actors: pd.DataFrame, name: str) -> pd.Series[Any]:
    """Return an attribute, or say which there are."""
    if name not in actors:
        known = some(actors.columns, 20)
        fix = f"Choose from {known}, or give" if known else "Give"
        raise InputError(
            f"The actors have no attribute {name!r}. {fix} a table of them with {option('actors')}."
        )
    return actors[name]


def with_columns(actors: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    """Return attributes beside more columns. One whose name is needed gets a longer name."""
    kept = actors.rename(columns=spare(actors.columns, more.columns, "_attribute"))
    return kept.join(more, validate="1:1")


def codes_of(actors: pd.DataFrame, name: str, *, sort: bool = True) -> Ints:
    """Return an attribute as codes, refusing values that a slip of the keys would split in two."""
    column = column_of(actors, name)
    if alike := look_alikes(pd.Index(column.dropna().drop_duplicates().astype(str))):
        raise InputError(f"Column {name!r} holds both {some(alike)}. Spell them alike.")
    return pd.factorize(column, sort=sort)[0].astype(np.int64)


def disguised(actors: pd.DataFrame, name: str) -> pd.Series[Any]:
    """Return an attribute's numbers as they are, and its text as ``group 1``, ``group 2``..."""
    codes, column = codes_of(actors, name, sort=False), actors[name]
    if pd.to_numeric(column, errors="coerce").count() == column.count():
        return column
    return coded(codes)


def coded(codes: Ints) -> pd.Series[Any]:
    """Return codes from 0 as ``group 1``, ``group 2``..., and -1 as a blank."""
    return ("group " + pd.Series(codes + 1).astype(str)).where(codes >= 0)
