"""Which of the four motifs are stable under which preferences."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product

import pandas as pd

from stratnet.core.checks import amount, whole
from stratnet.core.errors import InputError, LimitError
from stratnet.core.results import Result
from stratnet.formation.motifs import NAMES, Bound, bounds
from stratnet.formation.regions import Region

CONCEPTS = {"nash": "Nash", "pairwise_nash": "Pairwise-Nash"}
ALPHA = "\N{GREEK SMALL LETTER ALPHA}/\N{GREEK SMALL LETTER GAMMA}"
BETA = "\N{GREEK SMALL LETTER BETA}/\N{GREEK SMALL LETTER GAMMA}"

_MOST_ACTORS, _LEAST_DELTA = 10**10, 1e-10


@dataclass(frozen=True, eq=False, repr=False)
class Phases(Result):
    """The regions of (alpha / gamma, beta / gamma) in which each motif is stable."""

    topic = "phases"

    size: int
    delta: float
    regions: Mapping[tuple[str, str], Region]
    """By motif, and ``nash`` or ``pairwise_nash``."""

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each inequality ``a * alpha + b * beta <= c * gamma`` of a region."""
        rows = [
            (*key, float(bound.a), bound.b, bound.c, condition(bound), bound.prevents)
            for key, region in self.regions.items()
            for bound in region.bounds
        ]
        columns = ["motif", "stability", "a", "b", "c", "condition", "prevents"]
        return pd.DataFrame(rows, columns=columns)

    def overlap(self, stability: str, *motifs: str) -> Region:
        """Return the region in which all these motifs are stable.

        Parameters
        ----------
        stability : {"nash", "pairwise_nash"}
            The kind of stability.
        *motifs : str
            Any of ``empty``, ``complete``, ``bipartite`` and ``star``.

        Returns
        -------
        Region
            A convex region, which is false if it is empty.

        Raises
        ------
        InputError
            If a name is unknown.

        Examples
        --------
        >>> bool(sn.phases().overlap("pairwise_nash", "complete", "bipartite"))
        False
        """
        if stability not in CONCEPTS or not set(motifs) <= set(NAMES):
            raise InputError(f"Give nash or pairwise_nash, then any of: {', '.join(NAMES)}.")
        return Region(tuple(b for name in motifs for b in self.regions[name, stability].bounds))

    def overlaps(self) -> pd.DataFrame:
        """Return, for every set of motifs, whether and within what limits all are stable."""
        sets = [names for many, _ in enumerate(NAMES, 1) for names in combinations(NAMES, many)]
        rows = []
        for concept, names in product(CONCEPTS, sets):
            shared = self.overlap(concept, *names)
            rows.append((" + ".join(names), concept, bool(shared), *shared.extent()))
        limits = ["alpha_low", "alpha_high", "beta_low", "beta_high"]
        return pd.DataFrame(rows, columns=["motifs", "stability", "possible", *limits])

    def __repr__(self) -> str:
        return f"<Phases of {self.size:,} actors, delta {self.delta:g}>"

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False)


def phases(size: int = 50, delta: float = 0.5) -> Phases:
    r"""Find where each motif is stable among actors who share their preferences.

    Each region is a convex polygon in the plane of :math:`\alpha / \gamma` and
    :math:`\beta / \gamma`, found in exact fractions.

    Parameters
    ----------
    size : int
        The number of actors, 3 or more.
    delta : float
        The decay of influence with each step, from 0 to 1.

    Returns
    -------
    Phases
        ``to_frame()`` lists the inequalities, and ``overlaps()`` what can be stable together.

    Raises
    ------
    InputError
        If ``size`` or ``delta`` is out of range.
    LimitError
        If ``size`` is above 1e10, or ``delta`` lies between 0 and 1e-10.

    References
    ----------
    Pagan, N. and Dörfler, F. (2019). Game theoretical inference of human behavior in social
    networks. *Nature Communications* 10, 5507.

    Examples
    --------
    >>> print(sn.phases(size=50, delta=0.5).findings()[1])
    Some preferences make all of them Nash stable at once.
    """
    size = whole("size", size, 3)
    delta = amount("delta", delta, 0, 1)
    if size > _MOST_ACTORS or 0 < delta < _LEAST_DELTA:
        raise LimitError(
            f"A phase diagram takes a size of at most {_MOST_ACTORS:,}, and a delta of 0 or at "
            f"least {_LEAST_DELTA:g}. Choose values within those limits."
        )
    exact = Fraction(str(float(delta)))
    regions = {
        (name, concept): Region(tuple(limits))
        for name in NAMES
        for concept, limits in bounds(name, size, exact).items()
    }
    return Phases(size, float(delta), regions)


def condition(bound: Bound, alpha: str = "alpha/gamma", beta: str = "beta/gamma") -> str:
    """Write a bound as a limit on one of the two ratios."""
    a, b, c, _ = bound
    if b:
        slope = f" - {float(a / b):.4g} {alpha}" if a else ""
        return f"{beta} {'<=' if b > 0 else '>='} {c / b:.4g}{slope}"
    if a * c > 0:
        return f"{alpha} {'<=' if a > 0 else '>='} {float(c / a):.4g}"
    return "always" if c > 0 else "never"
