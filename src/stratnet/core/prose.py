"""What sentences need: counts, lists, and the mark of a caveat."""

import re
from collections.abc import Collection
from itertools import islice


class Caveat(str):
    """A sentence that changes the answer, and so is the last to leave a summary."""

    __slots__ = ()


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Return ``1 actor`` or ``1,200 actors``."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(names: Collection[object], most: int = 5) -> str:
    """Return ``Ann, Bo and Cy``, or the first few and how many more there are."""
    shown = [str(name) for name in islice(names, most)]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def by_number(name: str) -> str:
    """Return a sort key that puts ``wave 2`` before ``wave 10``."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def percent(chance: float) -> str:
    """Return ``34%`` or ``0.42%``, and never a certainty."""
    if 0 < chance < 1e-4:
        return "under 0.01%"
    return "over 99%" if chance > 0.99 else f"{100 * chance:.2g}%"
