"""Each actor's preferences, from a table."""

from __future__ import annotations

import pandas as pd

from stratnet.io.preferences import read_preference_table
from stratnet.io.tables import TableLike, naming
from stratnet.model.preferences import WEIGHTS, Preferences
from stratnet.model.terms import MOTIVES, PAPER_MOTIVES


def read_preferences(path: TableLike, *, encoding: str | None = None) -> Preferences:
    """Return the preferences in a table with one row for each actor.

    Parameters
    ----------
    path
        A file or a DataFrame. Beside ``actor``, its columns are ``alpha, beta, gamma, delta``, or
        the motives as in the ``actors.csv`` of :func:`stratnet.infer`. Other columns are ignored,
        and so is a row with all its values blank, such as a non-respondent's.
    encoding
        The encoding of a text file, such as ``"cp1250"``. By default it is detected.

    Returns
    -------
    Preferences

    Raises
    ------
    InputError
        If a column is missing, or a value is not a number in its range.

    Examples
    --------
    >>> with open("wants.csv", "w") as file:
    ...     print("actor,alpha,beta,gamma,delta", file=file)
    ...     print("Ann,2,0,1,0.5", file=file)
    >>> print(sn.read_preferences("wants.csv"))
    alpha 2, beta 0, gamma 1, delta 0.5
    """
    with naming(path):
        table = read_preference_table(path, (WEIGHTS, PAPER_MOTIVES), MOTIVES, encoding)
        return Preferences.of(dict(table))


def relabelled(preferences: Preferences, labels: pd.Series[str]) -> Preferences:
    """Return a table's preferences under the new ``labels``, which are indexed by the old."""
    table = pd.DataFrame(dict(preferences.given))
    known = table[table.index.isin(labels.index)]
    return Preferences.of(dict(known.rename(index=labels.to_dict()).sort_index()))
