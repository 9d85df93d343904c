"""The sections that waves or a log add to a population's page."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from stratnet.core.prose import count, percent
from stratnet.network.waves import changes, wave_names
from stratnet.report.pages.blocks import Block, Cell, Table, Text, what_was_read
from stratnet.report.text import population_time as text
from stratnet.report.text.population import level
from stratnet.report.text.ranges import number, range_text

if TYPE_CHECKING:
    from stratnet.inference.population.result import Population

_MOST_TIES = 10
_MODELS = {
    "personal": Cell("Personal motives", note="each actor has motives of their own"),
    "shared": Cell("Shared motives", note="everyone has the same motives"),
    "unchanged_rates": Cell(
        "Unchanged rates", note="ties are kept and gained at the earlier rates"
    ),
    "density": Cell("Density alone", note="every pair has the same chance"),
    "popularity": Cell("Popularity alone", note="those who were chosen more are chosen more"),
    "common_neighbours": Cell(
        "Common neighbours alone", note="shared contacts make a choice likelier"
    ),
    "uniform": Cell("A blind guess", note="every candidate has the same chance"),
}
_TESTS = {
    "pair": "The model was fitted again without the last wave, and gave a chance of a tie to "
    "each of its {}.",
    "choice": "The model was fitted again to the first 70% of ties, and gave a chance to the "
    "target of each of the next {}, knowing the sender and the network at that moment.",
}


def backtest(population: Population) -> list[Block]:
    """Set the score of a forecast of the last part of the data beside its baselines."""
    if not population.forecasts or (test := population.backtest()) is None:
        return []
    first, *rivals = test.table.index
    verdicts = {
        1: Cell("better than this", tone="holds"),
        -1: Cell("worse than this", tone="fails"),
        0: Cell("no clear difference", tone="none"),
    }
    gaps = test.table.loc[rivals, ["gap", "gap_low", "gap_high"]].to_numpy()
    columns = {
        "Forecast": [_MODELS[name] for name in test.table.index],
        "Log loss": test.table["log_loss"],
        "Gap": [None, *(Cell(number(x), (x,), range_text(a, b), "number") for x, a, b in gaps)],
        f"{_MODELS[first].text} do": [None, *text.leads(test)[rivals].map(verdicts)],
    }
    key = (
        f"{_TESTS[test.unit].format(count(test.held_out, test.unit))} Log loss is the mean "
        "surprise at what happened, so lower is better. The gap is a row's log loss minus the "
        f"first row's. It is clear only if its {level(population)} excludes 0."
    )
    lead = f"{text.against_baselines(test)} {text.personal_against_shared(test)}".strip()
    return [lead, Table("backtest", columns), Text(key, "aside")]


def forecast(population: Population) -> list[Block]:
    """List the ties that are likeliest to form and to end."""
    if not population.forecasts:
        return []
    lead = (
        "These chances look ahead by as many new ties as the last 30% of the log holds. The "
        "highest tend to be too high, since an old unreturned tie counts like a fresh one."
        if population.settings.log
        else "These chances are for one more wave among the same people, after a period as long "
        "as the last."
    )
    if population.verdict != "fitted":
        lead += " The fit did not converge, so they are provisional."
    if population.backtest() is None:
        lead += f" {text.untested(population)}"
    blocks: list[Block] = [f"{lead} forecast.csv has every pair with a chance of 0.1% or more."]
    for way, table in text.likeliest(population).items():
        if len(table):
            blocks += [f"The ties likeliest to {way}:", _ties(population, table, way)]
    return blocks


def _ties(population: Population, table: pd.DataFrame, way: str) -> Table:
    shown = table.head(_MOST_TIES)
    first, second = ("Between", "And") if population.settings.undirected else ("From", "To")
    chances = [Cell(percent(x), (x,), tone="number") for x in shown["chance"]]
    columns = {first: shown["source"], second: shown["target"], f"Chance to {way}": chances}
    return Table(f"ties likeliest to {way}", columns)


def waves(population: Population) -> list[Block]:
    """Show what changed from each wave to the next."""
    if not population.settings.previous:
        return []
    table = changes(population.waves).reset_index().rename(columns=str.capitalize)
    key = (
        "Actors are those in both waves of a period. Kept, gained and lost count their ties, "
        "without the pairs that are unknown in either wave. The Jaccard index is the share of "
        "those ties that was kept."
    )
    if population.settings.undirected:
        key += " Here an undirected tie counts once."
    columns = {str(name): values for name, values in table.items()}
    return [f"There are {text.followed(population)}.", Table("waves", columns), Text(key, "aside")]


def read(population: Population) -> list[Block]:
    """Say what was read: of several waves, the last in full and what differed in the others."""
    *earlier, last = population.waves
    if not earlier:
        return what_was_read(last)
    notes = [
        f"In wave {name}: {' '.join(own)}"
        for name, wave in zip(wave_names(population.waves), earlier, strict=False)
        if (own := [note for note in wave.origin.notes if note not in last.origin.notes])
    ]
    return ["The last wave:", *what_was_read(last), *notes]
