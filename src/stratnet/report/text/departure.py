"""What a departure shows, in plain sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stratnet.core.prose import Caveat, percent, some
from stratnet.report.text.losses import plain_facts
from stratnet.report.text.names import actors, tie

if TYPE_CHECKING:
    import pandas as pd

    from stratnet.scenarios.departure import Departure


def findings(result: Departure) -> list[str]:
    """Return the losses, then the likeliest new ties and how far to trust them."""
    table = result.to_frame()
    facts = plain_facts(table, result.leavers, result.network.undirected)
    if (choosing := table.dropna(subset="choice_1")).empty:
        stuck = table["lost_out"].any()
        return [*facts, "None of them has anyone else to choose in these data." if stuck else ""]
    return [*facts, _likeliest(choosing), _how_sure(choosing), *_caveats(result)]


def details(result: Departure) -> list[str]:
    """Return the details of the fit, which the page describes too."""
    return result.population.details()


def flat(table: pd.DataFrame) -> pd.Series[bool]:
    """Mark those whose likeliest choice has less than about twice an even share."""
    return table["chance_1"] < 2 / (table["candidates"].astype(float) + 1)


def _likeliest(choosing: pd.DataFrame) -> str:
    clear = choosing[~flat(choosing)].nlargest(3, "chance_1")
    if clear.empty:
        return "The model cannot say to whom they would turn: no candidate stands out for anyone."
    ties = [
        f"{tie(actor, target)} ({percent(chance)} chance)"
        for actor, target, chance in clear[["choice_1", "chance_1"]].itertuples()
    ]
    return f"The likeliest {'new tie is' if len(ties) == 1 else 'new ties are'} {some(ties)}."


def _how_sure(choosing: pd.DataFrame) -> str:
    shown = choosing.filter(like="chance").shape[1]
    if (wide := choosing[choosing["candidates"] > shown]).empty:
        return ""
    held = wide.filter(like="chance").sum(axis=1).mean()
    blind = (shown / wide["candidates"]).mean()
    lead = (
        "The model narrows the choice"
        if held >= max(0.5, 1.5 * blind)
        else "The choice is wide open"
    )
    whose = "on average, a person's" if len(wide) > 1 else f"for {actors(wide.index)}, the"
    return (
        f"{lead}: {whose} three likeliest candidates together have a chance of {percent(held)}, "
        f"against {percent(blind)} for three picked at random."
    )


def _caveats(result: Departure) -> list[Caveat]:
    if result.population.verdict != "fitted":
        return [Caveat("Do not rely on these chances: the fit did not converge.")]
    check = result.population.goodness
    misfit = "The model does not fully fit this network, which adds to the doubt."
    timing = (
        "These chances are for a new tie made before anything else changes, so expect them to be "
        "too high for a later survey."
    )
    return [Caveat(timing), Caveat(misfit if check and not check.fits else "")]
