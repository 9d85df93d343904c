"""Change who the actors of a source are."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from stratnet.core.arrays import Bools
from stratnet.core.errors import InputError
from stratnet.core.prose import some
from stratnet.io.source import Source, roster


def with_actors(source: Source, actors: pd.DataFrame) -> Source:
    """Join a roster, indexed by label. It names an unlabelled matrix's rows, in order."""
    actors = actors.set_axis(roster(actors.index).index)
    if actors.index.has_duplicates:
        twice = some(actors.index[actors.index.duplicated()].unique())
        raise InputError(f"The actors table lists {twice} twice. Keep one row for each actor.")
    place = actors.index.get_indexer(source.actors.index)
    if (place < 0).any():
        if source.labelled:
            missing = some(source.actors.index[place < 0])
            raise InputError(f"The actors table lacks {missing}. Add them, or mend the spelling.")
        if len(actors) != len(place):
            raise InputError(
                f"The actors table has {len(actors)} rows and the matrix {len(place)}. "
                "List one actor for each row, in order."
            )
        return replace(source, actors=actors, labelled=True)
    layers = {name: layer.moved(place) for name, layer in source.layers.items()}
    own = source.actors.drop(columns=actors.columns, errors="ignore")
    return replace(
        source, actors=actors.join(own), layers=layers, labelled=True, own_labels=own.index
    )


def without_actors(source: Source, gone: Bools) -> Source:
    """Return a source without some actors, and without their ties."""
    place = np.cumsum(~gone) - 1
    layers = {
        name: ties.take(~(gone[ties.senders] | gone[ties.receivers])).moved(place)
        for name, ties in source.layers.items()
    }
    return replace(source, actors=source.actors[~gone], layers=layers)
