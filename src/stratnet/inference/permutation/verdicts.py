"""Run the permutation tests, and decide whose closed triads chance does not explain."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import kl_div

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.core.parallel import Progress, in_batches, per_thread
from stratnet.inference.permutation.permutations import Listing
from stratnet.inference.permutation.pvalues import EXPECTED, TRIADS, UNFINISHED, Effort, assess
from stratnet.inference.permutation.strata import OwnStrata, Scratch, Strata, strata_of
from stratnet.inference.permutation.tails import peaks_of, spreads, upper_tail
from stratnet.model.adjacency import Adjacency
from stratnet.model.terms import CLOSURE, PAPER_MOTIVES, RECIPROCITY, Neighbourhood
from stratnet.network.network import Network

FALSE_DISCOVERY_RATE = 0.05

_ARRANGEMENTS = 100_000
_NETWORK_ARRANGEMENTS = 300_000_000
_NETWORK_STEPS = 1_000_000_000
_PERMUTATIONS = 1999
_PERMUTATIONS_PER_ACTOR = 400
"""The finest sampled p-value is 4 / permutations, and K findings among N actors need 0.05 K / N."""
_LARGE = 3_000
"""Past this many actors, even shares of the steps are too small to find anyone."""
_ROUNDS = 2
_ROUND_STEPS = 500_000_000
_PROMISING = 4.0
"""The Poisson deviance, halved, from which an actor's triads are worth more work."""


def chance_tests(
    network: Network,
    adj: Adjacency,
    actors: Ints,
    *,
    same: tuple[str, ...] = (),
    seed: int = 0,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Compare each actor's three payoff features with those of its own row, permuted.

    The other rows stay fixed. Strengths move among the targets that the actor may choose and that
    are alike in popularity, in each ``same`` column and, for cycles and closure, in whether they
    name the actor. p-values are two-sided, and NaN where no permutation changes the feature.
    ``chance`` judges closed triads, at a 5% false discovery rate over the testable ``actors``.
    """
    strata = strata_of(network, adj, same)
    stream = np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]
    scratch = per_thread(lambda: _scratch(strata))
    # No test needs the closure slopes, and the change statistics skip them if no tie is sent.
    inward = adj._replace(out_end=adj.out_ptr[:-1])

    def run(rows: Ints, first_term: int, effort: Effort, stage: str) -> Floats:
        def work(part: Ints) -> Floats:
            out = np.zeros((len(part), UNFINISHED + 1))
            assess(inward, strata, *scratch(), part, first_term, effort, stream, out)
            return out

        parts = in_batches(work, rows, stage=stage, progress=progress)
        return np.vstack([np.empty((0, UNFINISHED + 1)), *parts])

    effort = _effort(len(network))
    found = run(actors, RECIPROCITY, effort, "Testing against chance")

    def refine(rows: Ints, permutations: int, steps: int) -> None:
        further = effort._replace(further_permutations=permutations, further_steps=steps)
        refined = run(actors[rows], CLOSURE, further, "Refining the smallest p-values")
        found[rows, CLOSURE] = np.minimum(found[rows, CLOSURE], refined[:, CLOSURE])
        found[rows, UNFINISHED] = refined[:, UNFINISHED]

    if len(network) <= _LARGE:
        refine(*_further_effort(found, len(network)))
    else:
        _bound(network, adj, strata, actors, found, progress)
        _refine_in_rounds(refine, found)
    p, triads, expected = found[:, CLOSURE], found[:, TRIADS], found[:, EXPECTED]
    chance = np.select(
        [np.isnan(p), ~_discoveries(p), triads > expected],
        ["untestable", "consistent", "more"],
        "fewer",
    )
    table = pd.DataFrame({f"{name}_p": found[:, term] for term, name in enumerate(PAPER_MOTIVES)})
    return table.assign(triads=triads, expected_triads=expected, chance=chance)


def _scratch(strata: Strata) -> tuple[Scratch, OwnStrata, Listing, Neighbourhood]:
    around = Neighbourhood.empty(len(strata.base))
    return Scratch.empty(strata), OwnStrata.empty(strata), Listing.empty(strata), around


def _effort(size: int) -> Effort:
    """Share a fixed number of steps among the actors, so that large networks stay in reach."""
    arrangements = min(_ARRANGEMENTS, _NETWORK_ARRANGEMENTS // size)
    return Effort(arrangements, _PERMUTATIONS, _NETWORK_STEPS // size)


def _further_effort(found: Floats, size: int) -> tuple[Ints, int, int]:
    """Share more steps among the unfinished actors, and name those whose p-value they can halve."""
    rows = np.flatnonzero(found[:, UNFINISHED])
    sharers = max(1, len(rows))
    permutations, steps = _PERMUTATIONS_PER_ACTOR * size // sharers, _NETWORK_STEPS // sharers
    finest = 4 / (1 + np.minimum(permutations, steps // found[rows, UNFINISHED]))
    return rows[2 * finest < found[rows, CLOSURE]], permutations, steps


def _promising(found: Floats) -> Bools:
    """Mark the actors far from their expected triads whom no permutation has matched yet."""
    far = kl_div(found[:, TRIADS], found[:, EXPECTED]) > _PROMISING
    return np.asarray(far & (found[:, UNFINISHED] > 0) & ~np.isnan(found[:, CLOSURE]))


def _bound(
    network: Network,
    adj: Adjacency,
    strata: Strata,
    actors: Ints,
    found: Floats,
    progress: Progress | None,
) -> None:
    """Lower the promising actors' p-values to what the tail bounds prove."""
    rows = np.flatnonzero(_promising(found) & (found[:, TRIADS] > found[:, EXPECTED]))
    if not len(rows):
        return
    peaks = peaks_of(network, strata)

    def work(part: Ints) -> Floats:
        spread = spreads(adj, strata, peaks, actors[part])
        return upper_tail(found[part, TRIADS], spread, strata.weakest)

    tails = in_batches(work, rows, stage="Bounding the smallest p-values", progress=progress)
    # Doubled for the two sides, and again since the sample could have been the smaller.
    found[rows, CLOSURE] = np.minimum(found[rows, CLOSURE], 4 * np.concatenate(tails))


def _refine_in_rounds(refine: Callable[[Ints, int, int], None], found: Floats) -> None:
    """Permute on for as many promising actors as could become findings together, cheapest first.

    The more of them there are, the fewer permutations each needs. Those who meet their match drop
    out of the next round. The wait for a match is a valid p-value whoever is chosen.
    """
    tests = np.count_nonzero(~np.isnan(found[:, CLOSURE]))
    for _ in range(_ROUNDS):
        settled = _discoveries(found[:, CLOSURE])
        rows = np.flatnonzero(_promising(found) & ~settled)
        rows = rows[np.argsort(found[rows, UNFINISHED], kind="stable")]
        # Enough even if half of the chosen drop out.
        findings = settled.sum() + np.ceil(np.arange(1, len(rows) + 1) / 2)
        permutations = np.ceil(4 * tests / (FALSE_DISCOVERY_RATE * findings))
        fits = np.flatnonzero(permutations * found[rows, UNFINISHED].cumsum() <= _ROUND_STEPS)
        if not len(fits):
            return
        last = fits[-1]
        refine(rows[: last + 1], int(permutations[last]), _ROUND_STEPS)


def _discoveries(p: Floats) -> Bools:
    """Apply the step-up rule of Benjamini and Hochberg (1995) to the p-values that are not NaN."""
    # Importing scipy.stats for false_discovery_control would add 0.6 s to every command.
    ranked = np.sort(p[~np.isnan(p)])
    passes = ranked * len(ranked) <= FALSE_DISCOVERY_RATE * np.arange(1, len(ranked) + 1)
    return p <= float(ranked[passes].max(initial=-1.0))
