"""The one path from raw layers of values to a :class:`Network`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats, Ints
from stratnet.core.errors import InputError
from stratnet.core.prose import count, some
from stratnet.network.network import Network, Origin

LayerChoice: TypeAlias = str | int | Sequence[str | int] | None


@dataclass(frozen=True, slots=True)
class Layer:
    """Pairs as the source lists them, by position. A value of NaN is unknown."""

    senders: Ints
    receivers: Ints
    values: Floats
    mutual: bool = False
    """Whether the source says that each pair is listed once for both directions."""

    @classmethod
    def of_matrix(cls, matrix: Floats) -> Layer:
        senders, receivers = np.nonzero(matrix)
        return cls(senders, receivers, matrix[senders, receivers])


@dataclass(frozen=True, slots=True)
class Source:
    """What a reader found, before any choice or cleaning."""

    actors: pd.DataFrame
    """Attributes, indexed by label."""
    layers: dict[str, Layer]
    origin: Origin = field(default_factory=Origin)
    labelled: bool = True
    default_layer: str | None = None
    grid: bool = False
    """Whether the values are the cells of a matrix in a file, where surveys put their codes."""


def roster(labels: Any) -> pd.DataFrame:
    """Return a table of actors with these labels as text, and no attributes."""
    return pd.DataFrame(index=pd.Index(labels, tupleize_cols=False).map(str).astype(str))


def build(
    source: Source,
    *,
    layer: LayerChoice = None,
    weights: str = "auto",
    threshold: float | None = None,
    undirected: bool = False,
) -> Network:
    """Choose layers, drop what is not a tie, and turn values into strengths."""
    labels, n = source.actors.index, len(source.actors)
    _check(labels, weights, threshold)
    notes = list(source.origin.notes)
    chosen = _choose(source, layer, notes)
    parts = [_clean(source.layers[name], n, threshold, notes) for name in chosen]
    ties, unknown = parts[0]
    for more, more_unknown in parts[1:]:
        ties, unknown = ties.maximum(more), unknown + more_unknown
    if undirected:
        ties = csr_array(ties.maximum(ties.T))
        notes.append("Each tie was read as mutual.")
    ties.data = _strengths(ties.data, weights, notes)
    unknown = csr_array(unknown > ties.astype(bool))
    answered = np.diff(unknown.indptr) < n - 1
    unknown.data &= np.repeat(answered, np.diff(unknown.indptr))
    unknown.eliminate_zeros()
    if not answered.all():
        notes.append(f"{count(int((~answered).sum()), 'actor')} did not answer.")
    if unknown.nnz:
        notes.append(f"Respondents left {count(unknown.nnz, 'pair')} unknown.")
    layers = tuple(source.layers) if len(source.layers) > 1 else ()
    return Network(
        labels=labels,
        ties=ties.sorted_indices(),
        attributes=source.actors,
        unknown=unknown.sorted_indices(),
        fixed=csr_array((n, n), dtype=np.bool_),
        answered=answered,
        groups=np.zeros(n, np.int64),
        origin=replace(source.origin, layers=layers, notes=tuple(notes)),
    )


def _check(labels: pd.Index[str], weights: str, threshold: float | None) -> None:
    if weights not in ("auto", "binary", "scale"):
        raise InputError(f"--weights must be auto, binary or scale, not {weights!r}.")
    if threshold is not None and not 0 < threshold < np.inf:
        raise InputError(f"--threshold must be a number above 0, not {threshold}.")
    if labels.has_duplicates:
        twice = some(labels[labels.duplicated()].unique())
        raise InputError(f"Several actors share a label ({twice}). Give each its own.")
    if len(labels) < 3:
        raise InputError(f"A network needs at least 3 actors, and this has {len(labels)}.")


def _choose(source: Source, layer: LayerChoice, notes: list[str]) -> list[str]:
    names = list(source.layers)
    if len(names) == 1 and not layer and layer != 0:
        return names
    asked = [layer] if isinstance(layer, str | int) else list(layer or [])
    if not asked and not source.default_layer:
        raise InputError(f"There are {len(names)} layers: {some(names, 20)}. Choose with --layer.")
    known = {str(k): name for k, name in enumerate(names, 1)} | {name: name for name in names}
    chosen = set()
    for name in map(str, asked or [str(source.default_layer)]):
        if name not in known:
            raise InputError(f"There is no layer {name!r}. The layers are {some(names, 20)}.")
        chosen.add(known[name])
    used = [name for name in names if name in chosen]
    if len(used) > 1:
        notes.append(f"Layers {some(used, 20)} were merged by their largest value.")
    elif len(names) > 1:
        notes.append(f"Layer {used[0]} was used.")
    return used


def _clean(
    layer: Layer, n: int, threshold: float | None, notes: list[str]
) -> tuple[csr_array[np.float64], csr_array[np.bool_]]:
    """Return positive values, the largest for each pair, and the unknown pairs."""
    values, loops = layer.values, layer.senders == layer.receivers
    if np.isinf(values).any():
        raise InputError("A tie has an infinite value. Replace it with a number.")
    pairs = layer.senders.astype(np.int64) * n + layer.receivers
    kept = np.flatnonzero((values > 0) & ~loops)
    kept = kept[np.argsort(pairs[kept])]
    first = np.flatnonzero(np.diff(pairs[kept], prepend=-1))
    tied, largest = pairs[kept[first]], np.maximum.reduceat(values[kept], first)
    dropped = {
        "loop": int((loops & (np.abs(values) > 0)).sum()),
        "repeated tie": len(kept) - len(first),
        "negative tie": int((~loops & (values < 0)).sum()),
    }
    if said := [count(number, noun) for noun, number in dropped.items() if number]:
        notes.append(f"Dropped {some(said)}.")
    if threshold is not None:
        tied = tied[largest >= threshold]
        largest = np.ones(len(tied))
        notes.append(f"Values of at least {threshold:g} count as ties.")
    blank = np.unique(pairs[np.isnan(values) & ~loops])
    return _sparse(tied, largest, n), _sparse(blank, np.ones(len(blank), bool), n)


def _sparse(pairs: Ints, values: Any, n: int) -> csr_array[Any]:
    senders, receivers = np.divmod(pairs, n)
    return csr_array((values, (senders.astype(np.int32), receivers.astype(np.int32))), shape=(n, n))


def _strengths(values: Floats, weights: str, notes: list[str]) -> Floats:
    if (values == 1).all() or (weights == "auto" and values.max() <= 1):
        return values
    top = float(values.max())
    if weights == "scale":
        notes.append(f"Values were divided by the largest, {top:g}.")
        return values / top
    notes.append(f"Every positive value (up to {top:g}) counts as a tie of strength 1.")
    return np.ones_like(values)
