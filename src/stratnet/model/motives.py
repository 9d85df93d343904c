"""The terms of the payoff, each declared once. ``terms`` holds their change statistics.

They stand apart so that the command can list its options without loading Numba.
"""

from math import inf
from typing import NamedTuple


class Term(NamedTuple):
    """A term of the payoff, whose weight is one of an actor's motives."""

    name: str
    least: float
    """The lowest weight allowed."""
    phrase: str
    paths: tuple[str, ...]
    """The paths from an actor to a target that the population model counts, of one or two steps.
    ``>`` follows a tie and ``<`` goes against one."""
    mean_prior: float = 2.0
    spread_prior: float = 1.0
    """The standard deviations of that model's priors, in log-odds."""


TERMS = (
    Term("reciprocity", 0, "the gain if named back", ("<",), mean_prior=3.0),
    Term("cycles", 0, "the gain from each path back", ("<<",), spread_prior=0.5),
    Term("closure", -inf, "the gain from a closed triad", (">>", "><")),
)


def paths_of(undirected: bool) -> list[tuple[int, str]]:
    """Return each path with its term's place. Undirected ties count common neighbours, once."""
    every = [(place, path) for place, term in enumerate(TERMS) for path in term.paths]
    return [(place, path) for place, path in every if path == ">>" or not undirected]
