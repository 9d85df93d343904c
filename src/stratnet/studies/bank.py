"""Confiding in an Australian bank's branch: Figures 7 and 8 of Pagan and Dörfler (2019)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

import stratnet as sn
from stratnet.report.export import Drawing
from stratnet.report.study import Claim, Listing, Study
from stratnet.studies import motives
from stratnet.studies.motives import HIGH, LOW, NEGATIVE, POSITIVE
from stratnet.studies.study import Options, check, read_as

_RANKS = ("Branch-Manager", "Deputy-Manager", "Service-Adviser", "Teller")
_MANAGERS = _RANKS[:2]
_TELLERS = tuple(f"Teller-{k}" for k in range(1, 7))
_RECIPROCATORS = (*_MANAGERS, "Service-Adviser-2", "Service-Adviser-3", "Teller-3", "Teller-4")
_STARS = ("Branch-Manager", "Service-Adviser-1", "Service-Adviser-2")
_CLAIMS = (
    ("leans to brokerage", _MANAGERS, "closure", NEGATIVE),
    ("leans to closure", _TELLERS, "closure", POSITIVE),
    ("values reciprocity highly", _RECIPROCATORS, "reciprocity", HIGH),
)


def run(options: Options) -> Study:
    """Estimate the motives of all 11 employees from whom they would confide in."""
    network = sn.datasets.bank("confiding", data=options.data)
    fit = motives.estimate(network, options.seed)
    frame = fit.to_frame()
    claims = [
        motives.claim_about(f"{actor} {text}", fit, actor, motive, region)
        for text, actors, motive, region in _CLAIMS
        for actor in actors
    ]
    table = Listing(
        "actors",
        "Each employee's motives as ranges of equally good values, then the paper's corrected "
        "estimates over their 95% intervals. At a loss of 0 there is nothing to correct.",
        frame.reset_index(),
        motives.estimates(fit),
    )
    claims += [_few_cycles(frame), *_hierarchy(network, frame["in_ties"])]
    return motives.study("Confiding in an Australian bank", claims, _figures(fit), table, network)


def _figures(fit: sn.Fit) -> list[Drawing]:
    ties = (
        "After the paper's Figure 7: who would confide in whom. Only a leaning beyond chance has "
        "a strong colour."
    )
    plane = (
        "After the paper's Figure 8, which has one point for each actor. Here a line spans the "
        "values that fit equally well, an arrow means that they go on without limit, and in the "
        "shaded band the ties say nothing about reciprocity."
    )
    return [
        Drawing("figure7", ties, lambda: sn.plot.network(fit)),
        Drawing("figure8", plane, lambda: sn.plot.preferences(fit)),
    ]


def _few_cycles(frame: pd.DataFrame) -> Claim:
    tally = Counter(map(LOW.judge, frame["cycles_low"], frame["cycles_high"]))
    low, high, unknown = tally["holds"], tally["does not hold"], tally["not determined"]
    return check(
        "The employees have little taste for cycles",
        f"cycles {LOW.words} for everyone",
        f"low for {low}, high for {high}, not determined for {unknown}",
        low == len(frame),
        possible=not high,
    )


def _hierarchy(network: sn.Network, received: pd.Series[int]) -> Iterator[Claim]:
    """Check what the paper says of the ties themselves."""
    rank = np.array([_RANKS.index(label.rstrip("-0123456789")) for label in network.labels])
    means = received.groupby(rank).mean()
    ties = network.ties.tocoo()
    steps = np.abs(rank[ties.row] - rank[ties.col])
    stars = received.loc[list(_STARS)]
    yield check(
        "Higher ranks receive more ties",
        read_as("every rank above the tellers receives more than they do"),
        ", ".join(f"{name} {mean:.1f}" for name, mean in zip(_RANKS, means, strict=True)),
        (means.iloc[:-1] > means.iloc[-1]).all(),
    )
    yield check(
        "The Branch Manager and Service Advisers 1 and 2 are the centres of stars",
        read_as("each receives more ties than the average"),
        f"receive {', '.join(f'{n:.0f}' for n in stars)}; the average is {received.mean():.1f}",
        (stars > received.mean()).all(),
    )
    yield check(
        "Ties mostly reach no further than the next rank",
        read_as("more than half do"),
        f"{(steps <= 1).sum()} of {len(steps)} ties do",
        (steps <= 1).mean() > 0.5,
    )
    yield check(
        "Ties between different ranks are not common",
        read_as("fewer than half"),
        f"{(steps > 0).sum()} of {len(steps)} ties join different ranks",
        (steps > 0).mean() < 0.5,
    )
