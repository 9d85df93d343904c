"""Motives behind rewired rings: Figure 10 of Pagan and Dörfler (2019)."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

import stratnet as sn
from stratnet.core.arrays import Bools, Floats
from stratnet.model.terms import CLOSURE, RECIPROCITY
from stratnet.report.export import Drawing
from stratnet.report.pages.blocks import PAPER
from stratnet.report.plot import random_models
from stratnet.report.study import Claim, Listing, Study, Verdict
from stratnet.studies.motives import BOX, NEGATIVE, POSITIVE
from stratnet.studies.study import Options, check, read_as, verdict

SIZE, KS, PS = 11, (1, 2, 3, 4, 5), (0.0, 0.25, 0.5, 0.75, 1.0)
_ROUNDING = 1e-9
_METHOD = (
    "Each of 11 actors on a ring names the k nearest on either side, and each tie is rewired with "
    "probability p. An actor's distance is the root mean square of what it could gain, over all "
    "1,024 sets of ties; it is averaged over actors and realisations. The best fit is the set of "
    "grid points with the least mean distance, and a claim about it must be true of all of them. "
    "The text does not give the values of k and p or the grid; those are ours."
)


def run(options: Options) -> Study:
    """Map the mean distance from equilibrium for each degree and rewiring probability."""
    runs, step = (2, 0.2) if options.quick else (10, 0.1)
    axes = (np.arange(low, high + step / 2, step).round(9) + 0.0 for low, high in BOX)
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)[:, 0]
    seeds = np.random.SeedSequence(options.seed).generate_state(len(PS) * len(KS) * runs)
    cells = zip(product(PS, KS), seeds.reshape(-1, runs).tolist(), strict=True)
    mean = np.array([_mean_distance(k, p, own, grid) for (p, k), own in cells])
    mean = mean.reshape(len(PS), len(KS), *mean.shape[1:])
    best = mean <= mean.min(axis=(2, 3), keepdims=True) + _ROUNDING
    fits = _best_fits(mean, best, grid)
    caption = (
        f"After the paper's Figure 10, from {runs} realisations a panel. Red is nearest to "
        f"equilibrium, and white dots mark the best fit. The values of k and p and the grid (steps "
        f"of {step:g}) are ours."
    )
    draw = partial(random_models.distances, np.log1p(mean), best, KS, PS, grid)
    shown = fits[["k", "p", "distance"]].rename(columns={"distance": "Least mean distance"})
    shown = shown.assign(Reciprocity=_spans(fits, "reciprocity"), Closure=_spans(fits, "closure"))
    return Study(
        title="Motives behind small worlds",
        source=PAPER,
        method=_METHOD,
        claims=[
            *_rings(fits[fits["p"] == 0]),
            *_complete(mean[:, -1], grid),
            *(claim for k in KS[:-1] for claim in _rewiring(fits[fits["k"] == k], k)),
        ],
        remarks=options.caveat(f"{runs} realisations in place of 10, and a coarser grid"),
        figures=[Drawing("figure10", caption, draw)],
        tables=[Listing("best_fits", "The best fit in each panel.", fits, shown)],
    )


def _mean_distance(k: int, p: float, seeds: Iterable[int], grid: Floats) -> Floats:
    """Average over actors and realisations. A network that comes up again is not refitted."""
    known: dict[bytes, Floats] = {}
    each = []
    for seed in seeds:
        network = sn.generators.small_world(SIZE, k, p, seed=seed)
        if (key := network.ties.indices.tobytes()) not in known:
            fit = sn.infer(network, deviations="all", bounds=BOX)
            known[key] = np.array([fit.distance(actor, grid) for actor in network.labels])
        each.append(known[key])
    return np.asarray(np.mean(each, axis=(0, 1)))


def _best_fits(mean: Floats, best: Bools, grid: Floats) -> pd.DataFrame:
    rows = []
    for row, column in np.ndindex(len(PS), len(KS)):
        x, _, y = grid[best[row, column]].T
        least = mean[row, column].min()
        rows.append((KS[column], PS[row], least, x.min(), x.max(), y.min(), y.max()))
    ends = [f"{name}_{end}" for name in ("reciprocity", "closure") for end in ("low", "high")]
    return pd.DataFrame(rows, columns=["k", "p", "distance", *ends])


def _spans(fits: pd.DataFrame, name: str) -> list[str]:
    ends = zip(fits[f"{name}_low"], fits[f"{name}_high"], strict=True)
    return [f"{low:g}" if low == high else f"{low:g} to {high:g}" for low, high in ends]


def _rings(fits: pd.DataFrame) -> Iterator[Claim]:
    ends, spans = fits[["closure_low", "closure_high"]].to_numpy(), _spans(fits, "closure")
    rings = [sn.generators.small_world(SIZE, k, 0).ties for k in KS]
    clustering = [
        ((ties @ ties) * ties).sum() / (SIZE * 2 * k * (2 * k - 1))
        for k, ties in zip(KS, rings, strict=True)
    ]
    yield check(
        "On the ring, clustering rises with k",
        "no figure",
        ", ".join(f"{value:.2f}" for value in clustering),
        (np.diff(clustering) > 0).all(),
    )
    yield Claim(
        "On the ring, closure rises with k",
        read_as("it never falls, and ends higher"),
        f"closure {'; '.join(spans)}",
        _rises(*ends.T),
    )
    for text, k, region in (
        ("On the sparsest ring, closure is negative", 0, NEGATIVE),
        ("On the densest ring, closure is positive", -1, POSITIVE),
    ):
        yield Claim(text, f"closure {region.words}", f"closure {spans[k]}", region.judge(*ends[k]))


def _complete(column: Floats, grid: Floats) -> Iterator[Claim]:
    """With no taste for cycles, the theorem is read in the limit of small delta."""
    delta, spread = 1e-11, np.ptp(column, axis=0).max()
    alpha, beta = grid[..., RECIPROCITY] / delta, grid[..., CLOSURE]
    theorem = sn.motifs.stable("complete", SIZE, alpha, beta, 1 - _ROUNDING, delta).nash
    agree = theorem == (column[0] < _ROUNDING)
    yield check(
        "At k = 5, rewiring changes nothing",
        "the panels of the last column are equal",
        f"they differ by at most {spread:.3g}",
        spread < _ROUNDING,
    )
    yield check(
        "At k = 5, the distance confirms the theorem on the complete network",
        "the distance is 0 exactly where the network is Nash stable",
        f"true at {agree.sum()} of {agree.size} grid points",
        agree.all(),
    )


def _rewiring(fits: pd.DataFrame, k: int) -> Iterator[Claim]:
    ends = -fits[["reciprocity_high", "reciprocity_low"]].to_numpy()
    spans = _spans(fits, "reciprocity")
    yield Claim(
        f"At k = {k}, rewiring lowers reciprocity",
        read_as("lower at p = 1 than at p = 0"),
        f"reciprocity {spans[0]} on the ring, and {spans[-1]} fully rewired",
        _rises(*ends[[0, -1]].T),
    )
    yield Claim(
        f"At k = {k}, reciprocity falls steadily with p",
        read_as("it never rises, and ends lower"),
        f"reciprocity {'; '.join(spans)}",
        _rises(*ends.T),
    )


def _rises(low: Floats, high: Floats) -> Verdict:
    """Judge whether values known to lie in these ranges never fall, and end higher."""
    always = (high[:-1] <= low[1:]).all() and high[0] < low[-1]
    possible = (np.maximum.accumulate(low) <= high).all() and low[0] < high[-1]
    return verdict(always, possible=possible)
