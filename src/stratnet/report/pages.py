"""Write a result as one HTML file that needs nothing else."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from os import PathLike
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from stratnet import __version__
from stratnet.core.errors import InputError
from stratnet.core.output import write_text
from stratnet.report.blocks import Page

_PAGES = {
    "stratnet.formation.dynamics.Formation": "formation_page",
    "stratnet.formation.verdict.Stability": "stability_page",
    "stratnet.scenarios.result.WhatIf": "what_if_page",
    "stratnet.formation.phases.Phases": "phases_page",
    "stratnet.inference.fit.Fit": "fit_page",
    "stratnet.inference.population.result.Population": "population_page",
    "stratnet.metagame.real.result.Matchups": "matchups_page",
    "stratnet.metagame.simulation.Simulation": "simulation_page",
    "stratnet.studies.study.Study": "study_page",
    "stratnet.sweep.patch.Patch": "patch_page",
    "stratnet.sweep.result.Sweep": "sweep_page",
}
"""The module whose ``page(result)`` lays out each type. By name, so that only that one loads."""


def write_report(result: object, path: str | PathLike[str]) -> Path:
    """Write a result's report to ``path``, and return the path.

    The file works offline, and the same result gives the same bytes.
    """
    return write_text(path, render(_page_for(result)))


def render(page: Page) -> str:
    """Return a page as HTML. All its text is escaped."""
    return _template().render(page=page, version=__version__)


def _page_for(result: object) -> Page:
    for kind in type(result).__mro__:
        if module := _PAGES.get(f"{kind.__module__}.{kind.__qualname__}"):
            page: Page = import_module(f"stratnet.report.{module}").page(result)
            return page
    raise InputError(
        f"There is no report for a {type(result).__name__}. "
        "Pass the result of an analysis, such as stratnet.infer(network)."
    )


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("stratnet.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template("page.html")
