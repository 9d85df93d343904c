"""Labels that name nobody, and labels that may be two spellings of one."""

from __future__ import annotations

import re
import unicodedata
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stratnet.core.arrays import Bools
from stratnet.core.errors import InputError
from stratnet.core.prose import some

_BLANK = r"|n/?a|n\.a\.|#n/a|<na>|#null!|nan|null|none|nobody|no[ -]one|missing|\.|\p{Pd}+"
_SUMMARY = r"(?:(?:sub)?totals?|sums?|overall|averages?|avg|means?)"
_TOTAL = rf"(?:(?:grand|row|col|column)[ ._]?)?{_SUMMARY}(?: {_SUMMARY})?[.:]?"
_SPELLED = r"-?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+\.0+|\d(?:\.\d+)?e\+\d\d)"
_NEEDS_NO_SPACE = r"[,.\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]"
_ROUND_NUMBER = r"[1-9](?:\.\d{1,4}0*)?e\+(?:0\d|1[0-5])"
"""How R writes an id such as 100000."""
_ASCII = bytes(range(128))
_FULL_WIDTH = re.compile(r"[\uff10-\uff19\uff21-\uff3a\uff41-\uff5a]+|\uff0e(?=\d)")
_INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_SPACES = re.compile(r"[^\S\t\n\r]+")


def unified(cells: Any) -> Any:
    """Return Arrow chunks of text in which spellings that cannot differ in meaning are one.

    Those are kinds and runs of spaces, invisible marks, composed and decomposed accents,
    full-width letters and digits, and ``1e+05`` for ``100000``.
    """
    if all(map(_is_plain, cells.chunks)):
        return cells
    distinct = cells.unique()
    odd = distinct.filter(pc.match_substring_regex(distinct, rf"[^\0-~]|  |^{_ROUND_NUMBER}$"))
    changes = {old: new for old in odd.to_pylist() if (new := _unified(old)) != old}
    if not changes:
        return cells
    before, after = (pa.array(list(texts), cells.type) for texts in (changes, changes.values()))
    return pc.coalesce(after.take(pc.index_in(cells, before)), cells)


def _is_plain(chunk: Any) -> bool:
    """Look at the bytes of all cells at once, which is far quicker than cell by cell."""
    text = bytes(chunk.buffers()[2] or b"")
    doubled = any(mark[1:] in text and mark in text for mark in (b"  ", b"e+"))
    return not doubled and _has_one_spelling(text)


def _has_one_spelling(utf8: bytes) -> bool:
    """Whether no character is a mark, a space, invisible, or a variant of another."""
    rare = "" if utf8.isascii() else utf8.translate(None, _ASCII).decode(errors="ignore")
    return all(
        unicodedata.category(letter)[0] not in "MZC"
        and unicodedata.is_normalized("NFKC", letter)
        and not "\u1100" <= letter <= "\u11ff"  # Parts of Hangul syllables.
        for letter in set(rare)
    )


def _unified(text: str) -> str:
    text = _FULL_WIDTH.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    text = _SPACES.sub(" ", unicodedata.normalize("NFC", _INVISIBLE.sub("", text))).strip()
    return _in_digits(text) if re.fullmatch(_ROUND_NUMBER, text) else text


def is_blank(cells: pd.Series[str] | pd.Index[str]) -> Bools:
    """Return which cells are empty or mark an empty slot, as ``NA``, ``.`` and ``none`` do."""
    return _matches(cells, _BLANK)


def is_total(labels: pd.Series[str] | pd.Index[str]) -> Bools:
    """Return which labels head a summary, as ``Total``, ``Overall`` and ``Average`` do."""
    return _matches(labels, _TOTAL)


def _matches(cells: pd.Series[str] | pd.Index[str], pattern: str) -> Bools:
    texts = pa.array(cells.astype("str").array).fill_null("")
    distinct = texts.unique()
    found = pc.match_substring_regex(distinct, f"^(?:{pattern})$", ignore_case=True)
    return np.array(pc.is_in(texts, distinct.filter(found)), bool)


def refuse_look_alikes(labels: pd.Series[str] | pd.Index[str], advice: str) -> None:
    """Refuse labels that may be one, ending the message with ``advice``."""
    if alike := look_alikes(labels):
        raise InputError(f"The labels {some(alike)} may be one, spelled in two ways. {advice}")


def look_alikes(labels: pd.Series[str] | pd.Index[str]) -> list[str]:
    """Return labels that differ only in case, spacing, a last full stop or a number's spelling.

    Leading zeros count, so ``007`` and ``7`` are not alike.
    """
    distinct = pd.Series(labels, dtype="str").dropna().unique()
    keys = pd.Series(_keys(pa.array(distinct)), dtype="str")
    if len(keys.unique()) == len(keys):  # is_unique would make a Python string of each.
        return []
    return list(distinct[(keys == keys[keys.duplicated()].iloc[0]).to_numpy()])


def _keys(labels: Any) -> Any:
    if pc.all(pc.ascii_is_decimal(labels), min_count=0).as_py():
        return labels
    chunks = getattr(labels, "chunks", [labels])
    if not all(_has_one_spelling(bytes(chunk.buffers()[2] or b"")) for chunk in chunks):
        labels = pc.replace_substring_regex(pc.utf8_normalize(labels, "NFKC"), r"\p{Cf}", "")
    trimmed = pc.utf8_rtrim(pc.utf8_trim_whitespace(pc.utf8_lower(labels)), ".")
    keys = pd.Series(trimmed, dtype="str")
    if (spelled := np.array(pc.match_substring_regex(trimmed, f"^{_SPELLED}$"))).any():
        keys[spelled] = keys[spelled].map(_in_digits)
    # Matching is several times quicker than replacing, and few labels match.
    if (odd := np.array(pc.match_substring_regex(trimmed, r"\s\s|[^\S ]|[^0-9a-z] "))).any():
        spaced = pc.replace_substring_regex(pa.array(keys[odd].array), r"\s+", " ")
        keys[odd] = pc.replace_substring_regex(spaced, f"({_NEEDS_NO_SPACE}) ", r"\1").to_pylist()
    return keys


def _in_digits(number: str) -> str:
    if "e" in number:
        return f"{Decimal(number).normalize():f}"
    return number.replace(",", "").partition(".")[0]
