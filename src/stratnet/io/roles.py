"""The roles of a table's columns: stated by the user, or guessed where nothing else is possible."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from stratnet.core.errors import AmbiguousError, InputError
from stratnet.core.options import option, options
from stratnet.core.prose import some

Columns: TypeAlias = str | Mapping[str, str | int | Sequence[str | int]] | None
"""``"source=from,target=2"``, or a mapping from each role to a header or a position from 1."""

StatedColumns: TypeAlias = dict[str, list[str | int]]
"""The headers or positions that the user gave for each role."""
_ROWS_SHOWN, _WIDTH_SHOWN = 4, 100


@dataclass(frozen=True, slots=True)
class Roles:
    """Which columns, counted from 0, play each role. ``header`` is None if the table has none."""

    places: Mapping[str, tuple[int, ...]]
    header: tuple[str, ...] | None
    width: int

    def one(self, role: str) -> int | None:
        """Return the column of a role that has at most one."""
        return next(iter(self.places.get(role, ())), None)

    def sentence(self) -> str:
        """Say which column played which role, and which were unused."""
        roles = [f"{role} is {self._names(at)}" for role, at in self.places.items() if at]
        unused = sorted(set(range(self.width)).difference(*self.places.values()))
        return f"Columns: {'; '.join(roles)}." + (
            f" Unused: {self._names(unused)}." if unused else ""
        )

    def stated(self) -> str:
        """Return the value of ``columns`` that states these roles."""
        return ",".join(f"{role}={self._key(k)}" for role, at in self.places.items() for k in at)

    def _names(self, places: Sequence[int]) -> str:
        header = self.header or [""] * self.width
        return some([repr(header[k]) if header[k] else f"column {k + 1}" for k in places], 6)

    def _key(self, place: int) -> str:
        """Return a column's header if that is sure to find it again, and else its position."""
        name = self.header[place] if self.header else ""
        plain = name and not name.isdecimal() and not {",", "="} & set(name)
        return name if plain and _matches(name, self.header) == [place] else str(place + 1)


def stated_columns(
    columns: Columns, known: Collection[str], repeatable: Collection[str] = ()
) -> StatedColumns:
    """Return the columns that a user gave for each role, refusing roles that are not ``known``."""
    stated: StatedColumns = {}
    if isinstance(columns, str):
        for part in filter(str.strip, columns.split(",")):
            role, _, column = (text.strip() for text in part.partition("="))
            if not column:
                example = option("columns", f"{next(iter(known))}=1")
                raise InputError(f"{part!r} is not ROLE=COLUMN, as in {example}.")
            stated.setdefault(role, []).append(column)
    else:
        for role, given in (columns or {}).items():
            stated[role] = [given] if isinstance(given, str | int) else list(given)
    for role, named in stated.items():
        if role not in known:
            raise InputError(f"There is no role {role!r}. The roles are {some(known, 20)}.")
        if len(named) > 1 and role not in repeatable:
            raise InputError(f"The role {role!r} is given {len(named)} columns. Give it one.")
    return stated


def any_by_header(stated: StatedColumns) -> bool:
    """Whether any column is stated by name, so that the table must have a header."""
    return any(not str(column).isdecimal() for each in stated.values() for column in each)


def roles_of(
    stated: Mapping[str, Sequence[str | int]], header: Sequence[str] | None, width: int
) -> Roles:
    """Find stated columns in a table. A header is tried before a position."""
    places = {
        role: tuple(_place(column, header, width) for column in named)
        for role, named in stated.items()
    }
    used = [place for each in places.values() for place in each]
    if twice := [place + 1 for place in used if used.count(place) > 1]:
        raise InputError(f"Column {twice[0]} is given two roles. Give it one.")
    return Roles(places, tuple(header) if header else None, width)


def _matches(name: str, header: Sequence[str] | None) -> list[int]:
    cells = list(enumerate(header or ()))
    exact = [k for k, cell in cells if cell == name]
    return exact or [k for k, cell in cells if cell.casefold() == name.casefold()]


def _place(column: str | int, header: Sequence[str] | None, width: int) -> int:
    found = _matches(column, header) if isinstance(column, str) else []
    if len(found) > 1:
        raise InputError(f"Several columns are headed {column!r}. Give a position, from 1.")
    if found:
        return found[0]
    if str(column).isdecimal() and 1 <= int(column) <= width:
        return int(column) - 1
    headed = f"The headers are {some(header, 20)}. " if header else ""
    raise InputError(f"There is no column {column!r}. {headed}Positions run from 1 to {width}.")


def ambiguous(
    cause: str, rows: Sequence[Sequence[str]], ways: Mapping[str, Mapping[str, Any]]
) -> AmbiguousError:
    """Return a refusal that shows a table's first rows, and the options that read it each way.

    ``ways`` goes from a reading, in a few words, to the keywords that give it.
    """
    shown = [" | ".join(row) for row in rows[:_ROWS_SHOWN]]
    lines = [
        cause,
        *(f"    {row[:_WIDTH_SHOWN]}{'...' if row[_WIDTH_SHOWN:] else ''}" for row in shown),
    ]
    lines += [f"  If {reading}: {options(keywords)}" for reading, keywords in ways.items()]
    return AmbiguousError("\n".join(lines), map(dict, ways.values()))
