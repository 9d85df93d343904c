"""The game that a run starts with, and those that patches bring. What a table lacks is banned."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stratnet.core.arrays import Bools, Floats
from stratnet.core.errors import InputError
from stratnet.core.prose import some
from stratnet.games.matrix import checked


class Version(NamedTuple):
    """A version of the game, in the order of the run's strategies."""

    chances: Floats
    banned: Bools

    def over(self, before: Floats) -> Floats:
        """Return the matchups. A banned strategy keeps those that it had before."""
        return np.where(self.banned | self.banned[:, None], before, self.chances)


def labelled(table: Any, names: pd.Index) -> pd.DataFrame:
    """Return a user's matchups. A bare array has these strategies, in this order."""
    return checked(table, names if isinstance(table, np.ndarray | list | tuple) else None)


def version(table: pd.DataFrame, names: pd.Index, what: str, lacking: str) -> Version:
    """Match a table to the run's strategies. ``what`` and ``lacking`` name the two in an error."""
    if len(new := table.index.difference(names)):
        raise InputError(
            f"{what} has {some(new)}, which {lacking} lacks. It can change matchups, and ban "
            "strategies by leaving them out, but not add or rename any."
        )
    if len(table) < 2:
        raise InputError(f"{what} must keep at least two strategies.")
    chances = np.array(table.reindex(index=names, columns=names), order="C")
    return Version(chances, ~names.isin(table.index))


def schedule(
    patches: Mapping[int, Any], names: pd.Index, listed: pd.Index, rounds: int
) -> dict[int, Version]:
    """Return each patch by its round. A bare array follows ``listed``, the given game's order."""
    for number in patches:
        if number not in range(1, rounds + 1):
            raise InputError(f"A patch comes in round {number!r}. Use a round from 1 to {rounds}.")
    return {
        number: version(labelled(table, listed), names, "The patch", "the game")
        for number, table in patches.items()
    }
