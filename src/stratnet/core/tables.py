"""Delimited text, as people save it, to a grid of text cells."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from charset_normalizer import from_bytes
from pyarrow import csv as arrow_csv

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError
from stratnet.core.output import FORMULA

BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", ".")
NUMBER = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?"
_TRUTHS = {"true": "1", "yes": "1", "x": "1", "false": "0", "no": "0"}
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SAMPLE = 1 << 18


def read_text(path: Path) -> str:
    """Return a file's text, with plain line ends."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=10).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path} is not plain text. Unpack it, or save it as CSV in UTF-8.")
    text = unicodedata.normalize("NFC", text)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a")


def split_cells(text: str, *, spaces: bool = True) -> pd.DataFrame:
    """Return trimmed cells, without comments, empty rows or empty outer columns.

    A cell past the end of a short row is missing; an empty one is ``""``. With ``spaces``, a table
    that has no other separator is split at spaces.
    """
    text = re.sub(r"\Asep=.\n", "", text)
    if "#" in text or "%" in text:
        text = re.sub(r"(?m)^[#%]+(?: .*)?\n", "", text)
    if not text.strip():
        raise InputError("The file is empty. Check that it was saved.")
    separator = _separator(text) or (" " if spaces else "\t")
    if separator == " " and any(odd in text for odd in ("\t", "  ", " \n", "\n ")):
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    cells: pd.DataFrame = _parse(text.strip(" \n") + "\n", separator).apply(_trim)
    filled = (cells.notna() & (cells != "")).to_numpy()
    if not filled.any():
        raise InputError("Every cell is empty. Check that the file was saved.")
    cells = cells.take(np.flatnonzero(filled.any(axis=1)))
    cells = cells.take(np.flatnonzero(filled.any(axis=0)), axis=1)
    return cells.set_axis(range(cells.shape[1]), axis=1).reset_index(drop=True)


def _separator(text: str) -> str | None:
    """Return the separator that most lines hold. A comma comes last, since it may be decimal."""
    lines = [line for line in re.sub(r'"[^"]*"', "q", text[:_SAMPLE]).split("\n") if line.strip()]
    share = {mark: sum(mark in line for line in lines) / len(lines) for mark in "\t;|,"}
    best = max(share, key=lambda mark: min(share[mark], 0.6))
    return best if share[best] > 0.5 else None


def _parse(text: str, separator: str) -> pd.DataFrame:
    """Split a regular table by columns, and one with ragged or padded rows line by line."""
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        if text.count('"') % 2 and re.search(rf'(?m)(^|[{separator}])"[^"]*\Z', text):
            raise InputError('A quotation mark (") is never closed. Close or remove it.')
        first = next(rows)
        names = [str(k) for k in range(len(first))]
        if separator == " " or f'{separator} "' not in text:
            with suppress(pa.ArrowInvalid):
                table: pd.DataFrame = arrow_csv.read_csv(
                    pa.BufferReader(text.encode()),
                    arrow_csv.ReadOptions(column_names=names),
                    arrow_csv.ParseOptions(delimiter=separator, newlines_in_values='"' in text),
                    arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
                ).to_pandas()
                return table
        return pd.DataFrame(dict(enumerate(zip_longest(first, *rows))), dtype="str")
    except csv.Error as error:
        raise InputError(f"The file is not a table ({error}). Save it as CSV.") from error


def _trim(column: pd.Series[str]) -> pd.Series[str]:
    column = column.str.strip()
    if not column.str.startswith("'", na=False).any():
        return column
    return column.mask(column.str.match("'" + FORMULA, na=False), column.str[1:])


def is_value(cells: pd.Series[str]) -> pd.Series[bool]:
    """Return which cells are numbers, truth values or blanks."""
    cells = cells.fillna("")
    return cells.str.fullmatch(NUMBER) | cells.str.lower().isin([*BLANKS, *_TRUTHS])


def numbers(cells: pd.Series[str]) -> Floats:
    """Return cells as numbers, with NaN for blanks. Decimal commas are understood."""
    codes, found = cells.fillna("").factorize()
    distinct = pd.Series(found)
    if len(wrong := distinct[~is_value(distinct)]):
        raise InputError(f"{wrong.iloc[0]!r} stands where a number should. Mend or empty it.")
    commas = distinct[distinct.str.contains(",")]
    if len(commas) and commas.str.fullmatch(r"[1-9]\d{0,2},\d{3}").all():
        raise InputError(
            f"{commas.iloc[0]!r} may be thousands or a decimal. Write it without a comma."
        )
    plain = distinct.str.lower().replace(_TRUTHS).str.replace(",", ".")
    return np.array(plain.mask(plain.isin(BLANKS), "nan").astype(float).take(codes), float)


def drop_titles(cells: pd.DataFrame) -> pd.DataFrame:
    """Return a table without the leading rows that hold only a first cell."""
    wide = (cells.head(20).iloc[:, 1:].fillna("") != "").any(axis=1).to_numpy()
    return from_row(cells, int(wide.argmax()))


def from_row(cells: pd.DataFrame, start: int) -> pd.DataFrame:
    """Return the rows from ``start`` on, without columns that only earlier rows used."""
    if not start:
        return cells
    rest = cells.iloc[start:]
    return rest.loc[:, (rest.fillna("") != "").any()]
