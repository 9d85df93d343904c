"""What a patch does to a real game, against the same game left alone."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.intervals import margin
from stratnet.core.output import PathLike
from stratnet.core.prose import some
from stratnet.sweep.result import Sweep

_OVERALL = ("top_share", "diversity")


def patch_spec(
    matchups: PathLike, patch: PathLike, trials: int, seed: int, **fixed: Any
) -> dict[str, Any]:
    """Return the sweep that runs a game with and without a patch."""
    if trials < 2:
        raise InputError("A comparison needs at least 2 trials.")
    return {
        "model": "metagame",
        "trials": trials,
        "seed": seed,
        "fixed": {"matchups": str(matchups), **fixed},
        "grid": {"patch": ["none", str(patch)]},
    }


@dataclass(frozen=True, eq=False)
class PatchEffect:
    """Each measure ``without`` and ``with`` the patch, and the ``change`` with its 95% interval."""

    table: pd.DataFrame

    @classmethod
    def of(cls, sweep: Sweep) -> PatchEffect:
        """Compare the two arms of :func:`patch_spec`'s sweep, by Welch's method."""
        names = [name for name in sweep.metrics if name in _OVERALL or name.startswith("share_")]
        runs = sweep.to_frame()
        arms = [runs.loc[(runs.patch != "none") == patched, names] for patched in (False, True)]
        reach = [margin(*(arm[name].dropna() for arm in arms)) for name in names]
        change = arms[1].mean() - arms[0].mean()
        columns = {
            "without": arms[0].mean(),
            "with": arms[1].mean(),
            "change": change,
            "low": change - reach,
            "high": change + reach,
        }
        return cls(pd.DataFrame(columns).rename_axis("measure"))

    def summary(self) -> str:
        """Return the changes whose intervals leave out 0, the largest first."""
        clear = self.table[self.table.low * self.table.high > 0].sort_values(
            "change", key=abs, ascending=False
        )
        if clear.empty:
            return "No effect of the patch can be told from 0. More --trials may show one."
        moves = [
            f"{name} from {row['without']:.3g} to {row['with']:.3g}"
            for name, row in clear.iterrows()
        ]
        return f"The patch moves {some(moves)}. Each 95% interval stands alone; see patch.csv."
