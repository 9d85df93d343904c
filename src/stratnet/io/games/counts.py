"""How each pair of strategies fared: wins and losses, or a win rate."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats, Ints
from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.io.games.charts import ROUNDING, Chart, Scale, are_counts, parse_chart, whole_of
from stratnet.io.games.squares import RECORD, Square, bounded, cell_values
from stratnet.io.games.strategies import coded
from stratnet.io.tables import numbers


class Counts(NamedTuple):
    """For each row: two positions among ``names``, and the results of the first."""

    names: pd.Index[str]
    pairs: tuple[Ints, Ints]
    won: Floats
    lost: Floats
    drawn: Floats
    rounding: float = 0
    """The share of a pair's games by which its two sides may differ and still agree."""


def parse_counts(rows: pd.DataFrame) -> Counts:
    """Return the counts in a table with two of ``won``, ``lost`` and ``games``."""
    (own, other), names = _sides(rows)
    drawn = np.nan_to_num(_tally(rows, "drawn")) if "drawn" in rows else np.zeros(len(rows))
    given = {role: _tally(rows, role) for role in ("won", "lost", "games") if role in rows}
    one, second = list(given.values())[:2]
    rest = second - one - drawn
    won, lost = given.get("won", rest), given.get("lost", rest)
    for k in np.flatnonzero(np.isnan(one) != np.isnan(second))[:1]:
        raise InputError(
            f"{names[own[k]]!r} against {names[other[k]]!r} has only one of "
            f"{' and '.join(list(given)[:2])}. Write 0 if there were none."
        )
    for k in np.flatnonzero((won < 0) | (lost < 0))[:1]:
        raise InputError(f"Row {rows.index[k]} below the header has more results than games.")
    return Counts(names, (own, other), np.nan_to_num(won), np.nan_to_num(lost), drawn)


def parse_rates(rows: pd.DataFrame, scale: Scale | None) -> Chart | Counts:
    """Return a table of win rates as counts if it has the games, and otherwise as a chart."""
    (own, other), names = _sides(rows)
    written = rows["win_rate"].to_numpy(object)
    if "games" not in rows:
        cells = np.full((len(names), len(names)), "", object)
        cells[own, other] = written
        for k in np.flatnonzero(cells[own, other] != written)[:1]:
            raise InputError(
                f"{names[own[k]]!r} against {names[other[k]]!r} has several win rates. Keep one "
                "row, or add a column of games to weigh them by."
            )
        return parse_chart(Square(names, cells, ()), scale)
    rate, games = cell_values(written), _tally(rows, "games")
    for k in np.flatnonzero(np.isnan(games) & ~np.isnan(rate) & (own != other))[:1]:
        raise InputError(f"Row {rows.index[k]} below the header has a win rate but no games.")
    square = np.full((len(names), len(names)), np.nan)
    square[own, other] = np.where((games > 0) & (own != other), rate, np.nan)
    whole = scale or (100 if rows["win_rate"].str.endswith("%").any() else whole_of(square))
    if not isinstance(whole, int):
        raise InputError(f"The win rates' scale is unclear. Give {option('scale', 1)}, 10 or 100.")
    for k in np.flatnonzero((rate < 0) | (rate > whole))[:1]:
        raise InputError(
            f"Row {rows.index[k]} below the header has the win rate {rate[k]:g}, which is not "
            f"between 0 and {whole}. Mend the cell, or set {option('scale')}."
        )
    won, lost = np.nan_to_num([games * rate / whole, games * (1 - rate / whole)])
    return Counts(names, (own, other), won, lost, np.zeros(len(rows)), ROUNDING)


def _sides(rows: pd.DataFrame) -> tuple[Ints, pd.Index[str]]:
    first, second = rows["strategy_a"], rows["strategy_b"]
    for row in rows.index[(first == "") | (second == "")][:1]:
        raise InputError(f"Row {row} below the header lacks a strategy. Name it or drop the row.")
    return coded(first, second)


def _tally(rows: pd.DataFrame, role: str) -> Floats:
    values = numbers(rows[role], counts=True)
    for k in np.flatnonzero((values < 0) | np.isinf(values))[:1]:
        raise InputError(
            f"Row {rows.index[k]} below the header has {role} {values[k]:g}. Give a count."
        )
    return bounded(values)


def square_counts(square: Square, scale: Scale | None) -> Chart | Counts | None:
    """Return a square of wins, or of records such as ``6-4``. For any other, return None."""
    text = pd.Series(square.cells.ravel(), dtype="str")
    if (recorded := text.str.fullmatch(RECORD)).any():
        for k in np.flatnonzero(~np.isnan(cell_values(text.mask(recorded, "").to_numpy())))[:1]:
            raise InputError(f"{text[k]!r} stands among cells such as 6-4. Write it likewise.")
        parts = text.str.extract(f"^{RECORD}$").fillna("").to_numpy(object)
        return _records(square, cell_values(parts).T.reshape(3, *square.cells.shape), scale)
    if scale not in (None, "counts") or text.str.endswith("%").any():
        return None
    wins = cell_values(square.cells, counts=bool(scale))
    if not scale and not are_counts(wins):
        return None
    if (wins < 0).any():
        raise InputError(f"A number of wins is {np.nanmin(wins):g}. Give a count.")
    upper, wins = np.triu_indices(len(wins), 1), np.nan_to_num(wins)
    return Counts(square.names, (upper[0], upper[1]), wins[upper], wins.T[upper], 0 * wins[upper])


def _records(square: Square, results: Floats, scale: Scale | None) -> Chart | Counts:
    """Return records that all add up to 10 or 100 as a chart, and others as counts."""
    won, lost, drawn = np.nan_to_num(results)
    games = won + lost + drawn
    for whole in (10, 100):
        if scale in (None, whole) and np.allclose(games[games > 0], whole):
            return Chart(square.names, np.where(games > 0, won + drawn / 2, np.nan) / whole, whole)
    if scale not in (None, "counts"):
        raise InputError(f"The records do not all add up to {scale}. Leave out the scale.")
    own, other = at = np.nonzero(games)
    return Counts(square.names, (own, other), won[at], lost[at], drawn[at])
