"""Guess the roles in a table of ties, or ask where another reading would give other ties."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations, pairwise, product
from typing import TypeAlias

import numpy as np
import pandas as pd

from stratnet.core.errors import AmbiguousError
from stratnet.core.prose import some
from stratnet.io.grids import among
from stratnet.io.labels import is_blank
from stratnet.io.layouts.headers import Table
from stratnet.io.layouts.vocabulary import ROW_NAMES, names_a_relation, names_rows, role_named
from stratnet.io.roles import Roles, ambiguous
from stratnet.io.tables import is_value, numbers
from stratnet.io.times import are_dates

Places: TypeAlias = dict[str, tuple[int, ...]]
Pair: TypeAlias = tuple[int, int]

_SAMPLE, _SENDERS, _WIDEST = 20_000, 500, 30
_FEW = 20
"""More distinct numbers than this are measurements or times, not waves."""
_UNIX_TIME = r"[1-9]\d{8,12}(\.\d*)?"
_MEANINGS = {
    "group": "it separates groups that reuse ids",
    "wave": "it holds waves",
    "layer": "it holds relations",
    "time": "it holds the times of contacts",
    "value": "it holds the ties' values",
}


def guess_roles(table: Table, given: Places, *, valued: bool, timed: bool) -> Roles:
    """Return the columns' roles, of which some may be ``given``, or refuse with each reading."""
    guess = _Guess(table, given)
    guess.find_ends()
    guess.follow_headers()
    guess.find_time()
    guess.find_values(needed=valued)
    doubts = guess.doubts(about_values=not given)
    if timed:
        doubts = {k: roles for k, roles in doubts.items() if (k,) != guess.places.get("time")}
    if doubts:
        raise guess.question(doubts)
    return guess.roles()


def refuse_nominations(table: Table) -> None:
    """Refuse rows that may each list several receivers, whose later ones would be lost."""
    rows = table.rows
    if rows.shape[1] < 3 or not _is_key(rows[0]) or _has_row_names(table):
        return
    if rows.shape[1] == 3 and table.header and not among(rows[1], rows[0]).any():
        return
    third = rows[2][rows[2] != ""]
    ragged = rows.shape[1] > 3 or len(third) < (rows[1] != "").sum()
    varied = ragged or not is_value(third).all() or third.nunique() > len(third) / 2 > 2
    if varied and len(third) and among(third, rows[0]).mean() > 0.5:
        ways = {"it lists nominations": "nominations", "it is one tie": "edges"}
        raise ambiguous(
            "Each row could be one tie or a list of nominations.",
            table.top(),
            {reading: {"format": format} for reading, format in ways.items()},
        )


def _is_key(cells: pd.Series[str]) -> bool:
    return cells.head(1000).is_unique and cells.is_unique


def _has_row_names(table: Table) -> bool:
    names = table.header or []
    return len(names) > 2 and bool(re.fullmatch(ROW_NAMES, names[0]))


class _Guess:
    """The roles found so far, and the rows by which the other columns are judged."""

    def __init__(self, table: Table, given: Places):
        self.table, self.names, self.places = table, table.names, dict(given)
        self.named = [role_named(name) for name in self.names]
        self.whole = len(table.rows) <= _SAMPLE

    @cached_property
    def sample(self) -> pd.DataFrame:
        rows = self.table.rows
        return rows if self.whole else rows.iloc[np.linspace(0, len(rows) - 1, _SAMPLE).astype(int)]

    def roles(self, places: Places | None = None) -> Roles:
        header = self.table.header
        return Roles(places or self.places, tuple(header) if header else None, len(self.names))

    def free(self, named: str | None = None) -> list[int]:
        """Return the columns without a role, or those of them whose header suggests one."""
        taken = {k for places in self.places.values() for k in places}
        return [k for k, role in enumerate(self.named) if k not in taken and named in (None, role)]

    def filled(self, k: int) -> pd.Series[str]:
        cells = self.sample[k]
        return cells[~blank] if (blank := is_blank(cells)).any() else cells

    def title(self, k: int) -> str:
        return repr(self.names[k]) if self.names[k] else f"column {k + 1}"

    def find_ends(self) -> None:
        ends = [self.places.get(end) or self.free(end) for end in ("source", "target")]
        pairs = list(product(self._without_copies(ends[0]), self._without_copies(ends[1])))
        if not pairs:
            pairs = self._ends_by_labels(*ends)
        if len(pairs) > 1:
            raise self._which_ends("Several columns could hold the senders and receivers.", pairs)
        self.places = {"source": pairs[0][:1], "target": pairs[0][1:]} | self.places
        if self.free() and not self.whole:  # Every tie of some senders, so that repeats show.
            senders = self.sample[pairs[0][0]].iloc[:: _SAMPLE // _SENDERS]
            rows = np.flatnonzero(among(self.table.rows[pairs[0][0]], senders))
            self.sample = self.table.rows.iloc[rows[:: 1 + len(rows) // (50 * _SAMPLE)]]

    def _without_copies(self, places: Sequence[int]) -> list[int]:
        """Return the first alone if the others go with it one to one, as names go with ids."""
        if len(places) < 2:
            return list(places)
        rows = self.sample[list(places)].drop_duplicates()
        return list(places[:1] if (rows.nunique() == len(rows)).all() else places)

    def _ends_by_labels(self, sources: Sequence[int], targets: Sequence[int]) -> list[Pair]:
        """Return the first two columns, after any pair whose labels agree better than theirs."""
        columns = list(range(min(len(self.names), _WIDEST)))
        if _has_row_names(self.table) or (len(columns) > 2 and are_dates(self.filled(0))):
            del columns[0]
        usual = columns[0], columns[1]
        labels = {k: set(self.filled(k).unique().tolist()) for k in columns}
        pairs = list(combinations(columns, 2) if self.table.header else pairwise(columns))
        if len(columns) > 2 and not self._numeric(usual[1]):  # As in "Ann likes Bo".
            pairs.append((columns[0], columns[2]))
        shared = {(i, j): len(labels[i] & labels[j]) for i, j in pairs}
        rivals = [pair for pair in shared if self._rivals(pair, usual, shared)]
        if rivals:
            return [*sorted(rivals, key=lambda pair: -shared[pair])[:3], usual]
        misplaced = {*sources} - {usual[0]} or {*targets} - {usual[1]}
        if misplaced or "value" in (self.named[k] for k in usual):
            raise self._which_ends("No header says who sends to whom.", [usual, usual[::-1]])
        unlike = self._numeric(usual[0]) != self._numeric(usual[1])
        if self.whole and not shared[usual] and (unlike or min(len(labels[k]) for k in usual) > 3):
            cause = "No receiver is a sender, so the first two columns may not both hold actors."
            raise self._which_ends(cause, [usual])
        return [usual]

    def _rivals(self, pair: Pair, usual: Pair, shared: Mapping[Pair, int]) -> bool:
        if pair == usual or not shared[pair]:
            return False
        if any(self.named[k] in ("value", "time", "wave") for k in pair):
            return False
        if not shared[usual] and not self._numeric(usual[1]) and usual[1] >= pair[0]:
            return True
        most = max(2, *(self.filled(k).nunique() / 2 for k in pair))
        if pair[0] == 1 and shared[pair] > most and self._numbers_rows():
            return True
        if shared[pair] < max(3, shared[usual]):
            return False
        loops = {two: (self.sample[two[0]] == self.sample[two[1]]).any() for two in (pair, usual)}
        if self.table.header and not loops[pair]:
            return True
        return shared[pair] > 1.5 * shared[usual] or bool(loops[usual] and not loops[pair])

    def _numbers_rows(self) -> bool:
        """Whether the first column may be a database's key, which small ids match by chance."""
        return names_rows(self.names[0]) and _is_key(self.table.rows[0]) and self._numeric(0)

    def _which_ends(self, cause: str, pairs: Sequence[Pair]) -> AmbiguousError:
        ways = {}
        for i, j in pairs[:6]:
            other = _Guess(self.table, {"source": (i,), "target": (j,)})
            other.follow_headers()
            other.find_time()
            other.find_values()
            for k, roles in other.doubts(about_values=False).items():
                other.places = other.with_role(roles[0], k)
            reading = f"{self.title(i)} sends to {self.title(j)}"
            ways[reading] = {"columns": other.roles().stated()}
            for k in other.possible_values()[:2]:
                valued = other.roles(other.with_role("value", k)).stated()
                ways[f"{reading}, with values in {self.title(k)}"] = {"columns": valued}
        return ambiguous(cause, self.table.top(), ways)

    def follow_headers(self) -> None:
        for k in self.free("layer") + self.free("direction"):
            if self.filled(k).str.lower().isin(["directed", "undirected", "mutual"]).all():
                self.places.setdefault("direction", (k,))
        for role in ("wave", "layer", "value"):
            found = [k for k in self.free(role) if role == "value" or len(self.filled(k))]
            if role == "value" and len(found) > 1:
                found = [k for k in found if self.names[k].lower() == "weight"][:1] or found
            if found:
                self.places.setdefault(role, tuple(found[:1] if role == "wave" else found))

    def find_time(self) -> None:
        """Take the finest column of times. The end of a spell comes after its start."""
        found = [k for k in self.free() if self._holds_times(k)]
        if found:
            ranks = {
                k: ("end" in self.names[k].lower(), -self.filled(k).nunique(), self.names[k])
                for k in found
            }
            self.places["time"] = (min(found, key=ranks.__getitem__),)

    def _holds_times(self, k: int) -> bool:
        cells = self.filled(k)
        if self.named[k] == "time":
            return self._numeric(k) or are_dates(cells)
        if self.table.header or cells.empty:
            return False
        return are_dates(cells) or bool(cells.str.fullmatch(_UNIX_TIME).all())

    def _numeric(self, k: int) -> bool:
        cells = self.filled(k)
        return len(cells) > 0 and bool(is_value(cells.drop_duplicates()).all())

    def _measures(self) -> list[int]:
        """Return the columns of numbers that nothing explains."""
        found = [k for k in self.free() if self.named[k] in (None, "direction")]
        if self.table.header:
            return [k for k in found if not names_rows(self.names[k]) and self._numeric(k)]
        later = [k for k in found if k > self.places["target"][0]]
        return [k for k in later if is_value(self.filled(k).head(1000)).mean() > 0.5]

    def find_values(self, *, needed: bool = False) -> None:
        """Take numbers that are headed as ties, or that cannot change which ties there are."""
        if "value" in self.places:
            return
        measures = self._measures()
        if needed and not measures:
            measures = list(filter(self._numeric, self.free("group")))
        if not self.table.header:
            found = measures[:1]
        elif measures and self._lists_every_pair():
            found = [k for k in measures if names_a_relation(self.names[k])] or measures
        else:
            found = [k for k in measures if names_a_relation(self.names[k])]
        if not found and len(measures) == 1 and (needed or not self._alters_ties(measures[0])):
            found = measures
        if found:
            self.places["value"] = tuple(found)

    def _lists_every_pair(self) -> bool:
        pairs = self.sample[[*self.places["source"], *self.places["target"]]].drop_duplicates()
        senders, receivers = pairs.nunique()
        return bool(min(senders, receivers) > 4 and len(pairs) >= senders * (receivers - 1))

    def _alters_ties(self, k: int) -> bool:
        """Whether these values would drop a tie, leave it unknown or weaken it."""
        has_receiver = ~is_blank(self.table.rows[self.places["target"][0]])
        cells = pd.Series(self.table.rows[k][has_receiver].unique())
        return not (is_value(cells).all() and (numbers(cells) >= 1).all())

    def possible_values(self) -> list[int]:
        return [] if "value" in self.places else list(filter(self._alters_ties, self._measures()))

    def doubts(self, *, about_values: bool) -> dict[int, list[str]]:
        """Return the columns that could be read another way, with their likeliest roles first."""
        doubts = {k: roles for k in self.free() if (roles := self._could_separate(k))}
        if about_values:
            for k in self.possible_values():
                doubts[k] = [*doubts.get(k, ()), "value"]
        if doubts or "wave" in self.places:
            return doubts
        for role in ("time", "value"):
            for k in self.places.get(role, ())[:1]:
                if self._could_be_waves(k, role):
                    doubts[k] = ["wave", role] if role == "time" else ["wave", "layer", role]
        return doubts

    def _could_separate(self, k: int) -> list[str]:
        distinct = self.filled(k).nunique()
        if not 1 < distinct < len(self.sample) or self.named[k] == "value":
            return []
        if self.named[k] == "group":
            return ["group", "layer"] if self._varies(k, within=("source",)) else []
        name = self.names[k].lower()
        separates = name == "label" or (name.endswith("id") and self._takes_few_values(k))
        if self.table.header and names_rows(name) and not separates:
            return []
        if self.named[k] == "time" and "time" in self.places:
            return []
        if not self.table.header and self._numeric(k) and self._takes_few_values(k):
            return ["layer", "wave", "group"] if k == 0 else ["wave", "layer", "group"]
        if "time" in self.places and not self._takes_few_values(k):
            return []
        if self._numeric(k) and distinct > _FEW:
            return ["time"] if "wave" not in self.places and self._varies(k) else []
        return ["layer", "wave", "group"] if self._varies(k) else []

    def _could_be_waves(self, k: int, role: str) -> bool:
        told = self.named[k] == "value" or names_a_relation(self.names[k]) or "time" in self.places
        if role == "value" and (told or not self.filled(k).str.isdigit().all()):
            return False
        return self._takes_few_values(k) and self._varies(k)

    def _takes_few_values(self, k: int) -> bool:
        return 1 < self.filled(k).nunique() <= min(_FEW, len(self.sample) / 3)

    def _varies(
        self, k: int, within: Sequence[str] = ("source", "target", "layer", "wave")
    ) -> bool:
        """Whether rows that would be merged differ in this column."""
        keys = [place for role in within for place in self.places.get(role, ())]
        rows = self.sample.loc[self.filled(k).index, [*keys, k]].drop_duplicates()
        return bool(rows.duplicated(keys).any())

    def with_role(self, role: str | None, k: int) -> Places:
        """Return the roles once column ``k`` has this one, or none."""
        places = {name: tuple(p for p in at if p != k) for name, at in self.places.items()}
        if role in ("wave", "time") and places.get(role):
            role = "layer"
        if role:
            places[role] = (*places.get(role, ()), k)
        return {name: at for name, at in places.items() if at}

    def question(self, doubts: Mapping[int, list[str]]) -> AmbiguousError:
        """Offer each role of each column in doubt, while the others still keep ties apart."""
        readings: dict[str, Places] = {}
        settled = self.places
        for k, roles in list(doubts.items())[:3]:
            self.places = settled
            for other, likely in doubts.items():
                if other != k and likely[0] != "value":
                    self.places = self.with_role(likely[0], other)
            for role in roles:
                meaning = _MEANINGS[role].replace("it", self.title(k), 1)
                readings[meaning] = self.with_role(role, k)
        self.places = settled
        if len(relations := [k for k, roles in doubts.items() if roles == ["value"]]) > 1:
            each = f"each of {some([self.title(k) for k in relations])} is a relation"
            readings[each] = settled | {"value": tuple(relations)}
        titles = some([self.title(k) for k in doubts])
        if set(doubts) <= set(self.free()):
            readings[f"{titles} should be ignored"] = settled
        ways = {text: {"columns": self.roles(at).stated()} for text, at in readings.items()}
        cause = f"The ties depend on how {titles} should be read."
        return ambiguous(cause, self.table.top(), ways)
