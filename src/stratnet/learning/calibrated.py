"""The settings of a run with real players: those that they bring, and those that they replace."""

from typing import Any

from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.learning.habits import LOYALTY
from stratnet.learning.habitual import games_per_round
from stratnet.learning.players import Players
from stratnet.learning.settings import SimulationSettings

_FITTED = "skill", "peer_weight", "rule", "temperature"
"""No value of these holds for real players."""
_FIXED = "preset", "evidence", "peers", "specialisation", "learner", "exploration"
"""Only the defaults of these do."""
REPLACED = (*_FITTED, *_FIXED)
OF_DRAWN_GAMES = "balance", "bandwidth", "matchup_rule"
"""With a real game, these shape nothing but random patches."""


def calibrated_settings(
    settings: dict[str, Any], players: Players, start: object = None
) -> dict[str, Any]:
    """Refuse what the players replace, and fill in the loyalty, forgetting and rounds left out."""
    given = {name: value for name, value in settings.items() if value is not None}
    fixed = _FIXED if given.get("patch_every") else _FIXED + OF_DRAWN_GAMES
    defaults = SimulationSettings()
    clashes = [name for name in _FITTED if name in given]
    clashes += [name for name in fixed if name in given and given[name] != getattr(defaults, name)]
    if start is not None:
        clashes.append("start")
    if clashes:
        raise InputError(
            f"Calibrated players bring their own game, shares, skills and rule of choice, so "
            f"{option(clashes[0])} has no meaning for them. Leave it out."
        )
    fitted = {
        "loyalty": float(players.weights[LOYALTY]),
        "forgetting": float(players.forgetting),
        "rounds": max(1, round(players.period_games / games_per_round(players))),
    }
    return settings | fitted | given
