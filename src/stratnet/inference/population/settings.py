"""How a population is fitted."""

from dataclasses import dataclass

from stratnet.inference.pseudolikelihood.fitting import ERGM_TERMS
from stratnet.model.motives import paths_of
from stratnet.model.terms import MOTIVES


@dataclass(frozen=True, slots=True)
class PopulationSettings:
    """The arguments of :func:`stratnet.population`, with names in place of data."""

    same: tuple[str, ...]
    difference: tuple[str, ...]
    covariates: tuple[str, ...]
    receiver: tuple[str, ...]
    terms: tuple[str, ...] | None
    shared: bool
    waves: int
    log: bool
    undirected: bool
    """The kind of data. One network is one wave, and so is a log."""
    max_ties: int | str | None
    kinds: str | None
    level: float
    seed: int

    @property
    def previous(self) -> bool:
        """Whether the choices are the changes since an earlier wave."""
        return self.waves > 1

    @property
    def ergm(self) -> bool:
        """Whether the terms are ergm's, and the fit its pseudo-likelihood."""
        return any(term in ERGM_TERMS for term in self.terms or ())

    @property
    def motives(self) -> list[str]:
        """The motives that were asked for, among those that such ties can show."""
        shown = dict.fromkeys(MOTIVES[term] for term, _ in paths_of(self.undirected))
        return [name for name in shown if name in (self.terms or MOTIVES)]

    @property
    def covariate_terms(self) -> list[str]:
        """The names of the pair covariates' terms, in the order of their columns."""
        return [
            *(f"same_{name}" for name in self.same),
            *(f"difference_{name}" for name in self.difference),
            *self.covariates,
        ]
