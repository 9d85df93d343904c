"""The agents' simulation, as a sweep runs it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from stratnet.core.checks import spelled
from stratnet.core.errors import InputError
from stratnet.core.prose import some
from stratnet.experiments.functions import Measures
from stratnet.games.matrix import numbered
from stratnet.learning.schedule import version
from stratnet.learning.settings import SimulationSettings

if TYPE_CHECKING:
    from stratnet.learning.simulation import Simulation

RULES = 1
"""Raise this whenever the same settings and seed come to give other results."""
DATA = "network", "matchups", "patch", "calibrated", "start"
SHARE, LONG_RUN, OVERALL = "share_", "long_run_", ("top_share", "diversity")
_NOT_OF_SIMULATE = "patch_round", "ban", "long_run"


def strategies_of(settings: Mapping[str, Any], data: Mapping[str, Any]) -> pd.Index:
    """Return the names of the strategies that a run starts with."""
    if "matchups" in data or "calibrated" in data:
        game: pd.DataFrame = data["matchups"] if "matchups" in data else data["calibrated"].matchups
        return game.index
    return numbered(SimulationSettings.of(strategies=settings.get("strategies")).strategies)


def resolve(given: Mapping[str, Any], data: Mapping[str, Any]) -> dict[str, Any]:
    """Check a grid point, and return every setting that has a meaning there."""
    own, unused = _without(given, *_NOT_OF_SIMULATE), {"seed"}
    if players := data.get("calibrated"):
        from stratnet.learning.calibrated import REPLACED, calibrated_settings

        SimulationSettings.of(**own)
        own, unused = calibrated_settings(own, players, data.get("start")), {"seed", *REPLACED}
        if "matchups" in data:
            version(data["matchups"], players.matchups.index, "The game", "the calibration")
    settings = SimulationSettings.of(**own).model_dump(exclude=unused)
    if "patch" in data:
        settings |= _patch_settings(given, settings["rounds"], data)
    if not isinstance(long_run := given.get("long_run", False), bool):
        raise InputError(f"long_run cannot be {long_run!r}. Use true or false.")
    if long_run and players:
        raise InputError("long_run is for invented agents. For real players, give more rounds.")
    if long_run and ("start" in data or settings["loyalty"] or settings.get("patch_round", 1) > 1):
        settings["long_run"] = True  # Any other run is its own long run.
    return settings


def _patch_settings(given: Mapping[str, Any], rounds: int, data: Mapping[str, Any]) -> Measures:
    number = given.get("patch_round", 1 if "calibrated" in data else rounds // 2 + 1)
    if number not in range(1, rounds + 1):
        raise InputError(f"{spelled('patch_round')} cannot be {number!r}. Use 1 to {rounds}.")
    names, ban = strategies_of(given, data), banned_names(given.get("ban", ()))
    if unknown := [name for name in ban if name not in names]:
        raise InputError(f"Cannot ban {some(unknown)}: the strategies are {some(names, 40)}.")
    version(patched_table({"ban": ban}, data), names, "The patch", "the game")
    return {"patch_round": int(number)} | ({"ban": ban} if ban else {})


def banned_names(ban: Any) -> list[str]:
    """Return one name, or several, as a sorted list."""
    return sorted({*map(str, ban if pd.api.types.is_list_like(ban) else [ban])})


def patched_table(settings: Mapping[str, Any], data: Mapping[str, Any]) -> pd.DataFrame:
    """Return the matchups after the patch, without the banned strategies."""
    table: pd.DataFrame = data["patch"]
    ban = settings.get("ban", [])
    return table.drop(index=ban, columns=ban, errors="ignore")


def sizes(data: Mapping[str, Any]) -> dict[str, int]:
    """Return the settings that the data fix."""
    fixed = {"agents": len(data["network"])} if "network" in data else {}
    if "calibrated" in data:
        fixed["strategies"] = len(data["calibrated"].matchups)
    elif "matchups" in data:
        fixed["strategies"] = len(data["matchups"])
    return fixed


def seconds(settings: Mapping[str, Any], data: Mapping[str, Any]) -> float:
    """Return very roughly what a run takes."""
    each = 3e-6 if settings.get("learner") == "thompson" else 2e-7
    if settings["loyalty"] or settings["forgetting"]:
        each += 2e-8 * settings["strategies"]
    return float(0.01 + settings["rounds"] * (4e-5 + settings["agents"] * each))


def run(settings: Mapping[str, Any], data: Mapping[str, Any], seed: int) -> tuple[Any, Measures]:
    """Return one run and its measures."""
    done = _simulated(settings, data, seed)
    measures = _measures(done)
    if settings.get("long_run"):
        afresh = {**settings, "patch_round": 1, "loyalty": 0.0}
        later = _measures(_simulated(afresh, _without(data, "start"), seed))
        measures |= {LONG_RUN + name: later[name] for name in later if is_compared(name)}
    return done, measures


def is_compared(measure: str) -> bool:
    """Whether a patch is judged by this measure."""
    return measure in OVERALL or measure.startswith(SHARE)


def _simulated(settings: Mapping[str, Any], data: Mapping[str, Any], seed: int) -> Simulation:
    from stratnet.learning.loop import simulate

    own = _without({**settings, **data}, "patch", *_NOT_OF_SIMULATE)
    if "patch" in data:
        own["patches"] = {settings["patch_round"]: patched_table(settings, data)}
    return simulate(**own, seed=seed)


def _measures(done: Simulation) -> Measures:
    """A calibrated run has no settling-in to leave out, so its shares are of all its rounds."""
    from stratnet.learning.metrics.outcomes import dominance

    measures: Measures = done.metrics()
    shares = done.shares
    if done.calibrated:
        shares = done.usage_frame().mean().to_numpy()
        measures |= dominance(shares, done.usage[-1], done.matchups[:, ~done.banned])
    named = zip(done.strategies, shares, strict=True) if done.real_game else ()
    return measures | {SHARE + name: float(share) for name, share in named}


def _without(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
