"""Allow for the skill of a log's players."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array, diags_array
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.sparse.linalg import eigsh

from stratnet.core.intervals import Z95
from stratnet.games.fitting import fit
from stratnet.games.posterior import Evidence
from stratnet.games.result import Source
from stratnet.io.games.logs import Log


def with_skill(
    log: Log, source: Source, ratings: float, counters: float, seed: int
) -> tuple[Evidence, pd.DataFrame, Source]:
    """Return the evidence on a log's game between equals, the skills, and how they were told."""
    names, players, seats, picks, score = log.names, log.players, log.seats, log.picks, log.score
    assert players is not None
    assert seats is not None
    found = fit(seats, picks, score, ratings, counters, seed)
    met = coo_array((np.ones(seats.size), (seats.ravel(), seats[::-1].ravel()))).tocsr().sign()
    segregated = _segregated(met)
    ladder = segregated and _is_chain(met)
    margin = np.nan if ladder else Z95 * found.skill_error
    skills = {
        "skill": found.skill,
        "skill_low": found.skill - margin,
        "skill_high": found.skill + margin,
        "matches": np.bincount(seats.ravel()),
    }
    ranked = pd.DataFrame(skills, players.rename("player"))
    used = coo_array((np.ones(seats.size), (seats.ravel(), picks.ravel()))).tocsr()
    _, group = connected_components(used.T @ used, directed=False)
    source = source._replace(
        segregated=segregated,
        ladder=ladder,
        switchers=int((np.diff(used.indptr) > 1).sum()),
        unconnected=tuple(names[group != np.bincount(group).argmax()]),
    )
    # Names order only equal rows, so that ranks, which serve as pseudonyms, say nothing of them.
    return found.evidence, ranked.sort_values(list(skills), ascending=False, kind="stable"), source


def _is_chain(met: csr_array) -> bool:
    """Whether players are strung out, as on a ladder. In tournaments, regulars join everyone up.

    Under random pairing, n players with d opponents each are about 1 + log n / log d steps from
    the most remote of them. In a chain they are more than twice as far.
    """
    degree = np.diff(met.indptr)
    steps = shortest_path(met, unweighted=True, indices=degree.argmax())
    joined = np.isfinite(steps)
    steps = shortest_path(met, unweighted=True, indices=np.where(joined, steps, 0).argmax())
    usual = 1 + np.log(joined.sum()) / np.log(max(degree[joined].mean(), 2))
    return bool(steps[joined].mean() > 2 * usual)


def _segregated(met: csr_array) -> bool:
    """Whether the graph of who met whom mixes far worse than random pairing would.

    With d opponents on average, and d added to each degree, the normalised graph's second
    eigenvalue is about 1 / sqrt(d) under random pairing and nears 1/2 on a ladder.
    """
    degree = np.diff(met.indptr)
    if len(degree) < 4:
        return False
    scale = diags_array((degree + degree.mean()) ** -0.5)
    start = np.random.default_rng(0).random(len(degree))
    second = eigsh(scale @ met @ scale, 2, which="LA", v0=start, tol=0.02)[0].min()
    return bool(second > max(0.25, 1.25 / np.sqrt(degree.mean())))
