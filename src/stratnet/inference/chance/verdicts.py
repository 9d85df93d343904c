"""Run the shuffle tests, and decide whose closed triads chance does not explain."""

import threading

import numpy as np
import pandas as pd

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.core.parallel import Progress, in_batches
from stratnet.formation.board import Board
from stratnet.formation.terms import CLOSURE, MOTIVES, RECIPROCITY, Neighbourhood
from stratnet.inference.chance.pvalues import EXPECTED, TRIADS, UNFINISHED, Effort, assess
from stratnet.inference.chance.strata import Table, strata_of
from stratnet.network.network import Network

FALSE_DISCOVERY_RATE = 0.05

_ARRANGEMENTS = 100_000
_NETWORK_ARRANGEMENTS = 300_000_000
_NETWORK_STEPS = 1_000_000_000
_SHUFFLES = 1999
_SHUFFLES_PER_ACTOR = 400
"""The finest sampled p-value is 4 / shuffles, and K findings among N actors need 0.05 K / N."""


def chance_tests(
    network: Network,
    board: Board,
    actors: Ints,
    *,
    same: tuple[str, ...] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Compare each actor's three payoff features with those of its own row, shuffled.

    The other rows stay fixed. Strengths move among the targets that the actor may choose and that
    are alike in popularity, in each ``same`` column and, for cycles and closure, in whether they
    name the actor. p-values are two-sided, and NaN where no shuffle changes the feature.
    ``chance`` judges closed triads, at a 5% false discovery rate over the testable ``actors``.
    """
    strata = strata_of(network, board, same)
    stream = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
    local = threading.local()

    def run(rows: Ints, first_term: int, effort: Effort, stage: str) -> Floats:
        def work(part: Ints) -> Floats:
            if not hasattr(local, "table"):
                local.table, local.around = Table.empty(strata), Neighbourhood.empty(len(network))
            return assess(
                board, strata, local.table, local.around, part, first_term, effort, stream
            )

        parts = in_batches(work, rows, stage=stage, progress=progress)
        return np.vstack([np.empty((0, UNFINISHED + 1)), *parts])

    effort = _effort(len(network))
    found = run(actors, RECIPROCITY, effort, "Testing against chance")
    effort, again = _further_effort(effort, found, len(network))
    refined = run(actors[again], CLOSURE, effort, "Refining the smallest p-values")
    found[again, CLOSURE] = refined[:, CLOSURE]
    p, triads, expected = found[:, CLOSURE], found[:, TRIADS], found[:, EXPECTED]
    chance = np.select(
        [np.isnan(p), ~_discoveries(p), triads > expected],
        ["untestable", "consistent", "more"],
        "fewer",
    )
    p_values = {f"{motive}_p": found[:, term] for term, motive in enumerate(MOTIVES)}
    return pd.DataFrame(
        p_values | {"triads": triads, "expected_triads": expected, "chance": chance}
    )


def _effort(size: int) -> Effort:
    """Share a fixed number of steps among the actors, so that large networks stay in reach."""
    return Effort(
        arrangements=min(_ARRANGEMENTS, _NETWORK_ARRANGEMENTS // size),
        shuffles=_SHUFFLES,
        steps=_NETWORK_STEPS // size,
    )


def _further_effort(effort: Effort, found: Floats, size: int) -> tuple[Effort, Ints]:
    """Share more steps among the unfinished actors, and name those whose p-value they can halve."""
    rows = np.flatnonzero(found[:, UNFINISHED])
    sharers = max(1, len(rows))
    shuffles, steps = _SHUFFLES_PER_ACTOR * size // sharers, _NETWORK_STEPS // sharers
    finest = 4 / (1 + np.minimum(shuffles, steps // found[rows, UNFINISHED]))
    further = effort._replace(further_shuffles=shuffles, further_steps=steps)
    return further, rows[2 * finest < found[rows, CLOSURE]]


def _discoveries(p: Floats) -> Bools:
    """Apply Benjamini and Hochberg's step-up rule to the p-values that are not NaN."""
    ranked = np.sort(p[~np.isnan(p)])
    passes = ranked * len(ranked) <= FALSE_DISCOVERY_RATE * np.arange(1, len(ranked) + 1)
    return p <= float(ranked[passes].max(initial=-1.0))
