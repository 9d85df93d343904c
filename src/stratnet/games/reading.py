"""Read a real game. Counts and logs are shrunk, and a log's players allow for skill."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from stratnet.core.arrays import Floats
from stratnet.core.checks import any_seed, whole
from stratnet.core.errors import InputError
from stratnet.core.intervals import Z95
from stratnet.core.options import option
from stratnet.core.prose import count, some
from stratnet.games.posterior import Evidence, Posterior, averaged, weigh
from stratnet.games.result import Matchups, Source, completed, pairs
from stratnet.games.selection import When, between, common, picks_in, rows_of
from stratnet.io.games.charts import ROUNDING, SCALES, Chart
from stratnet.io.games.counts import Counts
from stratnet.io.games.logs import Log
from stratnet.io.games.reading import parse_game
from stratnet.io.roles import Columns
from stratnet.io.tables import TableLike, naming, read_cells

_HEADERS = ("winner", "won", "wins", "win_rate")
"""The headers by which the sheet of results is known in a workbook."""
_SEATED = "The two sides of a pair differ in their numbers of games, so they were added up."


def read_matchups(
    path: TableLike,
    *,
    columns: Columns = None,
    encoding: str | None = None,
    scale: int | str | None = None,
    since: When = None,
    until: When = None,
    min_games: int | None = None,
    seed: int = 0,
) -> Matchups:
    r"""Read a matchup chart, win-loss counts, win rates or a match log.

    The header or ``columns`` says which it is. Counts and logs are shrunk towards a ranking, as far
    as their results warrant. A log with players is fitted with a skill :math:`a` for each,
    so that a matchup :math:`c` holds between equals:

    .. math:: \operatorname{logit} P(i \text{ with } s \text{ beats } j \text{ with } t)
              = a_i - a_j + \operatorname{logit} c_{st}

    Parameters
    ----------
    path
        A file that holds a table, or a DataFrame, with 2 to 300 strategies.
    columns
        Each role's column, by header or by position from 1, as a mapping or as in
        ``"winner=1,loser=2"``. The roles are ``strategy_a``, ``strategy_b``, ``player_a``,
        ``player_b``, ``winner``, ``loser``, ``won``, ``lost``, ``drawn``, ``win_rate``, ``games``
        and ``date``. Other columns are then unused.
    encoding
        The encoding of a text file, in place of the one detected.
    scale
        1, 10, 100, ``"counts"`` or ``"payoffs"``, for cells that do not show what they are.
    since, until
        The first and last day, month or year of a log to use, as in ``"2024-03"``.
    min_games
        Leave out the strategies with fewer games than this, and the matches against them.
    seed
        It has a slight effect on the intervals of skills, and none on the estimates.

    Returns
    -------
    Matchups
        The chance that each strategy beats each other, the tier list and the equilibrium.

    Raises
    ------
    InputError
        If the file is none of these kinds. If it could be read in several ways, the error's
        ``ways`` holds the keywords for each.
    LimitError
        If there are too many strategies, or the fit of a log does not converge.

    Notes
    -----
    In a table of matches or pairs:

    - ``winner`` is a player, a strategy, ``a`` or ``b``, 1 or 2, a side's header, ``win`` or
      ``loss`` for side a, or ``draw``. One of 0 and 1 is ambiguous. Beside ``winner, loser``,
      player a is the one who won, and an ``opponent`` that never won is the loser.
    - Without players, ``games`` can say how many matches a row stands for. Rows with an empty cell
      or ``NA`` are left out and counted.
    - Counts in one direction add up. A pair listed from both sides counts once, unless the sides of
      nearly all pairs differ in their numbers of games, as seats do.

    In a chart, names are optional, and columns match rows by name or else by position:

    - Opposite cells that add up to 1, 10 or 100 give the scale, and one cell of a pair is enough.
    - Records such as ``12-7-1`` count games, unless all add up to 10 or 100. So do whole numbers
      whose pairs played unequally often.
    - Cells from -1 to 1 whose opposites cancel are payoffs. The largest is taken as a sure win.

    Totals are left out. Names that differ only in case are one strategy, and other look-alikes are
    refused. Sides that disagree by over one point in 100 are named in the summary.

    The priors' two widths have half-Cauchy priors with median 0.5, and their uncertainty is
    carried. Skills are log-odds against the average player, each shrunk towards the level of those
    who pick the same strategies. Equilibrium shares are means over the draws. Trends leave out
    mirror matches, have Wilson intervals, and use the finest calendar period that gives at most 16.

    References
    ----------
    Bradley, R. A. and Terry, M. E. (1952). Rank analysis of incomplete block designs: I. The
    method of paired comparisons. *Biometrika* 39, 324-345.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("chart.csv").write_text(",A,B,C\nA,,6,3\nB,4,,8\nC,7,2,")
    >>> sn.read_matchups("chart.csv").findings()[1]
    'The equilibrium, the mix that nothing beats, is 50.0% A, 33.3% B and 16.7% C.'
    """
    if scale is not None and scale not in SCALES:
        raise InputError(f"The scale is {scale}. Give 1, 10 or 100, or counts or payoffs.")
    any_seed(seed)
    if min_games is not None:
        whole("min_games", min_games, 0)
    cells, remarks = read_cells(path, encoding=encoding, headers=_HEADERS)
    with naming(path):
        found, notes = parse_game(cells, columns, scale)
        if since is not None or until is not None:
            found, note = _dated(found, since, until)
            notes = (*notes, note)
        if isinstance(found, Log):
            game = from_log(found, min_games or 0, seed)
        elif isinstance(found, Counts):
            game = from_counts(found, min_games or 0)
        elif min_games:
            raise InputError(f"This chart has no numbers of games. Drop {option('min_games')}.")
        else:
            game = from_chart(found)
    source = game.source._replace(notes=(*notes, *game.source.notes, *remarks))
    return replace(game, source=source)


def _dated(found: Log | Counts | Chart, since: When, until: When) -> tuple[Log, str]:
    if not isinstance(found, Log) or found.dates is None:
        given = option("until" if since is None else "since")
        raise InputError(f"{given} needs a match log with a date column, and this has none.")
    log = between(found, since, until)
    outside = count(int(found.games.sum() - log.games.sum()), "match", "matches")
    ends = [f"{word} {end}" for word, end in (("from", since), ("to", until)) if end is not None]
    return log, f"Kept the matches {' '.join(ends)}, which leaves out {outside}."


def from_chart(chart: Chart) -> Matchups:
    """Average the two cells of each pair. One alone is enough."""
    own, mirror = chart.chance, 1 - chart.chance.T
    chance = (np.where(np.isnan(own), mirror, own) + np.where(np.isnan(mirror), own, mirror)) / 2
    return Matchups(
        *completed(chance, chart.names),
        kind="chart",
        source=Source(scale=chart.scale, seat=chart.seat),
        inconsistent=pairs(chart.names, abs(own - mirror - (2 * chart.seat - 1)) > ROUNDING),
    )


def from_counts(counts: Counts, min_games: int) -> Matchups:
    """Add up the rows in each direction, with a draw as half a win for each side.

    The two directions of a pair tell of the same matches, so they are averaged. They are added
    if they differ and each row is one match, or if nearly all differ in their numbers of games.
    """
    names = counts.names
    wins, losses, listed = np.zeros((3, len(names), len(names)))
    np.add.at(wins, counts.pairs, counts.won + counts.drawn / 2)
    np.add.at(losses, counts.pairs, counts.lost + counts.drawn / 2)
    np.add.at(listed, counts.pairs, 1)
    told = wins + losses > 0
    np.fill_diagonal(told, False)
    if not told.any():
        raise InputError("No row has a match between two different strategies. Add some.")
    gap = np.maximum(abs(wins - losses.T), abs(losses - wins.T))
    both = told & told.T
    unequal = ~np.isclose(wins + losses, (wins + losses).T)[np.triu(both)]
    seated = len(unequal) > 2 and unequal.mean() >= 0.8
    if seated or (gap[told].any() and (counts.won + counts.lost + counts.drawn <= 1).all()):
        both[:] = False
    score = (wins + losses.T) / (1 + both)
    np.fill_diagonal(score, 0)
    games = (score + score.T).round(9)
    # A table that lists pairs from both sides has already counted each mirror match twice.
    picks = games.sum(axis=1) + (wins + losses).diagonal() * (1 if both.any() else 2)
    kept = common(picks, min_games)
    among = np.ix_(kept, kept)
    source = Source(
        rows=len(counts.won),
        draws=counts.drawn.sum(),
        two_sided=both.sum() // 2,
        repeated=(listed > 1).sum(),
        notes=(*([_SEATED] if seated else []), *_too_rare(names[~kept], min_games)),
    )
    return _estimated(
        names[kept],
        score[among],
        _checked_weigh(score[among])[0],
        kind="counts",
        source=source,
        inconsistent=pairs(names[kept], (both & (gap > counts.rounding * games))[among]),
        picks=(picks - games[:, ~kept].sum(axis=1))[kept],
    )


def from_log(log: Log, min_games: int, seed: int) -> Matchups:
    """Add up a log's matches and, if it has the players, allow for their skill."""
    notes: tuple[str, ...] = ()
    if min_games and len(log.names) > 1:
        kept = common(picks_in(log), min_games)
        names, log = log.names, rows_of(log, kept[log.picks[0]] & kept[log.picks[1]])
        notes = _too_rare(names.difference(log.names), min_games)
    wins = np.zeros((len(log.names), len(log.names)))
    np.add.at(wins, (log.picks, log.picks[::-1]), log.games * [log.score, 1 - log.score])
    np.fill_diagonal(wins, 0)
    evidence, ratings, counters = _checked_weigh(wins)
    draws, skills = int(log.games[log.score == 0.5].sum()), None
    source = Source(notes, rows=int(log.games.sum()), draws=draws, left_out=log.left_out)
    if log.players is not None:
        from stratnet.games.logs import with_skill  # Only this waits for SciPy's solvers to load.

        evidence, skills, source = with_skill(log, source, ratings, counters, seed)
    known = {"picks": picks_in(log), "skills": skills, "matches": log.to_frame()}
    return _estimated(log.names, wins, evidence, kind="log", source=source, **known)


def _checked_weigh(wins: Floats) -> tuple[Evidence, float, float]:
    if not wins.any():
        raise InputError("No match is between two different strategies. Add some.")
    return weigh(wins)


def _too_rare(names: "pd.Index[str]", min_games: int) -> tuple[str, ...]:
    what = f"{count(len(names), 'strategy', 'strategies')} with fewer than {min_games:,} games"
    return (f"Left out {what}: {some(list(names))}.",) if len(names) else ()


def _estimated(names: "pd.Index[str]", wins: Floats, evidence: Evidence, **known: Any) -> Matchups:
    """Return the game whose chart is the posterior mean."""
    posterior, games = Posterior(evidence), (wins + wins.T).round(9)
    lead, variance = posterior.moments
    margin = Z95 * np.sqrt(variance) + np.diag(np.full(len(names), np.nan))
    return Matchups(
        completed(averaged(lead, variance)[0], names)[0],
        games > 0,
        games=games,
        interval=(expit(lead - margin), expit(lead + margin)),
        raw=wins / np.where(games > 0, games, np.nan),
        posterior=posterior,
        **known,
    )
