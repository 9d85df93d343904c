"""What pseudonyms replace in a network: labels, their order, attributes, groups and origin."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.arrays import Ints
from stratnet.io.notes import nameless
from stratnet.io.source import Origin, roster
from stratnet.network.order import Structure, secret_order
from stratnet.network.surveys import disguised


def numbered(network: Structure) -> tuple[pd.Index[str], Ints]:
    """Return the pseudonyms in order, and the row of the actor who has each."""
    size = len(network.labels)
    numbers = roster(np.arange(1, size + 1)).index
    return "A" + numbers.str.pad(len(str(size)), fillchar="0"), secret_order(network)


def disguised_columns(attributes: pd.DataFrame, keep: Iterable[str]) -> pd.DataFrame:
    """Return some attributes, with their text as codes in the order of the rows."""
    columns = {name: disguised(attributes, name).to_numpy() for name in keep}
    return pd.DataFrame(columns or None, attributes.index)


def hidden_fields(attributes: pd.DataFrame, groups: Ints, origin: Origin) -> dict[str, Any]:
    """Return the fields that change in a network whose rows are in the order of its pseudonyms.

    ``attributes`` are disguised, and indexed by pseudonym. Groups are numbered again, since their
    codes follow their names. The origin is made afresh, so that a field is hidden unless listed.
    """
    shown = Origin(
        name="pseudonymised data",
        sha256=origin.sha256,
        format=origin.format,
        notes=nameless(origin.notes),
        citation=origin.citation,
        inputs=origin.inputs,
    )
    codes = pd.factorize(groups)[0].astype(np.int64)
    return {"labels": attributes.index, "attributes": attributes, "groups": codes, "origin": shown}
