"""What a phase diagram shows, in plain sentences."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING

from stratnet.core.prose import some

if TYPE_CHECKING:
    from stratnet.formation.phases import Phases


def findings(found: Phases) -> list[str]:
    """Say which motifs can be stable, and which of them together."""
    size, half = found.size, found.size // 2
    possible = list(dict.fromkeys(name for (name, _), region in found.regions.items() if region))
    which = f"the {some(possible)} networks are"
    which = f"{which} each" if len(possible) == 4 else f"only {which}"
    sentences = [
        f"With {size:,} actors and influence discounted by {found.delta:g} a step (delta), "
        f"{which} stable for some preferences.",
        _rivals(found, "nash", "Nash", possible),
        _rivals(found, "pairwise_nash", "pairwise-Nash", possible),
    ]
    if size == 3:
        sentences.append("With 3 actors, the bipartite network is the star.")
    elif size % 2:
        sides = f"{half:,} and {half + 1:,}"
        sentences.append(f"The size is odd, so the bipartite network has sides of {sides}.")
    return sentences


def _rivals(found: Phases, concept: str, name: str, possible: list[str]) -> str:
    pairs = combinations(possible, 2)
    if apart := [" with ".join(pair) for pair in pairs if not found.overlap(concept, *pair)]:
        return f"These pairs are never {name} stable under the same preferences: {some(apart, 6)}."
    many = "all" if found.overlap(concept, *possible) else "any two"
    many = "both" if len(possible) == 2 else many
    return f"Some preferences make {many} of them {name} stable at once."
