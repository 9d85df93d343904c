"""Waves of the same people: who is present in each, what changes, and how to recognise them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from operator import add
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, triu

from stratnet.core.errors import AmbiguousError
from stratnet.core.options import option
from stratnet.core.prose import count
from stratnet.network.cohort import everyone, on_roster
from stratnet.network.network import Network
from stratnet.network.overlap import telling_overlap
from stratnet.network.pseudonyms import disguised_columns, hidden_fields


def check_separate(networks: Mapping[str, Network]) -> None:
    """Ask about networks that were given as different people, if two seem to be the same ones."""
    if overlap := telling_overlap(networks):
        raise AmbiguousError(
            f"{overlap.sentence()}\n"
            f"  If they are waves, give them earliest first with {option('waves')}\n"
            f"  If they are different people: {option('separate', True)}\n"
            "  If they are different relations, fit each by itself.",
            [{"waves": True}, {"separate": True}],
        )


def without_absent(wave: Network) -> Network:
    """Leave out those who can neither choose nor be chosen, as SIENA marks joiners and leavers."""
    if not wave.fixed.nnz:
        return wave
    answering = np.bincount(wave.groups, wave.answered)[wave.groups] - wave.answered
    open_to = answering - wave.answered.astype(float) @ (wave.fixed + wave.unknown)
    tied = wave.ties.sum(axis=0) + wave.ties.sum(axis=1) > 0
    barred = (wave.choices == 0) & (np.diff(wave.fixed.indptr) > 0)
    if not (absent := barred & (open_to == 0) & ~tied).any():
        return wave
    note = f"Left out {count(int(absent.sum()), 'actor')} with no possible tie, as absent."
    origin = replace(wave.origin, notes=(*wave.origin.notes, note))
    return replace(wave.take(np.flatnonzero(~absent)), origin=origin)


def wave_names(waves: Sequence[Network]) -> list[str]:
    """Return the names that waves had in their file, or else their numbers from 1."""
    names = [wave.origin.wave for wave in waves if wave.origin.wave]
    return names if len(set(names)) == len(waves) else [str(k + 1) for k in range(len(waves))]


def all_undirected(waves: Sequence[Network]) -> bool:
    """Whether there are ties, and each wave that has any returns them all."""
    return {wave.undirected for wave in waves if wave.ties.nnz} == {True}


def changes(waves: Sequence[Network]) -> pd.DataFrame:
    """Return what changed from each wave to the next, with a row for each ``period``.

    ``actors`` are in both waves, beside those who ``joined`` or ``left``. Among them, ``unknown``
    counts the pairs that either wave leaves unknown, and ``kept``, ``gained`` and ``lost`` the ties
    of the other pairs. ``jaccard`` is the share of those three that was kept. If the waves are
    undirected, a pair counts once, and is unknown if either end leaves it so.
    """
    undirected = all_undirected(waves)
    rows = [_change(*two, undirected) for two in pairwise(map(without_absent, waves))]
    periods = [f"{before} to {after}" for before, after in pairwise(wave_names(waves))]
    columns = ["actors", "joined", "left", "kept", "gained", "lost", "unknown"]
    table = pd.DataFrame(rows, pd.Index(periods, name="period"), columns)
    return table.assign(jaccard=table["kept"] / table[["kept", "gained", "lost"]].sum(axis=1))


def _change(before: Network, after: Network, undirected: bool) -> tuple[int, ...]:
    both = before.labels.intersection(after.labels)
    old, new = (wave.take(wave.labels.get_indexer(both)) for wave in (before, after))
    answered, blank = old.answered & new.answered, old.unknown + new.unknown
    silent = np.maximum(old.choices * ~old.answered, new.choices * ~new.answered).sum()
    if undirected:
        # A pair of two who gave no answer has been counted from both ends.
        silent -= (
            min(wave.take(np.flatnonzero(~answered)).choices.sum() for wave in (old, new)) // 2
        )
        blank = blank + blank.T

    def asked(pairs: Any) -> Any:
        rows = csr_array(pairs)[answered].astype(bool)
        return csr_array(triu(rows[:, answered])) if undirected else rows

    blank = asked(blank)
    had, has = (asked(wave.ties) > blank for wave in (old, new))
    kept = int(had.multiply(has).count_nonzero())
    people = len(both), len(after) - len(both), len(before) - len(both)
    return *people, kept, has.nnz - kept, had.nnz - kept, int(blank.nnz + silent)


def all_seen(waves: Sequence[Network]) -> Network:
    """Return everyone in any wave. A tie's strength is the share of the waves that hold it."""
    roster = everyone([waves[0], *waves])
    ties: Any = reduce(add, (on_roster(wave, roster.labels).ties.ceil() for wave in waves))
    return replace(roster, ties=csr_array(ties / len(waves)).sorted_indices())


def pseudonym_key(waves: Sequence[Network]) -> pd.Series[str]:
    """Return the real labels of the people in some waves, indexed by their pseudonyms.

    Parameters
    ----------
    waves : sequence of Network
        As :func:`stratnet.read_waves` returns them. One network has :meth:`Network.pseudonym_key`.

    Returns
    -------
    Series
        The key to a fit of these waves that the command line made under pseudonyms.

    Examples
    --------
    >>> import pandas as pd
    >>> mail = pd.DataFrame({"from": [*"ABCABA"], "to": [*"BCABAC"], "day": range(6)})
    >>> sn.pseudonym_key(sn.read_waves(mail, window=3)).index.tolist()
    ['A1', 'A2', 'A3']
    """
    return all_seen(waves).pseudonym_key()


def pseudonymised_waves(
    waves: Sequence[Network], keep: Sequence[str]
) -> tuple[list[Network], pd.Series[str]]:
    """Return the waves with one pseudonym for each person, and the real labels by pseudonym.

    Only the attributes in ``keep`` stay, and a value has the same code in every wave.
    """
    key = pseudonym_key(waves)
    real = pd.Index(key)
    ordered = [wave.take(np.argsort(real.get_indexer(wave.labels))) for wave in waves]
    stacked = pd.concat([wave.attributes for wave in ordered], ignore_index=True)
    kept = disguised_columns(stacked, keep)
    hidden = []
    for wave in ordered:
        labels = key.index[real.get_indexer(wave.labels)].rename(None)
        own, kept = kept.iloc[: len(wave)].set_axis(labels), kept.iloc[len(wave) :]
        hidden.append(replace(wave, **hidden_fields(own, wave.groups, wave.origin)))
    return hidden, key
