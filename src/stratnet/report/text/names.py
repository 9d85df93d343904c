"""Labels and shares in a sentence, where a label must not read as a number."""

import re
from collections.abc import Collection
from itertools import islice

from stratnet.core.prose import some

SMALLEST_MOVE = 0.001
"""The least change in a share that is worth a mention."""
_NUMERIC = re.compile(r"[-+.]?\d")


def actor(label: object) -> str:
    """Return ``Ann``, or ``actor 9``."""
    return actors([label])


def actors(labels: Collection[object], most: int = 5) -> str:
    """Return ``Ann and Bo``, or ``actors 3, 7 and 12 others``."""
    numeric = any(_NUMERIC.match(str(label)) for label in islice(labels, most + 1))
    noun = "actors " if len(labels) > 1 else "actor "
    return (noun if numeric else "") + several(labels, most)


def several(items: Collection[object], most: int, others: str = "others") -> str:
    """Return a list in words. Past ``most`` the rest are counted, unless only one is left."""
    if len(items) <= most + 1:
        return some(items, most + 1)
    return some([*islice(items, most), f"{len(items) - most:,} {others}"], most + 1)


def tie(source: object, target: object) -> str:
    """Return ``from Ann to actor 9``."""
    return f"from {actor(source)} to {actor(target)}"


def named(strategy: object) -> str:
    """Return ``Knight``, or ``Strategy 3``."""
    return f"Strategy {strategy}" if re.fullmatch(r"[-+]?[\d.]+", str(strategy)) else str(strategy)


def move(before: float, after: float) -> str:
    """Return ``from 25% to 21%``, with decimals where whole numbers would hide or double it."""
    gap = abs(after - before)
    places = 0 if gap >= 0.02 else 1 if gap >= 2 * SMALLEST_MOVE else 2
    return f"from {before:.{places}%} to {after:.{places}%}"
