"""What the demo reports."""

from dataclasses import dataclass

from stratnet.core.results import Result
from stratnet.inference.individual.fit import Fit
from stratnet.inference.population.result import Population


@dataclass(frozen=True, slots=True, eq=False)
class Demo(Result):
    """Three analyses of Sampson's monastery."""

    topic = "demo"

    population: Population
    within_factions: Population
    """The same model, with a term for being in the same faction."""
    fit: Fit
    """The paper's estimates. Their chance tests are left out, as they are slow to compile."""
