"""Try to fool the population model with networks whose making is known."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from stratnet.core.seeds import generator
from stratnet.report.export import Drawing
from stratnet.report.pages.blocks import PAPER
from stratnet.report.study import Listing, Study
from stratnet.studies import recovery_figures as figures
from stratnet.studies.recovery_cases import (
    CASES,
    EQUAL,
    GAME,
    NO_CLOSURE,
    OTHER_NULLS,
    PRIOR,
    SHARED,
    SIZES,
    THROUGH_TIME,
    UNDIRECTED,
    Case,
)
from stratnet.studies.recovery_claims import BINS, binned_places, claims
from stratnet.studies.recovery_generators import MOTIVES
from stratnet.studies.recovery_scores import RANKERS, THINNED, scores
from stratnet.studies.study import Options

_METHOD = (
    "Networks with no closure have 40 to 80 actors and mean degrees of 3 to 8, and come from "
    "models of independent ties, independent dyads or given degrees. The plain test compares "
    "their transitive triads with the middle 90% of random networks of the same density. The "
    "model's own process has mean degree 6, log-normal popularity, and normal motives: "
    "reciprocity 2 (sd 0.7), cycles 0 (0.3) and closure 1 (0.7), or the means alone if shared. In "
    "the paper's game, 60 actors in groups of 20 revised their ties for 30 rounds with logit noise "
    "of 0.22, a cost of d + 0.015 d² for d ties, a bonus of 0.6 within the group, reciprocity "
    "uniform from 0.2 to 1, and closure normal with mean 0.05 and sd 0.12. For equal out-degrees "
    "the bonus was 0.9, and everyone chose until they had 6 ties. For calibration, networks of 15 "
    f"actors came from the model's priors, and each true mean was placed among {THINNED} thinned "
    "posterior draws. Every fit had the default settings, and was told any groups, cap or earlier "
    "wave. A ranking with all actors tied scores 0. The generators whose names mention waves, a "
    "log or undirected ties have 30 to 40 actors, and waves come in threes, but for the one called "
    "two waves. The actor-oriented process has density, reciprocity, in-degree popularity and "
    "out-degree activity, and six ministeps for each actor between waves. In the log with spells "
    "away, people are away half of the time, and then send and get a tenth as many messages."
)
_FALSE = {
    "false_mean": "Mean excludes 0",
    "false_actors": "Actors exclude 0",
    "differ": "Said to differ",
    "plain_test": "Plain test",
}
_COVERED = {f"covered_{name}": name.capitalize() for name in MOTIVES} | {"differ": "Said to differ"}
_RANKS = {f"rank_{name}": name.capitalize() for name in RANKERS}


def run(options: Options) -> Study:
    """Score the model on each generator, beside plain counts."""
    runs = pd.DataFrame(_trials(options))
    caption = "Findings in networks with no closure."
    false = _listing("false_closure", caption, runs, (*NO_CLOSURE, *OTHER_NULLS), _FALSE)
    caption = "The share of actors whose 90% interval holds their true motive."
    own = *SIZES, *THROUGH_TIME, UNDIRECTED
    covered = _listing("coverage", caption, runs, (*own, SHARED, PRIOR), _COVERED)
    caption = "Spearman's correlation with actors' true closure. At 1 the order is exactly right."
    ranks = _listing("ranking", caption, runs, (*own, GAME, EQUAL), _RANKS, "{:.2f}")
    alarms = "How often closure or brokerage is found where there is none. The aim is 10%."
    return Study(
        title="Recovering planted motives",
        source=f"The game is that of {PAPER} The experiment is not from that paper.",
        method=_METHOD,
        claims=claims(runs),
        remarks=[
            _convergence(runs),
            *options.caveat("one network from most generators, and none from the rest"),
        ],
        figures=[
            Drawing("false_closure", alarms, lambda: figures.false_closure(false.frame)),
            Drawing("ranking", caption, lambda: figures.ranking(ranks.frame)),
        ],
        tables=[false, covered, ranks, _calibration(runs), _networks(runs)],
    )


def _trials(options: Options) -> Iterator[dict[str, Any]]:
    """Yield each network's scores. Its stream of random numbers is its own."""
    jobs = [
        (stream, case, k)
        for stream, case in enumerate(CASES)
        for k in range(case.quick if options.quick else case.networks)
    ]
    for done, (stream, case, k) in enumerate(jobs, 1):
        rng = generator(options.seed, stream, k)
        yield {"case": case.name, "network": k + 1, **scores(case.plant(rng), rng)}
        if options.progress:
            options.progress("Fitting networks", done, len(jobs))


def _convergence(runs: pd.DataFrame) -> str:
    fitted, short = (runs["verdict"].eq(verdict).sum() for verdict in ("fitted", "unconverged"))
    return (
        f"Of {len(runs)} fits, {len(runs) - fitted - short} gave no estimate, and {short} did not "
        "converge but are scored like the others."
    )


def _listing(
    name: str,
    caption: str,
    runs: pd.DataFrame,
    cases: Sequence[Case],
    headings: dict[str, str],
    style: str = "{:.0%}",
) -> Listing:
    """Return the mean of some scores for each of some generators."""
    rows = runs[runs["case"].isin([case.name for case in cases])]
    groups = rows.assign(converged=rows["verdict"] == "fitted").groupby("case", sort=False)
    counts = groups["converged"].agg(networks="size", converged="sum")
    frame = counts.join(groups[list(headings)].mean()).reset_index()
    shown = {
        "Generator": frame["case"],
        "Converged": frame["converged"].astype(str) + " of " + frame["networks"].astype(str),
    }
    for column, heading in headings.items():
        shown[heading] = frame[column].map(style.format).where(frame[column].notna(), "")
    return Listing(name, caption, frame, pd.DataFrame(shown))


def _calibration(runs: pd.DataFrame) -> Listing:
    rows = runs[runs["case"] == PRIOR.name]
    frame = pd.DataFrame(
        {"fifth": range(1, BINS + 1), **{name: binned_places(rows, name) for name in MOTIVES}}
    )
    caption = "Networks by the fifth of the posterior that held the true mean. Even is right."
    return Listing("calibration", caption, frame, frame.rename(columns=str.capitalize))


def _networks(runs: pd.DataFrame) -> Listing:
    sizes = runs.groupby("case", sort=False)[["actors", "degree"]].mean().round(1).reset_index()
    shown = sizes.set_axis(["Generator", "Mean actors", "Mean degree"], axis=1)
    return Listing("networks", "The networks. The file has each one's scores.", runs, shown)
