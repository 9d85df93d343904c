"""The values that a run's key and seed leave unsaid. They must never change.

They are the defaults of 0.2.0 and, for each setting added since, the value at which it changes
nothing. A default that moves away from its value here gives new keys, so old runs are not reused.
"""

from collections.abc import Mapping
from typing import Any

from stratnet.learning.settings import PRESETS

FIRST_DEFAULTS: dict[str, dict[str, Any]] = {
    "metagame": {
        **{"agents": 2500, "strategies": 50, "rounds": 1000, "balance": 0.5, "bandwidth": 0.5},
        **{"skill": "uniform", "peer_weight": "uniform", "rule": "boltzmann", "temperature": 0.01},
        **{"rebuild_every": 1, "preset": "default", "matchup_rule": "default"},
        **{"trust": "similarity", "evidence": "mean", "peers": "share", "specialisation": 0.0},
        **{"direction": 0.0, "drift": 0.0, "patch_every": 0, "patch_size": 0.5, "ladder": 0.0},
        **{"learner": "counts", "exploration": 1.0, "pair_counts": False},
    },
    "formation": {
        **dict.fromkeys(["actors", "alpha", "beta", "gamma", "delta", "reciprocity", "cycles"]),
        **dict.fromkeys(["closure", "max_ties", "same", "same_bonus"]),
        **{"start": "random", "dynamics": "auto", "noise": 0.0, "rounds": 100},
        **{"quadratic_cost": 0.0, "change_cost": 0.0},
    },
}
NEUTRAL: dict[str, dict[str, Any]] = {
    "metagame": {"loyalty": 0.0, "forgetting": 0.0},
    "formation": {},
}


def unsaid(model: str) -> dict[str, Any]:
    """Return the value that each setting has where a key does not name it."""
    return FIRST_DEFAULTS.get(model, {}) | NEUTRAL.get(model, {})


def identifying(model: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings that a run's key and seed are made from."""
    usual = unsaid(model)
    if settings.get("preset", "default") != "default":  # There, a default is a choice of its own.
        usual = {name: value for name, value in usual.items() if name not in PRESETS["default"]}
    return {n: value for n, value in settings.items() if n not in usual or value != usual[n]}
