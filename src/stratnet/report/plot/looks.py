"""Ways to colour actors: by evidence, by category, and by bands of a number."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import pairwise, product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from stratnet.core.prose import by_number
from stratnet.report.plot.canvas import DARK, FAINT, GREY, INK, PALETTE
from stratnet.report.plot.cast import Colouring, Look

LEANINGS = {
    ("closure", True): Look("closure, beyond chance", "o", PALETTE[1], INK, 1.35),
    ("brokerage", True): Look("brokerage, beyond chance", "D", PALETTE[0], INK, 1.35),
    ("closure", False): Look("closure, could be chance", "o", "#c9dbea", DARK, 0.95),
    ("brokerage", False): Look("brokerage, could be chance", "D", "#f5e0d0", DARK, 0.95),
    ("none", False): Look("no leaning", "s", "#f1f2f4", DARK, 0.95),
    ("", False): Look("not estimated", "X", "white", GREY, 0.8),
}
"""By leaning, and whether it is beyond chance. Evidence is darker and larger, and the leanings
differ in shape, so that nothing rests on hue."""
PLAIN = Look("", "o", DARK)
_BLANK = Look("blank", "o", "white", GREY)
_OTHER = Look("other", "s", FAINT, GREY)
_CATEGORIES = [
    ("oDs"[(turn + k) % 3], PALETTE[k]) for turn, k in product(range(3), range(len(PALETTE)))
]
"""Neighbours in the key differ in both shape and colour."""
_PERSONAL = re.compile(r"@|://|\d{7}|.{61}|\n")
"""Addresses, long numbers and prose."""


def chosen(name: str, kinds: Mapping[Look, Any]) -> Colouring:
    """Give each actor the first look whose mask holds it, and drop the looks that nobody has."""
    first = np.argmax([np.asarray(mask, bool) for mask in kinds.values()], axis=0)
    used, codes = np.unique(first, return_inverse=True)
    looks = list(kinds)
    return Colouring(name, [looks[k] for k in used], codes)


def standing(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a fit's frame with no blanks in `beyond_chance`, and a `leaning` of "" if no loss."""
    leaning = frame["leaning"].astype(object).where(frame["loss"].notna(), "")
    return frame.assign(leaning=leaning, beyond_chance=frame["beyond_chance"].isin([True]))


def by_evidence(actors: pd.DataFrame) -> Colouring:
    """Colour the rows of :func:`standing` strongly only where a leaning is beyond chance."""
    kinds = {
        look: (actors["leaning"] == leaning) & (actors["beyond_chance"] | (not beyond))
        for (leaning, beyond), look in LEANINGS.items()
    }
    return chosen("Leaning", kinds)


def by_category(name: str, values: pd.Series[Any], least: int = 1) -> Colouring:
    """Give a look to each of the commonest values that at least ``least`` actors have."""
    texts = _texts(values)
    counts = texts.value_counts()
    shown = sorted(counts.index[counts >= least][: len(_CATEGORIES)], key=by_number)
    kinds = {
        Look(text, *look): texts == text for text, look in zip(shown, _CATEGORIES, strict=False)
    }
    return chosen(name, {**kinds, _OTHER: texts.notna(), _BLANK: texts.isna()})


def by_band(name: str, numbers: pd.Series[Any]) -> Colouring:
    """Cut numbers into a few bands with round edges, the lighter the higher."""
    values = numbers.to_numpy(float, na_value=np.nan)
    known = np.isfinite(values)
    edges = _edges(values[known])
    names = [f"{edge:,.10g}".replace("-", "\N{MINUS SIGN}") for edge in edges]
    whole = (values[known] % 1 == 0).all() and (np.diff(edges) == 1).all()
    between = (low if whole else f"{low} to under {high}" for low, high in pairwise(names))
    labels = [f"under {names[0]}", *between, f"{names[-1]} or more"]
    fills = colormaps["viridis"](np.linspace(0, 1, len(labels)))
    band = np.searchsorted(edges, values, side="right")
    kinds = {
        Look(label, "o", to_hex(fill), to_hex(0.7 * fill[:3])): known & (band == k)
        for k, (label, fill) in enumerate(zip(labels, fills, strict=True))
    }
    return chosen(name, {**kinds, _BLANK: ~known})


def by_attribute(name: str, values: pd.Series[Any]) -> Colouring | None:
    """Colour by an attribute in a form coarse enough to hand on, if it sorts actors into kinds.

    Numbers come in bands, and text only where actors share it. Names, addresses, remarks and
    identifiers give None.
    """
    texts = _texts(values).dropna()
    if texts.empty:
        return None
    if (numbers := quantities(values)) is not None:
        colouring = None if _identifies(numbers.dropna()) else by_band(name, numbers)
    elif pd.to_numeric(texts, errors="coerce").abs().lt(1000).all():
        colouring = by_category(name, values)
    elif texts.str.contains(_PERSONAL).any() or texts.duplicated(keep=False).mean() < 0.5:
        colouring = None
    else:
        colouring = by_category(name, values, least=2)
    return colouring if colouring and len(colouring.looks) > 1 else None


def quantities(values: pd.Series[Any]) -> pd.Series[float] | None:
    """Return values as numbers, unless they are text or a few whole numbers, such as codes."""
    texts = _texts(values)
    numbers = pd.to_numeric(texts.str.replace(",", "."), errors="coerce")
    known = numbers[texts.notna()]
    codes = known.nunique() <= len(PALETTE) and (known == known.round()).all()
    return None if known.hasnans or codes else numbers.astype(float)


def _texts(values: pd.Series[Any]) -> pd.Series[Any]:
    """Return values as text, with blanks missing."""
    texts = [f"{v:.15g}" if isinstance(v, float) else str(v) for v in values]
    column = pd.Series(texts, values.index, dtype=object)
    return column.where(values.notna() & (column != ""))


def _identifies(numbers: pd.Series[float]) -> bool:
    """Say whether numbers only tell actors apart, as serial and telephone numbers do."""
    distinct = numbers.is_unique and (numbers % 1 == 0).all()
    return bool(distinct and (numbers.min() >= 1e6 or np.ptp(numbers) == len(numbers) - 1))


def _edges(values: Any) -> list[float]:
    """Return round numbers that cut up the bulk of the values, whatever their outliers."""
    if not len(values) or not np.ptp(values):
        return [float(values.max(initial=0))]
    low, high = np.quantile(values, [0.05, 0.95], method="nearest")
    if low == high:
        low, high = values.min(), values.max()
    locator = MaxNLocator(6, steps=[1, 2, 5, 10], integer=bool((values % 1 == 0).all()))
    ticks = (float(f"{tick:.10g}") + 0.0 for tick in locator.tick_values(low, high))
    return [tick for tick in ticks if low < tick <= high] or [float(high)]
