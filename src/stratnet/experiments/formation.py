"""The formation model, as a sweep runs it."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field, create_model

from stratnet.core.checks import LARGEST, MOST, span
from stratnet.core.errors import InputError
from stratnet.core.settings import Checked
from stratnet.experiments.functions import Measures
from stratnet.formation.starts import MOST_ACTORS
from stratnet.model.preferences import LEAST, WEIGHTS, Preferences
from stratnet.model.terms import MOTIVES

RULES = 1
"""Raise this whenever the same settings and seed come to give other results."""
DATA = ("network",)


def _number(
    default: Any = None, kind: Any = float | None, ge: float = -LARGEST, le: float = LARGEST
) -> tuple[Any, Any]:
    return kind, Field(default, description=f"It must be a number {span(ge, le)}.", ge=ge, le=le)


def _choice(*names: str, advice: str = "") -> tuple[Any, Any]:
    """Return a setting that takes one of these names, by default the first."""
    text = f"Use {', '.join(names[:-1])} or {names[-1]}{advice}."
    return Literal[names], Field(names[0], description=text)


_FORMATION: dict[str, Any] = {
    "actors": _number(kind=int | None, ge=3, le=MOST_ACTORS),
    "start": _choice("random", "empty", "complete", advice=", or give a file as network"),
    **{name: _number(ge=LEAST[name]) for name in WEIGHTS + MOTIVES},
    "dynamics": _choice("auto", "best", "logit", "pairwise"),
    "noise": _number(0.0, float, ge=0),
    "rounds": _number(100, int, ge=1, le=MOST),
    "max_ties": (int | str | None, Field(None, description="It is a whole number or a column.")),
    "quadratic_cost": _number(0.0, float, ge=0),
    "change_cost": _number(0.0, float, ge=0),
    "same": (str | None, Field(None, description="It is the name of a column.")),
    "same_bonus": _number(),
}
FormationSettings = create_model("FormationSettings", __base__=Checked, **_FORMATION)
"""The keywords of :func:`stratnet.form`, with preferences as plain numbers."""


def resolve(given: Mapping[str, Any], data: Mapping[str, Any]) -> dict[str, Any]:
    """Check a grid point, and return every setting."""
    settings: dict[str, Any] = FormationSettings.of(**given).model_dump()
    _preferences(settings).to_frame(["all"])  # This checks the motives that weights imply.
    if (settings["actors"] is not None) == ("network" in data):
        raise InputError("Give either actors, a number, or network, a file to start from.")
    return settings


def _preferences(settings: Mapping[str, Any]) -> Preferences:
    return Preferences.of({n: settings[n] for n in WEIGHTS + MOTIVES if settings[n] is not None})


def seconds(settings: Mapping[str, Any], data: Mapping[str, Any]) -> float:
    """Return very roughly what a run takes."""
    actors = settings["actors"] or len(data["network"])
    return float(0.02 + settings["rounds"] * actors * (1e-5 + actors * 1e-7))


def run(settings: Mapping[str, Any], data: Mapping[str, Any], seed: int) -> tuple[Any, Measures]:
    """Return one run and its measures."""
    from stratnet.formation.dynamics import form

    own = {name: value for name, value in settings.items() if name not in WEIGHTS + MOTIVES}
    own |= {"start": data["network"]} if data else {}
    formed = form(preferences=_preferences(settings), seed=seed, **own)
    last, size = formed.history.iloc[-1], len(formed.network)
    ties = (formed.network.ties > 0).astype(float)
    paths = ties @ ties
    open_paths = paths.sum() - paths.diagonal().sum()
    return formed, {
        "density": float(last.ties / (size * (size - 1))),
        "returned": float(last.reciprocity),
        "transitivity": float((paths * ties).sum() / open_paths) if open_paths else np.nan,
        "converged": formed.outcome == "converged",
        "mean_payoff": float(last.mean_payoff),
        "ties": int(last.ties),
        "rounds_run": len(formed.history) - 1,
        "outcome": formed.outcome,
    }
