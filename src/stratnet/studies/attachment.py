"""Newborns under preferential attachment: Figure 9 of Pagan and Dörfler (2019)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

import stratnet as sn
from stratnet.core.arrays import Ints
from stratnet.report.export import Drawing
from stratnet.report.pages.blocks import PAPER
from stratnet.report.plot import random_models
from stratnet.report.study import Claim, Listing, Study
from stratnet.report.text.ranges import TOLERANCE
from stratnet.studies.motives import BOX, HIGH, POSITIVE, Region
from stratnet.studies.study import Options, check, read_as

SIZES = (4, 5, 10, 20, 50, 100, 200, 500)
_SHOWN = {"reciprocity": Region("at least 1", HIGH.low), "closure": POSITIVE}
_TAIL = 20
_METHOD = (
    "Each newborn is named by 2 actors and names 2. Its motives are estimated at its birth, "
    "against every set of at most 2 ties, with reciprocity from 0 to 2, cycles 0 and closure from "
    "-2 to 2. As in the paper, the estimate is the best-fitting point farthest from the origin, "
    "and the verdicts are about that point. The text does not give the eight sizes, the starting "
    "network (here 3 actors who all name one another) or a test of the tails; those are ours."
)


def run(options: Options) -> Study:
    """Estimate the motives of eight newborns in each of 50 growing networks."""
    runs, large = (6, 20_000) if options.quick else (50, 200_000)
    *seeds, last = np.random.SeedSequence(options.seed).generate_state(runs + 1).tolist()
    rows = {(n, r): _newborn(n, seed) for n in SIZES for r, seed in enumerate(seeds, 1)}
    frame = pd.concat(rows, names=["size", "realisation"]).droplevel(2).reset_index()
    ties = sn.generators.preferential_attachment(large, seed=last).ties
    degrees = {"in-degree": np.bincount(ties.indices), "out-degree": np.diff(ties.indptr)}
    figure9 = (
        f"After the paper's Figure 9: the estimate for each newborn in {runs} realisations, and "
        "the mean at each size. The sizes are ours."
    )
    tails = f"The degrees in one network of {large:,} actors. The size is ours."
    return Study(
        title="Motives behind preferential attachment",
        source=PAPER,
        method=_METHOD,
        claims=[
            *(claim for name in _SHOWN for claim in _with_growth(frame, name)),
            *(_heavy_tail(name, values.astype(np.int64)) for name, values in degrees.items()),
        ],
        remarks=[_open_ranges(frame), *options.caveat(f"{runs} realisations in place of 50")],
        figures=[
            Drawing("figure9", figure9, lambda: random_models.newborns(frame)),
            Drawing("degrees", tails, lambda: random_models.tails(degrees)),
        ],
        tables=[Listing("newborns", "The newborns at each size.", frame, _by_size(frame))],
    )


def _newborn(size: int, seed: int) -> pd.DataFrame:
    """One seed gives the same growth at every size, so a realisation is one process."""
    network = sn.generators.preferential_attachment(size, seed=seed)
    fit = sn.infer(
        network, deviations="all", max_ties=2, actors=[size], bounds=BOX, point="largest"
    )
    ranges = [f"{name}{end}" for name in _SHOWN for end in ("", "_low", "_high")]
    return fit.to_frame()[["equilibrium", "loss", *ranges]]


def _with_growth(frame: pd.DataFrame, name: str) -> Iterator[Claim]:
    region, means = _SHOWN[name], frame.groupby("size")[name].mean().to_numpy()
    steps = np.polyfit(np.log(SIZES), means, 1)[0] * np.log(2)
    halves = means[:4].mean(), means[4:].mean()
    late = frame.loc[frame["size"] >= SIZES[-3], name]
    lasting = int((late > TOLERANCE).sum())
    yield check(
        f"Newborns in a small network value {name}",
        read_as(f"the mean at the two smallest sizes is {region.words}"),
        f"mean {means[0]:.2f} at {SIZES[0]} actors and {means[1]:.2f} at {SIZES[1]}",
        (means[:2] >= region.low).all(),
    )
    yield check(
        f"They value {name} less as the network grows",
        read_as("the mean falls with the logarithm of the size"),
        f"a change of {steps:+.2f} for each doubling; mean {halves[0]:.2f} at the four "
        f"smaller sizes and {halves[1]:.2f} at the four larger",
        steps < 0,
    )
    yield check(
        f"The taste for {name} does not vanish entirely",
        read_as("above 0 for some newborn at the three largest sizes"),
        f"above 0 for {lasting} of {len(late)}",
        lasting > 0,
    )


def _heavy_tail(name: str, degrees: Ints) -> Claim:
    """Fit a power law and an exponential to the tail, and compare them by Vuong's statistic."""
    start = _TAIL - 0.5
    tail = degrees[degrees >= _TAIL]
    logs, excess = np.log(tail / start), tail - start
    power = 1 / logs.mean()
    ratios = np.log(power / tail) - power * logs + np.log(excess.mean()) + excess / excess.mean()
    z = ratios.mean() / ratios.std() * np.sqrt(len(tail))
    return check(
        f"The {name} is scale-free",
        read_as(f"from degree {_TAIL}, a power law fits better than an exponential"),
        f"exponent {1 + power:.2f} ± {power / np.sqrt(len(tail)):.2f} (theory 3); Vuong's z "
        f"{z:.1f}; largest degree {tail.max():,}",
        z > 1.96,
        possible=z > -1.96,
    )


def _open_ranges(frame: pd.DataFrame) -> str:
    widths = np.array([frame[f"{name}_high"] - frame[f"{name}_low"] for name in _SHOWN])
    either = (frame["closure_low"] <= TOLERANCE) & (frame["closure_high"] >= -TOLERANCE)
    return (
        f"For {(widths > TOLERANCE).any(axis=0).sum()} of the {len(frame)} newborns a range of "
        f"values fits equally well, and for {either.sum()} a closure of 0 fits as well as any, "
        "so there the colour shows the paper's rule of the largest norm and no finding of the data."
    )


def _by_size(frame: pd.DataFrame) -> pd.DataFrame:
    means = frame.groupby("size").mean()
    return pd.DataFrame(
        {
            "Actors": means.index,
            "Mean reciprocity": means["reciprocity"],
            "Mean closure": means["closure"],
            "Mean lowest closure": means["closure_low"],
            "Mean highest closure": means["closure_high"],
            "In equilibrium, %": 100 * means["equilibrium"],
        }
    )
