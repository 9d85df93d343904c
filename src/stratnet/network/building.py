"""The one path from raw layers of values to the fields of a network."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats, Ints
from stratnet.core.checks import whole
from stratnet.core.errors import AmbiguousError, InputError
from stratnet.core.options import option
from stratnet.core.prose import count, some
from stratnet.io.rostering import without_actors
from stratnet.io.source import Layer, Source, check_size
from stratnet.network import surveys
from stratnet.network.logs import frequent, log_of
from stratnet.network.surveys import Codes, Meanings, Pairs, groups_by, respondents, within

LayerChoice: TypeAlias = str | int | Sequence[str | int] | None


class Rules(NamedTuple):
    """How a source's values become ties. :func:`stratnet.read` describes each."""

    layer: LayerChoice = None
    weights: str = "auto"
    threshold: float | None = None
    undirected: bool = False
    groups: str | None = None
    missing: Codes = None
    fixed_absent: Codes = None
    fixed_tie: Codes = None
    min_count: int | None = None

    @property
    def need_values(self) -> bool:
        """Whether these rules make sense only for ties that have values."""
        given = self.threshold, self.missing, self.fixed_absent, self.fixed_tie
        return self.weights == "scale" or any(each is not None for each in given)


class _Answers(NamedTuple):
    ties: csr_array[np.float64]
    unknown: Pairs
    barred: Pairs
    forced: Pairs


def fields_of(source: Source, rules: Rules) -> dict[str, Any]:
    """Return the fields of a source's network, with notes on all that was chosen or changed."""
    notes = list(source.origin.notes)
    _check(source.actors.index, rules.weights, rules.threshold)
    actors, chosen = _present(source, _choose(source, rules.layer, notes))
    log = _log(chosen, rules, notes)
    if log is not None and not source.absent:
        made = count(sum(len(layer.values) for layer in chosen), "contact")
        notes.append(f"A log of {made} was read as who ever contacted whom.")
    ties, unknown, barred, forced = _answers(chosen, len(actors), rules, notes)
    groups, answered = np.zeros(len(actors), np.int64), np.ones(len(actors), bool)
    if stated := source.stated:
        groups, answered = surveys.stated_actors(stated, actors.index, notes)
        more = (surveys.stated_pairs(stated, actors.index, kind) for kind in _Answers._fields[1:])
        unknown, barred, forced = map(add, (unknown, barred, forced), more)
    named = np.diff(ties.indptr) > 0
    if rules.min_count is not None:
        ties, log = _frequent(ties, log, rules.min_count, notes)
    if forced.nnz:
        ties = csr_array(ties.maximum(forced.astype(float)))
    if rules.undirected:
        ties, forced = csr_array(ties.maximum(ties.T)), csr_array(forced + forced.T)
        notes.append("Each tie was read as mutual.")
    fixed = forced + (barred > ties.astype(bool)) if barred.nnz else forced
    ties, fixed = ties.sorted_indices(), csr_array(fixed).sorted_indices()

    if stated:
        unknown, fixed = within(groups, unknown), within(groups, fixed)
    for column in dict.fromkeys(name for name in (source.groups, rules.groups) if name is not None):
        finer = groups * len(actors) + groups_by(actors, column, ties, notes)
        groups = np.unique(finer, return_inverse=True)[1]
        unknown, fixed = within(groups, unknown), within(groups, fixed)
    if fixed.nnz:
        present = csr_array(fixed * ties).count_nonzero()
        notes.append(f"{count(fixed.nnz, 'pair')} cannot change, {present:,} of them ties.")
    if unknown.nnz:
        if not stated:
            answered, unknown = respondents(unknown, fixed, groups, named)
        unknown = csr_array(unknown > ties.astype(bool)).sorted_indices()
    if not answered.all():
        notes.append(f"{count(int((~answered).sum()), 'actor')} did not answer.")
    if unknown.nnz:
        notes.append(f"Respondents left {count(unknown.nnz, 'pair')} unknown.")

    layers = tuple(source.layers) if len(source.layers) > 1 else ()
    return {
        "labels": actors.index,
        "ties": ties,
        "attributes": actors,
        "unknown": unknown,
        "fixed": fixed,
        "answered": answered,
        "groups": groups,
        "origin": replace(
            source.origin, layers=layers, waves=source.waves, notes=tuple(dict.fromkeys(notes))
        ),
        "log": log,
    }


def _present(source: Source, names: list[str]) -> tuple[pd.DataFrame, list[Layer]]:
    """Return these layers, among the actors who are there in any of them."""
    part = replace(source, layers={name: source.layers[name] for name in names})
    if source.absent:
        part = without_actors(part, np.logical_and.reduce([source.absent[name] for name in names]))
    return part.actors, list(part.layers.values())


def _frequent(
    ties: csr_array[np.float64], log: pd.DataFrame | None, min_count: int, notes: list[str]
) -> tuple[csr_array[np.float64], pd.DataFrame]:
    """Return the ties that have enough contacts, and those contacts."""
    least = whole("min_count", min_count, 1)
    if log is None:
        raise InputError(
            f"{option('min_count')} counts the contacts in a log, and this has no times. Name a "
            f"column of times with {option('columns')} or, for values, use {option('threshold')}."
        )
    log, n = frequent(log, least), ties.shape[0]
    pairs = np.unique(log["source"].to_numpy(np.int64) * n + log["target"].to_numpy())
    notes.append(f"A tie needs {count(least, 'contact')}.")
    return csr_array(ties.multiply(_sparse(pairs, np.ones(len(pairs)), n))), log


def _answers(chosen: list[Layer], n: int, rules: Rules, notes: list[str]) -> _Answers:
    """Drop what is not a tie, and turn values into strengths."""
    codes = surveys.meanings_of(rules.missing, rules.fixed_absent, rules.fixed_tie)
    parts = []
    for layer in chosen:
        check_size(actors=n, ties=len(layer.values))
        if rules.weights == "auto" and rules.threshold is None:
            surveys.refuse_stray_codes(layer.values[layer.senders != layer.receivers], codes)
        parts.append(_clean(layer, n, rules.threshold, codes, notes))
    answers = reduce(_merged, parts)
    answers.ties.data = _strengths(answers.ties.data, rules.weights, notes)
    return answers


def _log(chosen: list[Layer], rules: Rules, notes: list[str]) -> pd.DataFrame | None:
    """Return the contacts that make ties, if the layers say when each was made."""
    if any(layer.times is None for layer in chosen):
        return None
    codes = list(
        set().union(*surveys.meanings_of(rules.missing, rules.fixed_absent, rules.fixed_tie))
    )
    contacts = []
    for layer in chosen:
        kept = layer.values >= rules.threshold if rules.threshold else layer.values > 0
        kept &= (layer.senders != layer.receivers) & ~np.isin(layer.values, codes)
        contacts.append(layer if kept.all() else layer.take(kept))
    log = log_of(contacts, rules.undirected)
    if undated := int(log["time"].isna().sum()):
        notes.append(f"The time is blank for {count(undated, 'contact')}.")
    return log


def _merged(a: _Answers, b: _Answers) -> _Answers:
    ties = csr_array(a.ties.maximum(b.ties))
    return _Answers(ties, a.unknown + b.unknown, a.barred * b.barred, a.forced + b.forced)


def _check(labels: pd.Index[str], weights: str, threshold: float | None) -> None:
    if weights not in ("auto", "binary", "scale"):
        raise InputError(f"{option('weights')} must be auto, binary or scale, not {weights!r}.")
    if threshold is not None and not 0 < threshold <= sys.float_info.max:
        raise InputError(f"{option('threshold')} must be a number above 0, not {threshold}.")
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
        raise AmbiguousError(
            f"There are {len(names)} layers: {some(names, 20)}. Choose with {option('layer')}.",
            ({"layer": name} for name in names),
        )
    chosen = layers_named(source, asked or [str(source.default_layer)])
    used = [name for name in names if name in chosen]
    if len(used) > 1:
        notes.append(f"Layers {some(used, 20)} were merged by their largest value.")
    elif len(names) > 1:
        notes.append(f"Layer {used[0]} was used.")
    return used


def layers_named(source: Source, asked: Sequence[str | int]) -> list[str]:
    """Return the layers with these names or numbers from 1, in that order and each once."""
    names = list(source.layers)
    known = {str(k): name for k, name in enumerate(names, 1)} | {name: name for name in names}
    for name in map(str, asked):
        if name not in known:
            raise InputError(f"There is no layer {name!r}. The layers are {some(names, 20)}.")
    return list(dict.fromkeys(known[str(name)] for name in asked))


def _clean(
    layer: Layer, n: int, threshold: float | None, codes: Meanings, notes: list[str]
) -> _Answers:
    """Return positive values, the largest for each pair, and the pairs that are not choices."""
    values, loops = layer.values, layer.senders == layer.receivers
    if np.isinf(values).any():
        raise InputError("A tie has an infinite value. Replace it with a number.")
    i, j = layer.senders, layer.receivers
    if layer.mutual:
        i, j = np.minimum(i, j), np.maximum(i, j)
    pairs = i.astype(np.int64) * n + j
    unknown, barred, forced = (np.isin(values, list(meaning)) for meaning in codes)
    marks = [unknown | np.isnan(values), barred, forced]
    plain = ~np.logical_or.reduce(marks)
    kept = plain & (values > 0) & ~loops
    tied, largest = _largest(pairs[kept], values[kept])
    dropped = {
        "loop": int((plain & loops & (values != 0)).sum()),
        "repeated tie": int(kept.sum()) - len(tied) if layer.times is None else 0,
        "negative tie": int((plain & ~loops & (values < 0)).sum()),
    }
    if said := [count(number, noun) for noun, number in dropped.items() if number]:
        notes.append(f"Dropped {some(said)}.")
    if threshold is not None:
        tied = tied[largest >= threshold]
        largest = np.ones(len(tied))
        notes.append(f"Values of at least {threshold:g} count as ties.")
    marked = (np.unique(pairs[mark & ~loops]) for mark in marks)
    found = [_sparse(tied, largest, n), *(_sparse(m, np.ones(len(m), bool), n) for m in marked)]
    if layer.mutual:
        found = [csr_array(part + part.T) for part in found]
    return _Answers(*found)


def _largest(pairs: Ints, values: Floats) -> tuple[Ints, Floats]:
    """Return the distinct pairs in order, each with its largest value."""
    if (values == values[:1]).all():
        pairs.sort()
    else:
        order = pairs.argsort()
        pairs, values = pairs[order], values[order]
    first = np.ones(len(pairs), bool)
    first[1:] = pairs[1:] != pairs[:-1]
    if first.all():
        return pairs, values
    return pairs[first], np.maximum.reduceat(values, np.flatnonzero(first))


def _sparse(pairs: Ints, values: Any, n: int) -> csr_array[Any]:
    starts = np.searchsorted(pairs, np.arange(n + 1) * n).astype(np.int32)
    return csr_array((values, (pairs % n).astype(np.int32), starts), shape=(n, n))


def _strengths(values: Floats, weights: str, notes: list[str]) -> Floats:
    if (values == 1).all() or (weights == "auto" and values.max() <= 1):
        return values
    top = float(values.max())
    if weights == "scale":
        notes.append(f"Values were divided by the largest, {top:g}.")
        return values / top
    notes.append(f"Every positive value (up to {top:g}) counts as a tie of strength 1.")
    return np.ones_like(values)
