"""The demo's finding, and how much of it remains once the factions are allowed for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stratnet.report.text.population import level, personal_motives, side, times

if TYPE_CHECKING:
    from stratnet.inference.population.result import Population
    from stratnet.report.demo import Demo


def findings(demo: Demo) -> list[str]:
    """Return the two motives, who differs, and the check on both."""
    population = demo.population
    return [
        f"Among {len(demo.fit.network)} novices in a monastery, a novice is "
        f"{_ratio(population, 'reciprocity')} times as likely to name someone who likes him back "
        f"({level(population)} {_ends(population, 'reciprocity')}).",
        f"He is {_ratio(population, 'closure')} times as likely to name a friend of a friend "
        f"({_ends(population, 'closure')}), a taste called closure.",
        _who_differs(population),
        _check(demo.within_factions),
    ]


def _ratio(population: Population, term: str) -> str:
    return times(population.terms["coefficient"][term])


def _ends(population: Population, term: str) -> str:
    return " to ".join(times(population.terms[end][term]) for end in ("low", "high"))


def _who_differs(population: Population) -> str:
    if "closure" not in personal_motives(population):
        return "There is no clear evidence that the novices differ in closure."
    clear = population.to_frame()["closure_differs"].isin(["above", "below"]).sum()
    return f"The novices differ in that taste, though the ties single out only {clear} of them."


def _check(within: Population) -> str:
    def clear(term: str) -> bool:
        return side(within, within.terms["low"][term], within.terms["high"][term]) > 0

    returned = "still counts" if clear("reciprocity") else "is no longer clear"
    closure = "closure still counts" if clear("closure") else "closure is no longer clear"
    if not clear("closure") and "closure" not in personal_motives(within):
        closure = "neither closure nor the differences in it stay clear"
    return (
        f"Once their three factions are allowed for, being liked back {returned} "
        f"({_ratio(within, 'reciprocity')} times), but {closure}."
    )
