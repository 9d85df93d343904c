"""What a fit to waves or a log adds: what was followed, how well it predicts, and what is next."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import pandas as pd

from stratnet.core.prose import count, percent, some
from stratnet.network.waves import without_absent
from stratnet.report.text.names import actor, tie
from stratnet.report.text.ranges import number

if TYPE_CHECKING:
    from stratnet.inference.population.backtest import Backtest
    from stratnet.inference.population.result import Population

BASELINES = {
    "unchanged_rates": "past rates of gaining and losing ties",
    "density": "density alone",
    "popularity": "popularity alone",
    "common_neighbours": "common neighbours alone",
    "uniform": "a blind guess",
}


def ties(population: Population) -> int:
    """Return the number of ties at the end, with an undirected one counted once."""
    return int(population.network.ties.nnz // (2 if population.settings.undirected else 1))


def followed(population: Population) -> str:
    """Return ``3 waves of 40 actors, of whom 1 joined and 2 left``."""
    rosters = [set(without_absent(wave).labels) for wave in population.waves]
    moved = {
        "joined": set().union(*(later - earlier for earlier, later in pairwise(rosters))),
        "left": set().union(*(earlier - later for earlier, later in pairwise(rosters))),
    }
    whole = f"{len(rosters)} waves of {count(len(set().union(*rosters)), 'actor')}"
    moves = [f"{len(actors):,} {way}" for way, actors in moved.items() if actors]
    return f"{whole}, of whom {some(moves)}" if moves else whole


def what_was_fitted(population: Population) -> str:
    """Say which choices the numbers describe, unless they are those of a single network."""
    if population.settings.log:
        return (
            f"The fit follows {count(ties(population), 'tie')} among "
            f"{count(len(population.network), 'actor')}, in the order of their first contacts."
        )
    if population.settings.previous:
        return f"The fit follows the changes over {followed(population)}."
    return ""


def leads(backtest: Backtest) -> pd.Series[int]:
    """Return 1 for each row that the first clearly beats, -1 for one that beats it, or else 0."""
    table = backtest.table
    return (table["gap_low"] > 0).astype(int) - (table["gap_high"] < 0).astype(int)


def against_baselines(backtest: Backtest, *, scores: bool = True) -> str:
    """Say how the model's forecast fared against simple ones, any defeat first."""
    losses, lead = backtest.table["log_loss"], leads(backtest)
    ways = {-1: "worse than {}", 1: "better than {}", 0: "not clearly better or worse than {}"}
    rivals = {
        way: [
            f"{words} ({number(losses[name])})" if scores else words
            for name, words in BASELINES.items()
            if lead.get(name) == way
        ]
        for way in ways
    }
    verdicts = [ways[way].format(some(names)) for way, names in rivals.items() if names]
    test = {
        "pair": "Fitted without the last wave, the model predicts it",
        "choice": "Fitted to the first 70% of ties, the model predicts the rest",
    }
    score = f" with a log loss of {number(losses.iloc[0])}:" if scores else ""
    doubt = "" if scores or backtest.converged else " (that fit did not converge)"
    return f"{test[backtest.unit]}{score} {', and '.join(verdicts)}{doubt}."


def personal_against_shared(backtest: Backtest) -> str:
    """Say whether personal motives predict better than shared ones, if both were fitted."""
    if not backtest.converged:
        return "The chains of that test did not converge, so its scores are provisional."
    if "personal" not in backtest.table.index:
        return ""
    if not (lead := leads(backtest)["shared"]):
        return "Personal motives do not predict clearly better or worse than shared ones."
    better, worse = ("personal", "shared")[::lead]
    gap = number(abs(backtest.table["gap"]["shared"]))
    return f"{better.capitalize()} motives predict better than {worse} ones, by {gap} in log loss."


def likeliest(population: Population) -> dict[str, pd.DataFrame]:
    """Return the forecast's ties that may ``form`` and ``end``, by the ``chance`` of that."""
    forecast = population.forecast()
    new, old = forecast[~forecast["present"]], forecast[forecast["present"]]
    tables = {"form": new.assign(chance=new["probability"])}
    if not population.settings.log:
        ending = old.assign(chance=1 - old["probability"]).query("chance > 0")
        tables["end"] = ending.sort_values("chance", ascending=False, kind="stable")
    return tables


def what_is_next(population: Population) -> str:
    """Name the tie that is likeliest to form, and the one likeliest to end."""
    pair = _between if population.settings.undirected else tie
    parts = [
        f"to {way} is {pair(source, target)} ({percent(chance)} chance)"
        for way, table in likeliest(population).items()
        for source, target, chance in table[["source", "target", "chance"]].to_numpy()[:1]
    ]
    if not parts:
        return "No single tie is likely to change next."
    named = f"the likeliest tie {', and the likeliest '.join(parts)}"
    if population.settings.log:
        return f"As the log goes on, {named}, though a log's highest chances tend to be too high."
    return f"By the next wave, {named}."


def _between(one: object, other: object) -> str:
    return f"between {actor(one)} and {actor(other)}"


def predictions(population: Population) -> tuple[str, str]:
    """Return the test of the forecast, and the forecast."""
    if not population.forecasts:
        return "", ""
    test = population.backtest()
    return (
        against_baselines(test, scores=False) if test else untested(population),
        what_is_next(population) if population.verdict == "fitted" else "",
    )


def untested(population: Population) -> str:
    """Say why a forecast has no backtest."""
    if population.settings.waves == 2:
        return "The model's forecast is untested, since that takes three waves."
    return "The forecast is untested, since the data hold too few choices to split."
