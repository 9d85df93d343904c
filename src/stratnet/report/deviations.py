"""Best responses, one changed tie a row."""

import pandas as pd


def tie_by_tie(responses: pd.DataFrame) -> pd.DataFrame:
    """Return ``actor, change, target, gain, proven``; ``gain`` is from all the actor's changes."""
    both = responses.reset_index(names="actor").melt(
        ["actor", "gain", "proven"], ["drop", "add"], "change", "target", ignore_index=False
    )
    ties = both.sort_index(kind="stable").explode("target").dropna(subset="target")
    return ties[["actor", "change", "target", "gain", "proven"]].reset_index(drop=True)
