"""Any table that a user brings, as a grid of text cells, and what those cells mean."""

from __future__ import annotations

import codecs
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError, StratnetError
from stratnet.core.options import option
from stratnet.core.prose import some
from stratnet.io.delimited import split_cells
from stratnet.io.files import decode, encoding_of, read_bytes
from stratnet.io.frames import frame_cells, parquet_cells
from stratnet.io.grids import flat
from stratnet.io.output import PathLike, sha256
from stratnet.io.sheets import workbook_sheets
from stratnet.io.statistical import r_sheets, spss_sheets, stata_sheets

TableLike: TypeAlias = PathLike | pd.DataFrame

ID_HEADERS = ("actor", "id", "name", "label", "node")
"""What people call a column of actors' labels."""
TITLES = 6
"""A header stands among so many first rows."""
BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", ".")
NUMBER = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?"
_GROUPINGS = {",": ".", ".": ",", " ": ".,", "'": ".", "\N{RIGHT SINGLE QUOTATION MARK}": "."}
"""Each mark for thousands, and the decimal marks that go with it."""
_TRUTHS = {"true": "1", "yes": "1", "x": "1", "false": "0", "no": "0"}
_READERS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": workbook_sheets,
    rb"PAR1\x15": lambda content: {"1": parquet_cells(content)},
    rb"<stata_dta>|[f-s][\x00-\x02]\x01\0": stata_sheets,
    rb"\$FL[23]@": spss_sheets,
    rb"RD[ABX][23]\r?\n|X\n\0\0\0|B\n.\0\0\0|A\r?\n[23](\r?\n\d{6}){2}\r?\n": r_sheets,
}
"""How each kind of file that is not text begins."""
_FOREIGN_LABEL = re.compile(r"""[^\n\t,;|"<>]{0,20}[^\0-\x7f][^\n\t,;|"<>]{0,20}""")


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Put the file or sheet before the message of any error."""
    try:
        yield
    except StratnetError as error:
        if isinstance(place, pd.DataFrame) or str(place) in str(error):
            raise
        error.args = (f"{place}: {error}",)
        raise


@dataclass(frozen=True, slots=True, eq=False)
class Content:
    """What a file or DataFrame holds: ``text``, or else ``sheets`` of cells.

    ``notes`` name nobody. ``sample`` is a label by which to check the encoding of text that is
    not UTF-8; it may be a name, so it must not be shown under pseudonyms.
    """

    text: str | None
    sheets: dict[str, pd.DataFrame]
    notes: tuple[str, ...]
    name: str
    sha256: str | None
    sample: str | None = None

    def table(self, *, spaces: bool = True, headers: Collection[str] = ()) -> pd.DataFrame:
        """Return the one table: of several sheets, that with any of the lower-case ``headers``."""
        if self.text is not None:
            return split_cells(self.text, spaces=spaces)
        sheets = list(self.sheets.values())
        if len(sheets) > 1:
            sheets = [cells for cells in sheets if has_header(cells, headers)]
        if len(sheets) != 1:
            raise InputError(
                f"The sheets are {some(self.sheets)}. Save the one you mean by itself."
            )
        return sheets[0]


def read_content(given: TableLike, encoding: str | None = None) -> Content:
    """Return the text or the sheets of a file or DataFrame. A file's name plays no part."""
    if isinstance(given, pd.DataFrame):
        content = Content(None, {"1": frame_cells(given)}, (), "DataFrame", None)
    else:
        content = _file_content(Path(given), encoding)
    if content.text is None and all(cells.empty for cells in content.sheets.values()):
        raise InputError("Every cell is empty. Check that the table was saved.")
    return content


def _file_content(path: Path, encoding: str | None) -> Content:
    content = read_bytes(path)
    for start, read in _READERS.items():
        if re.match(start, content):
            return Content(None, read(content), (), path.name, sha256(path))
    encoding = encoding or encoding_of(content)
    text = decode(content, encoding)
    if codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig"):
        return Content(text, {}, (), path.name, sha256(path))
    note = f"The text was read as {encoding}. If labels look wrong, set {option('encoding')}."
    return Content(text, {}, (note,), path.name, sha256(path), _sample(text))


def _sample(text: str) -> str | None:
    """Return the first label that a wrong encoding would garble."""
    if first := re.search(r"[^\0-\x7f]", text):
        label = _FOREIGN_LABEL.search(text, max(0, first.start() - 20))
        return label and label[0].strip()
    return None


def read_cells(
    given: TableLike,
    *,
    encoding: str | None = None,
    spaces: bool = True,
    headers: Collection[str] = (),
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Return the one table in a file or DataFrame, and notes on reading it that name nobody."""
    with naming(given):
        content = read_content(given, encoding)
        return content.table(spaces=spaces, headers=headers), content.notes


def top_rows(cells: pd.DataFrame, rows: int = 20) -> list[list[str]]:
    """Return the first rows, where titles and the header are."""
    top: list[list[str]] = cells.iloc[:rows].to_numpy(object, na_value="").tolist()
    return top


def has_header(cells: pd.DataFrame, headers: Collection[str]) -> bool:
    """Whether a cell near the top is one of the lower-case ``headers``."""
    return any(cell.lower() in headers for row in top_rows(cells, TITLES) for cell in row)


def is_value(cells: pd.Series[str]) -> pd.Series[bool]:
    """Return which cells are numbers, truth values or blanks."""
    cells = cells.astype("str").fillna("")
    return cells.str.fullmatch(NUMBER) | cells.str.lower().isin([*BLANKS, *_TRUTHS])


def numbers(cells: pd.Series[str], *, counts: bool = False) -> Floats:
    """Return cells as numbers, with NaN for blanks.

    Decimal commas are understood, and so are marks for thousands that can be nothing else. Among
    ``counts``, which are whole, that includes ``1.200`` and ``1,200``.
    """
    codes, found = cells.fillna("").factorize()
    with suppress(pa.ArrowInvalid):  # Plain numbers need none of what follows.
        values = np.asarray(pa.array(found).cast(pa.float64()))
        if np.isfinite(values).all() and not (counts and any("." in text for text in found)):
            return np.asarray(values[codes])
    distinct = _ungrouped(pd.Series(found).str.replace("\N{MINUS SIGN}", "-"), counts)
    if len(wrong := distinct[~is_value(distinct)]):
        raise InputError(f"{wrong.iloc[0]!r} stands where a number should. Mend or empty it.")
    commas = distinct[distinct.str.contains(",")]
    if len(commas) and commas.str.fullmatch(r"[1-9]\d{0,2},\d{3}").all():
        raise InputError(
            f"{commas.iloc[0]!r} may be thousands or a decimal. Write it without a comma."
        )
    plain = distinct.str.lower().replace(_TRUTHS).str.replace(",", ".")
    return np.array(plain.mask(plain.isin(BLANKS), "nan").astype(float).take(codes), float)


def _ungrouped(texts: pd.Series[str], counts: bool) -> pd.Series[str]:
    """Remove a mark that always stands between thousands, unless it may be a decimal mark."""
    for mark, decimal in _GROUPINGS.items():
        marked = texts[texts.str.contains(mark, regex=False)]
        grouped = rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:[{decimal}]\d+)?"
        if marked.empty or not marked.str.fullmatch(grouped).all():
            continue
        padded = len(marked) == len(texts) and marked.str.endswith(("000", "500")).all()
        if (counts and not padded) or not marked.str.fullmatch(NUMBER).all():
            return texts.str.replace(mark, "")
    return texts


def drop_titles(cells: pd.DataFrame) -> pd.DataFrame:
    """Return a table without the leading rows that hold only a first cell."""
    return from_row(cells, below_titles(top_rows(cells)))


def below_titles(rows: list[list[str]]) -> int:
    """Return the first row that holds more than a first cell, or else 0."""
    return next((k for k, row in enumerate(rows) if any(row[1:])), 0)


def from_row(cells: pd.DataFrame, start: int) -> pd.DataFrame:
    """Return the rows from ``start`` on, without columns that only earlier rows used."""
    if not start:
        return cells
    rest = cells.iloc[start:]
    used = (flat(rest).fillna("") != "").to_numpy().reshape(rest.shape[::-1]).any(axis=1)
    return rest.take(np.flatnonzero(used), axis=1)
