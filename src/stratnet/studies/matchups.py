"""Yelibi's experiment on learning in multi-strategy games, under both readings of its model."""

from pathlib import Path
from typing import Any

import pandas as pd

import stratnet as sn
from stratnet.report.study import Listing, Study
from stratnet.studies.matchups_agents import agent_measures
from stratnet.studies.matchups_claims import RULES, judge
from stratnet.studies.matchups_figures import BALANCES, Key, Repeated, drawings
from stratnet.studies.study import Options

PRESETS = ("default", "printed")
_LEVELS = [0.0, 0.25, 0.5, 0.75, 1.0]
GRID: dict[str, list[Any]] = {
    "balance": _LEVELS,
    "peer_weight": [*_LEVELS, "uniform"],
    "rule": ["boltzmann", "greedy"],
}
_TRIALS, _REPEATED = 10, 3
_QUICK_TRIALS, _QUICK_SIZE = 2, {"agents": 100, "rounds": 30}
_SHOWN = ["top_share", "diversity", "two_modes", "ndcg", "ndcg_chance", "skill_correlation"]
_SOURCE = "Yelibi, Understanding How Agents Learn in Multi-Strategy Games, sections 3.3 to 5."
_METHOD = (
    "The post's design was run under each preset: default follows its prose and printed its "
    "formulas. A claim that names no common peer weight is judged on the runs with mixed peer "
    "weights, as in the post's scatter plots. Both choice rules are pooled. Low peer weights are 0 "
    "and 0.25, and high ones 0.75 and 1. Each claim is read as a range for a mean over runs, or "
    "for a difference of two. It holds if the 95% interval lies inside that range, does not hold "
    "if it lies outside, and is otherwise not determined. Intervals are Student's, Welch's for a "
    "difference, and Clopper and Pearson's for a share of runs; they are not corrected for the "
    f"number of claims. Claims about groups of agents rest on the first {_REPEATED} trials of each "
    "rule. The ranges are our readings of the post's words."
)


def run(options: Options) -> Study:
    """Sweep the design under both presets, repeat a few runs for their agents, and judge."""
    sweeps = {preset: _sweep(preset, options) for preset in PRESETS}
    runs = _stacked({preset: result.to_frame() for preset, result in sweeps.items()})
    means = _stacked({preset: result.means for preset, result in sweeps.items()})
    mixed = runs[(runs["peer_weight"] == "uniform") & runs["balance"].isin(BALANCES)]
    measures = {}
    repeated: dict[Key, Repeated] = {}
    chosen = mixed[mixed["trial"] <= _REPEATED]
    for index, row in chosen.iterrows():
        settings = {name: row[name] for name in [*GRID, "seed"]}
        again = sn.simulate(**sweeps[row["preset"]].spec.fixed, **settings)
        measures[index] = agent_measures(again)
        _, agents = repeated.setdefault((row["preset"], row["balance"]), (again, []))
        agents.append(again.to_frame())
        if options.progress:
            options.progress("Repeated runs", len(measures), len(chosen))
    runs = runs.join(pd.DataFrame.from_dict(measures, orient="index"))
    claims = [judge(rule, runs, preset) for rule in RULES for preset in PRESETS]
    remarks = [
        "Similarity trust, the default, links neighbours in performance and gives nearly everyone "
        "six peers, so it largely settles the claims about the trust graph by construction.",
        *(
            f"Under the {preset} preset with mixed peer weights, agents' rankings score an NDCG of "
            f"{own['ndcg'].mean():.2f} and a random ranking {own['ndcg_chance'].mean():.2f}."
            for preset, own in mixed.groupby("preset")
        ),
        *options.caveat("100 agents, 30 rounds, 3 balances and 2 trials"),
    ]
    overview = mixed.groupby(["preset", "balance"], as_index=False)[_SHOWN].mean()
    by_point = means.loc[means["balance"].isin(BALANCES), ["preset", *GRID, *_SHOWN]]
    of_runs = "Means with mixed peer weights. runs.csv has every run."
    of_means = "Means at three balances. means.csv has every grid point and metric."
    tables = [Listing("runs", of_runs, runs, overview), Listing("means", of_means, means, by_point)]
    figures = drawings(sweeps, repeated)
    title = "Learning in multi-strategy games"
    return Study(title, _SOURCE, _METHOD, claims, remarks, figures, tables, presets=PRESETS)


def _sweep(preset: str, options: Options) -> sn.Sweep:
    spec = {
        "model": "metagame",
        "trials": _QUICK_TRIALS if options.quick else _TRIALS,
        "seed": options.seed,
        "fixed": {"preset": preset, **(_QUICK_SIZE if options.quick else {})},
        "grid": GRID | {"balance": list(BALANCES)} if options.quick else GRID,
    }

    def progress(stage: str, done: int, total: int) -> None:
        if options.progress:
            options.progress(f"{stage} under the {preset} preset", done, total)

    kept = None if options.quick else options.folder
    out = None if kept is None else Path(kept, f"{preset}-seed-{options.seed}")
    workers = 1 if options.quick else None
    result = sn.sweep(spec, out, workers=workers, overwrite=options.overwrite, progress=progress)
    if result.failed:
        raise sn.StratnetError(f"No claim is judged on a part of the design. {result.summary()}")
    return result


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["preset"]).reset_index("preset").reset_index(drop=True)
