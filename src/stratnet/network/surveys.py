"""What a survey's design says about pairs: unknown, fixed, or in different groups."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array

from stratnet.core.arrays import Bools, Floats
from stratnet.core.errors import InputError
from stratnet.core.prose import count, some
from stratnet.network.network import Network

Codes: TypeAlias = float | str | Sequence[float | str] | None

_OPTIONS = ("--missing", "--fixed-absent", "--fixed-tie")
_USUAL = (9.0, 10.0, 11.0)
"""What SIENA's files use for those three."""


@dataclass(frozen=True, slots=True)
class SurveyCodes:
    """The values that mean unknown, impossible and fixed, in that order."""

    meanings: tuple[frozenset[float], ...]

    @classmethod
    def of(cls, *given: Codes) -> SurveyCodes:
        meanings = tuple(map(_numbers, _OPTIONS, given))
        every = [code for codes in meanings for code in codes]
        if twice := [code for code in every if every.count(code) > 1]:
            raise InputError(f"The code {twice[0]:g} was given two meanings. Keep one.")
        if any(0 in codes for codes in meanings):
            raise InputError("0 means no tie, so it cannot be a code. Recode those cells.")
        return cls(meanings)

    def marks(self, values: Floats) -> list[Bools]:
        """Return which values have each meaning. NaN is always unknown."""
        unknown, barred, forced = (np.isin(values, list(codes)) for codes in self.meanings)
        return [unknown | np.isnan(values), barred, forced]

    def refuse_unexplained(self, values: Floats) -> None:
        """Refuse 0/1 data that also hold the usual codes, unless each has been given a meaning."""
        found = set(np.unique(values[~np.isnan(values)]).tolist()).difference(*self.meanings)
        if not found <= {0, 1, *_USUAL} or not (usual := [c for c in _USUAL if c in found]):
            return
        options = " ".join(f"{_OPTIONS[_USUAL.index(code)]} {code:g}" for code in usual)
        raise InputError(
            f"These 0/1 ties also hold {some([f'{code:g}' for code in usual])}, which may be "
            f"survey codes. Say what each means with {some(_OPTIONS)} (usually {options}), or "
            "pass --weights binary or scale if they are strengths."
        )


def _numbers(option: str, codes: Codes) -> frozenset[float]:
    listed = [codes] if isinstance(codes, str | float | int) else list(codes or ())
    try:
        numbers = [float(code) for code in listed if (option, code) != ("--missing", "NA")]
    except (TypeError, ValueError):
        raise InputError(
            f"{option} takes numbers, not {some(listed)}. Blank and NA cells are unknown already."
        ) from None
    return frozenset(numbers)


def with_groups(network: Network, column: str | None, notes: list[str]) -> Network:
    """Let actors choose only those with the same value of an attribute."""
    if column is None:
        return network
    groups = network.codes(column)
    if (blank := network.labels[groups < 0]).size:
        raise InputError(f"Column {column!r} is blank for {some(blank)}. Give everyone a group.")
    notes.append(f"Actors choose only within {count(groups.max() + 1, 'group')}, by {column}.")
    ties = network.ties.tocoo()
    if across := int((groups[ties.row] != groups[ties.col]).sum()):
        notes.append(f"{count(across, 'tie')} between groups were kept, as fixed.")

    def within(pairs: csr_array[np.bool_]) -> csr_array[np.bool_]:
        listed = pairs.tocoo()
        return _only(pairs, groups[listed.row] == groups[listed.col])

    return replace(
        network, groups=groups, unknown=within(network.unknown), fixed=within(network.fixed)
    )


def with_non_respondents(network: Network, named: Bools, notes: list[str]) -> Network:
    """Mark those who ``named`` nobody and whose every possible tie is unknown."""
    if network.fixed.nnz:
        present = csr_array(network.fixed * network.ties).count_nonzero()
        notes.append(f"{count(network.fixed.nnz, 'pair')} cannot change, {present:,} of them ties.")
    if not network.unknown.nnz:
        return network
    unknown = csr_array(network.unknown > network.fixed).sorted_indices()
    blanks = np.diff(unknown.indptr)
    answered = named | (blanks == 0) | (blanks < network.choices)
    unknown = csr_array(_only(unknown, np.repeat(answered, blanks)) > network.ties.astype(bool))
    if not answered.all():
        notes.append(f"{count(int((~answered).sum()), 'actor')} did not answer.")
    if unknown.nnz:
        notes.append(f"Respondents left {count(unknown.nnz, 'pair')} unknown.")
    return replace(network, unknown=unknown.sorted_indices(), answered=answered)


def _only(pairs: csr_array[np.bool_], keep: Bools) -> csr_array[np.bool_]:
    kept = pairs.copy()
    kept.data &= keep
    kept.eliminate_zeros()
    return kept
