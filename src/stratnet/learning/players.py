"""Real players as a log left them, with the rule that was fitted to them. This is players.json."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError
from stratnet.io.files import decode, read_bytes
from stratnet.io.output import PathLike, write_json
from stratnet.learning.habits import TERMS, Field, Memory

FILE, FORMAT_VERSION = "players.json", 1


@dataclass(frozen=True, eq=False)
class Players:
    """All that a simulation needs to carry on from a log. It holds no player's name."""

    matchups: pd.DataFrame
    """The chance that the row beats the column at equal skill. Its index names the strategies."""
    weights: Floats
    """Of the rule's terms, in their order."""
    forgetting: float
    span: float
    """The games of the log over which the field's recent picks fade by a factor of e."""
    memory: Memory
    """Of those who played in the last period, or in the last 500 games if that is longer."""
    activity: Floats
    """Each one's share of those picks."""
    skill: Floats
    """In log-odds against the average player."""
    field: Field
    newcomers: float
    """The share of those picks that were a player's first."""
    pauses: Floats
    """Evenly spaced quantiles of the days since a player's last game."""
    period: str
    period_games: int
    """The name of a period, such as month, and the games in the last whole one."""

    def __len__(self) -> int:
        return len(self.activity)

    def to_dict(self) -> dict[str, Any]:
        """Return the content of the file."""
        arrays = {"activity": self.activity, "skill": self.skill, "pauses": self.pauses}
        return {
            "format_version": FORMAT_VERSION,
            "strategies": self.matchups.index.tolist(),
            "matchups": self.matchups.to_numpy().tolist(),
            "weights": dict(zip(TERMS, self.weights.tolist(), strict=True)),
            **{name: getattr(self, name) for name in _SCALARS},
            **{name: values.tolist() for name, values in arrays.items()},
            "memory": {name: part.tolist() for name, part in self.memory._asdict().items()},
            "field": {name: part.tolist() for name, part in self.field._asdict().items()},
        }

    def save(self, path: PathLike) -> None:
        """Write the file."""
        write_json(path, self.to_dict())


_SCALARS = "forgetting", "span", "newcomers", "period", "period_games"


def players_of(calibrated: Any) -> Players:
    """Return the players of a calibration, of its folder, or of its file."""
    if not isinstance(calibrated, str | Path):
        if isinstance(players := getattr(calibrated, "players", calibrated), Players):
            return players
        raise InputError("calibrated takes the result of calibrate, or the folder that it wrote.")
    path = Path(calibrated, FILE) if Path(calibrated).is_dir() else Path(calibrated)
    try:
        stored = json.loads(decode(read_bytes(path)))
        if stored["format_version"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer stratnet. Upgrade to open it.")
        return _checked(_from_dict(stored))
    except InputError:
        raise
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not as calibrate wrote it. Run calibrate again.") from None


def _from_dict(stored: dict[str, Any]) -> Players:
    names = pd.Index(stored["strategies"], dtype=str)
    memory: Any = {name: np.array(part, float) for name, part in stored["memory"].items()}
    arrays: Any = {name: np.array(stored[name], float) for name in ("activity", "skill", "pauses")}
    return Players(
        matchups=pd.DataFrame(stored["matchups"], names.rename("strategy"), names, dtype=float),
        weights=np.array([stored["weights"][name] for name in TERMS], float),
        memory=Memory(**memory | {"last": memory["last"].astype(np.int32)}),
        field=Field(**{name: np.array(part, float) for name, part in stored["field"].items()}),
        **{name: stored[name] for name in _SCALARS},
        **arrays,
    )


def _checked(players: Players) -> Players:
    """The kernels do not check their indices."""
    size, strategies = len(players), len(players.matchups)
    shapes = [part.shape for part in (*players.memory, players.skill, *players.field)]
    expected = [(size, strategies)] * 3 + [(size,)] * 2 + [(size, strategies), (size,)]
    expected += [(strategies,)] * 3
    if shapes != expected or players.memory.last.max() >= strategies or not len(players.pauses):
        raise ValueError
    return players
