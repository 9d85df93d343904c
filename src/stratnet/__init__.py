"""Strategic behaviour in social networks.

The public names load on first use, so that ``import stratnet`` and ``stratnet --help`` are quick.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from stratnet.core.errors import InputError as InputError
    from stratnet.core.errors import LimitError as LimitError
    from stratnet.core.errors import StratnetError as StratnetError
    from stratnet.formation import generators as generators
    from stratnet.formation import motifs as motifs
    from stratnet.formation.dynamics import Formation as Formation
    from stratnet.formation.dynamics import form as form
    from stratnet.formation.payoff import payoff as payoff
    from stratnet.formation.phases import Phases as Phases
    from stratnet.formation.phases import phases as phases
    from stratnet.formation.preferences import Preferences as Preferences
    from stratnet.formation.preferences_file import read_preferences as read_preferences
    from stratnet.formation.stability import best_response as best_response
    from stratnet.formation.stability import stability as stability
    from stratnet.formation.verdict import Stability as Stability
    from stratnet.inference.estimate import infer as infer
    from stratnet.inference.fit import Fit as Fit
    from stratnet.inference.fit import SolutionSet as SolutionSet
    from stratnet.inference.population.goodness import Goodness as Goodness
    from stratnet.inference.population.goodness import goodness_of_fit as goodness_of_fit
    from stratnet.inference.population.model import population as population
    from stratnet.inference.population.result import Population as Population
    from stratnet.metagame.loop import simulate as simulate
    from stratnet.metagame.real.reading import read_matchups as read_matchups
    from stratnet.metagame.real.result import Matchups as Matchups
    from stratnet.metagame.simulation import Simulation as Simulation
    from stratnet.network import datasets as datasets
    from stratnet.network.description import Description as Description
    from stratnet.network.description import describe as describe
    from stratnet.network.network import Network as Network
    from stratnet.network.readers import read as read
    from stratnet.network.writers import write as write
    from stratnet.report import plot as plot
    from stratnet.report.pages import write_report as write_report
    from stratnet.scenarios.result import WhatIf as WhatIf
    from stratnet.scenarios.what_if import what_if as what_if
    from stratnet.sweep.patch import Patch as Patch
    from stratnet.sweep.patch import patch as patch
    from stratnet.sweep.result import Sweep as Sweep
    from stratnet.sweep.runner import sweep as sweep
    from stratnet.tmfg.graph import FilteredGraph as FilteredGraph
    from stratnet.tmfg.graph import tmfg as tmfg
    from stratnet.tmfg.graph import tmfg_graph as tmfg_graph

_MODULES = {
    "generators": "formation.generators",
    "motifs": "formation.motifs",
    "datasets": "network.datasets",
    "plot": "report.plot",
}
_NAMES = {
    "core.errors": "InputError LimitError StratnetError",
    "formation.dynamics": "Formation form",
    "formation.payoff": "payoff",
    "formation.phases": "Phases phases",
    "formation.preferences": "Preferences",
    "formation.preferences_file": "read_preferences",
    "formation.stability": "best_response stability",
    "formation.verdict": "Stability",
    "inference.estimate": "infer",
    "inference.fit": "Fit SolutionSet",
    "inference.population.goodness": "Goodness goodness_of_fit",
    "inference.population.model": "population",
    "inference.population.result": "Population",
    "metagame.loop": "simulate",
    "metagame.real.reading": "read_matchups",
    "metagame.real.result": "Matchups",
    "metagame.simulation": "Simulation",
    "network.description": "Description describe",
    "network.network": "Network",
    "network.readers": "read",
    "network.writers": "write",
    "report.pages": "write_report",
    "scenarios.result": "WhatIf",
    "scenarios.what_if": "what_if",
    "sweep.patch": "Patch patch",
    "sweep.result": "Sweep",
    "sweep.runner": "sweep",
    "tmfg.graph": "FilteredGraph tmfg tmfg_graph",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = [*_HOMES, *_MODULES]


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        """Keep the import of a subpackage, such as ``tmfg``, from hiding the function so named."""
        if not (name in _HOMES and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"stratnet.{_MODULES[name]}")
    if name in _HOMES:
        return getattr(import_module(f"stratnet.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'stratnet' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
