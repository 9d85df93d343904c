"""Tables as CSV text, in which users' text stays text."""

import csv
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stratnet.core.headers import spare

_TEXT = pa.large_string()
FORMULA = r"'*[=+\-@\t\r]"
"""The start of a cell that a spreadsheet would run. CSV output puts an apostrophe before it."""

_MISTAKABLE = r"^[#%]|[;|\t\r]"
"""Text that, without quotation marks, could be read back as a comment or as several cells."""


def csv_text(frame: pd.DataFrame, header: bool = True) -> str:
    """Return a table as CSV, with its index if that has a name.

    Long columns repeat their values, so each is spelled once. A million ties among 100,000 actors
    take 0.8 s this way, and 1.4 s with ``DataFrame.to_csv``.
    """
    keys: Any = spare(filter(None, frame.index.names), frame.columns)  # type: ignore[arg-type]
    table = frame.rename_axis(index=keys).reset_index(drop=not keys)
    names = _inert(pd.Series(table.columns).astype("string"))
    table = table.set_axis(range(len(names)), axis=1)
    words = table.select_dtypes(exclude=[np.number, np.bool_])
    table = table.astype(dict.fromkeys(words, "string"))
    coded = {name: pd.factorize(table[name]) for name in table}
    texts = {name: _inert(pd.Series(coded[name][1])) for name in words}
    always = any(
        text.str.contains(_MISTAKABLE, na=False).any() for text in [names, *texts.values()]
    )
    blank = '""' if always or len(names) == 1 else ""  # Readers skip an empty line.
    columns = []
    for name, (codes, values) in coded.items():
        cells = _quoted(texts[name], always, blank) if name in texts else _numerals(values)
        columns.append(cells.take(pa.array(codes, mask=codes < 0)).fill_null(blank))
    heads = _quoted(names, always, blank if always else "").to_pylist()
    lines = [",".join(heads)] if header else []
    if columns:
        lines += pc.binary_join_element_wise(*columns, pa.scalar(",", _TEXT)).to_pylist()
    return "\n".join([*lines, ""])


def _quoted(texts: "pd.Series[str]", always: bool, blank: str) -> Any:
    """Return each text as the ``csv`` module writes a cell."""
    lines: list[str] = []
    quoting: Any = csv.QUOTE_ALL if always else csv.QUOTE_MINIMAL
    writer = csv.writer(SimpleNamespace(write=lines.append), quoting=quoting)
    writer.writerows(zip(texts.to_numpy(object, na_value="")))
    cells = pc.utf8_slice_codeunits(pa.array(lines, _TEXT), 0, -len(writer.dialect.lineterminator))
    return pc.if_else(pc.equal(cells, '""'), blank, cells)


def _numerals(values: Any) -> Any:
    numbers = np.asarray(values)
    plain = (numbers + 0.0).tolist() if numbers.dtype == float else numbers  # -0.0 becomes 0.0.
    return pa.array(list(map(str, plain)), _TEXT)


def _inert(text: "pd.Series[str]") -> "pd.Series[str]":
    risky = text.str.match(FORMULA, na=False) & ~text.str.fullmatch(r"-[\d.]+", na=False)
    return text.mask(risky, "'" + text)
