"""Cells that list several actors, such as ``Ben; Cai``."""

from __future__ import annotations

import pandas as pd

from stratnet.io.grids import among
from stratnet.io.labels import is_blank

SEPARATORS = (r"\s*[;|\n]\s*", r"\s*[,;|\n]\s*", r"\s*(?:[,;|/&\n]| and )\s*", r"[\s,;|]+")
"""How names may be listed in one cell, from the way that splits least."""
SPLIT = "Cells that list several names were split."
PYTHON_LIST = r"""\[(['"\d].*)?\]"""
_ADDRESS = r"[^@]+@[^@]+"
_SAMPLE = 1000


def parts_of(cells: pd.Series[str], separator: str) -> pd.Series[str]:
    """Return the parts of the cells that hold a separator, each under its cell's index."""
    if (listing := cells[cells.str.contains(separator)]).empty:
        return listing
    parts = listing.str.split(separator, regex=True).explode()
    return parts[parts != ""].astype("str")


def separator_in(cells: pd.Series[str], ids: pd.Index[str]) -> str | None:
    """Return the pattern between names, if cells that are nobody's id are lists of ids."""
    strange = cells[~among(cells, ids) & ~is_blank(cells)].head(_SAMPLE)
    if strange.empty:
        return None
    best, most = None, 0 if strange.str.contains(r"[,;|\n]").any() else 2
    for pattern in SEPARATORS:
        known = among(parts_of(strange, pattern), ids)
        if known.sum() > max(most, len(known) / 2, len(strange) / 2):
            best, most = pattern, known.sum()
    return best


def lists_among(receivers: pd.Index[str], labels: pd.Index[str]) -> dict[str, list[str]]:
    """Return the names in each receiver that lists other labels, or e-mail addresses.

    A comma may be part of a name, so there every part must be known, and elsewhere only one.
    """
    found: dict[str, list[str]] = {}
    for separator in SEPARATORS[1], SEPARATORS[0]:
        parts = parts_of(pd.Series(receivers, receivers), separator)
        known = parts.str.fullmatch(_ADDRESS) | among(parts, labels)
        share = known.groupby(level=0).transform("mean")
        listed: pd.Series[str] = parts[share == 1 if "," in separator else share > 0]
        found |= dict(listed.groupby(level=0).agg(list))
    return found


def without_brackets(cells: pd.Series[str]) -> pd.Series[str]:
    """Return ``['Ben', 'Cai']``, as pandas saves a list, as ``Ben,Cai``."""
    return cells.str.replace(r"""^\[['"]?|['"]?\]$|['"]?(,) ?['"]?""", r"\1", regex=True)
