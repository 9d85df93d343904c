"""Number the distinct rows of a table, by hashing, which is quicker than NumPy's sorting."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stratnet.core.arrays import Ints


def numbered(rows: NDArray[Any]) -> tuple[Ints, Ints]:
    """Return a number for each row, equal for equal rows, and where each number first stands."""
    codes = np.zeros(len(rows), np.int64)
    for column in rows.T:
        values, distinct = pd.factorize(column)
        codes = pd.factorize(codes * len(distinct) + values)[0]
    return codes, np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))
