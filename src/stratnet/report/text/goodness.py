"""What a goodness of fit shows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stratnet.core.prose import count, some
from stratnet.report.text.ranges import number

if TYPE_CHECKING:
    from stratnet.inference.population.goodness import Goodness

_MOST_NAMED = 2
_DIRECTIONS = {
    "out_spread": ("too even a spread of ties sent", "too wide a spread of ties sent"),
    "in_spread": ("too even a spread of ties received", "too wide a spread of ties received"),
    "in_largest": ("too few ties to the most named actor", "too many ties to the most named actor"),
    "degree_spread": ("too even a spread of degrees", "too wide a spread of degrees"),
    "degree_largest": ("too low a largest degree", "too high a largest degree"),
    "reach": (
        "too few actors within each other's reach",
        "too many actors within each other's reach",
    ),
    "distance": ("too short a mean distance", "too long a mean distance"),
}
"""How to say that the simulated networks have less or more of what is not a plain count."""


def findings(check: Goodness) -> list[str]:
    """Give the verdict with the worst misses, and then name the others."""
    if check.runaway:
        return [
            "The model does not hold this network in place, so its estimates describe single ties "
            f"and not how the whole formed: {check.strays} of {check.draws} networks simulated "
            "from it drifted to over twice or under half the ties."
        ]
    networks = f"{count(check.draws, 'network')} simulated from it"
    if check.fits:
        shapes = "triangles" if check.undirected else "mutual ties, triads"
        return [
            f"The model fits: {networks} are like the observed one in {shapes}, shared partners, "
            "degrees and distances."
        ]
    missed = check.table.loc[list(check.missed), ["observed", "simulated"]]
    worst_first = (missed.min(axis=1) / missed.max(axis=1)).sort_values(kind="stable").index
    parts = [_miss(check, name) for name in worst_first]
    rest = [check.statistics[name] for name in worst_first[_MOST_NAMED:]]
    return [
        f"The model does not fully fit, missing {len(parts)} of {len(check.table)} checks: "
        f"{networks} have {some(parts[:_MOST_NAMED])}.",
        f"They also miss the {some(rest, len(rest))}." if rest else "",
    ]


def _miss(check: Goodness, name: str) -> str:
    seen, drawn = check.table["observed"][name], check.table["simulated"][name]
    noun = check.statistics[name]
    less, more = _DIRECTIONS.get(name, (f"too few {noun}", f"too many {noun}"))
    return f"{less if drawn < seen else more} ({number(drawn)} against {number(seen)} observed)"
