"""Tables with one tie, pair or contact a row, read by the roles of their columns."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.core.errors import InputError
from stratnet.core.prose import by_number, count, some
from stratnet.io.ends import numbered_ends
from stratnet.io.grids import joined_cells
from stratnet.io.labels import is_blank, is_total
from stratnet.io.layouts.actors import attribute
from stratnet.io.layouts.guessing import guess_roles, refuse_nominations
from stratnet.io.layouts.headers import Table, table_of
from stratnet.io.layouts.lists import SPLIT, lists_among
from stratnet.io.layouts.respondents import MOST_LAYERS
from stratnet.io.layouts.vocabulary import names_a_count, names_both_ends
from stratnet.io.roles import Roles, roles_of
from stratnet.io.source import Hints, Layer, Origin, Reading, Source, check_size
from stratnet.io.tables import NUMBER, numbers
from stratnet.io.times import are_dates, times_of


def read_edges(cells: pd.DataFrame, hints: Hints) -> Reading:
    """Return the layers of a table of ties, by the stated roles or else by a safe guess."""
    stated = hints.stated or hints.partly_stated
    table = table_of(cells, [each for named in stated.values() for each in named], hints.header)
    roles = roles_of(stated, table.header, len(table.names))
    if not hints.stated:
        if not (hints.format or stated or names_both_ends(table.names)):
            refuse_nominations(table)
        roles = guess_roles(table, dict(roles.places), valued=hints.valued, timed=hints.timed)
    elif not {"source", "target"} <= set(roles.places):
        raise InputError("The stated columns need a source and a target. Name both.")
    elif len(roles.places["target"]) > 1:
        raise InputError("A list of ties has one target. Name one, or leave out the format.")
    return _reading(_without_totals(table, roles), roles, hints.day_first)


def _without_totals(table: Table, roles: Roles) -> Table:
    if not (has_no_receiver := table.rows[roles.one("target")] == "").any():
        return table
    lone = table.rows[has_no_receiver]
    totals = lone[is_total(lone[roles.one("source")])]
    totals = totals[(totals != "").sum(axis=1) > 1]
    if totals.empty:
        return table
    notes = (*table.notes, f"Left out {count(len(totals), 'row')} of totals.")
    return replace(table, rows=table.rows.drop(totals.index), notes=notes)


def _reading(table: Table, roles: Roles, day_first: bool | None) -> Reading:
    rows = table.rows
    i, j, labels = numbered_ends(rows[roles.one("source")], rows[roles.one("target")])
    if lists := _listed_receivers(i, labels):
        return _reading(_one_receiver_a_row(table, roles, lists), roles, day_first)
    vacant, actors, group = _empty_slots(i, j, labels), pd.DataFrame(index=labels), None
    if places := roles.places.get("group"):
        group = ":".join(table.names[k] or "group" for k in places)
        groups = joined_cells(rows[list(places)], ":").rename(group)
        i, j, own, actors = _in_groups(i, j, labels, groups)
        vacant = vacant[own]
    for k in roles.places.get("attribute", ()):
        name = table.names[k] or f"column{k + 1}"
        actors[name] = _of_senders(rows[k].rename(name), i, actors.index)
    relations = _values(table, roles, lone=j < 0)
    if (j < 0).any():
        tied = j >= 0
        rows, i, j = rows[tied], i[tied], j[tied]
        relations = {name: values[tied] for name, values in relations.items()}
    times = None if roles.one("time") is None else times_of(rows[roles.one("time")], day_first)
    ties = {name: Layer(i, j, values, times=times) for name, values in relations.items()}
    layers, series = _split(ties, rows, roles, day_first)
    notes = [*table.notes, roles.sentence()]
    counted = [names_a_count(table.names[k]) for k in roles.places.get("value", ())]
    if times is not None and counted and all(counted):
        layers = {name: _each_contact(layer) for name, layer in layers.items()}
        notes.append("The log repeats each row as often as its count says.")
    origin = Origin(format="edges", notes=tuple(notes))
    waves, several = tuple(layers) if series else (), series if len(series) > 1 else {}
    source = Source(actors, layers, origin, waves=waves, relations=several, groups=group)
    return Reading(source, vacant=tuple(actors.index[vacant]))


def _listed_receivers(i: Ints, labels: pd.Index[str]) -> dict[str, list[str]]:
    """Return the labels that never send and are lists of others, as a message's receivers are."""
    if not (marked := labels.str.contains("[,;|]")).any():
        return {}
    marked[i[i >= 0]] = False
    return lists_among(labels[marked], labels)


def _one_receiver_a_row(table: Table, roles: Roles, lists: dict[str, list[str]]) -> Table:
    rows, target = table.rows.copy(), roles.places["target"][0]
    rows[target] = rows[target].map(lists).fillna(rows[target])
    notes = (*table.notes, SPLIT)
    return replace(table, rows=rows.explode([target], ignore_index=True).astype("str"), notes=notes)


def _each_contact(log: Layer) -> Layer:
    """Repeat each row of a log whose value is a whole number of contacts."""
    repeats = np.where((log.values > 1) & (log.values == log.values.round()), log.values, 1)
    check_size(ties=int(repeats.sum()))
    return log.take(np.repeat(np.arange(len(repeats)), repeats.astype(int)))


def _empty_slots(i: Ints, j: Ints, labels: pd.Index[str]) -> Bools:
    """Return which labels are markers such as ``NA`` that never send."""
    marked = is_blank(labels)
    if marked.any():
        marked[i[(i >= 0) & (i != j)]] = False
    return marked


def _in_groups(
    i: Ints, j: Ints, labels: pd.Index[str], groups: pd.Series[str]
) -> tuple[Ints, Ints, Ints, pd.DataFrame]:
    """Make an actor of each id in each group. Return the ends, each actor's id, and the actors."""
    if (blank := np.flatnonzero((groups == "") & (i >= 0))).size:
        raise InputError(f"A row of {labels[i[blank[0]]]!r} has no group. Fill in every row.")
    codes, names = groups.factorize(sort=True)
    ends = np.stack([i, j])
    keys, places = np.unique((codes * len(labels) + ends)[ends >= 0], return_inverse=True)
    ends[ends >= 0] = places
    group, own = np.divmod(keys, len(labels))
    of_actor = pd.Index(names)[group]
    actors = pd.DataFrame({groups.name: of_actor}, of_actor + ":" + labels[own])
    return ends[0], ends[1], own, actors


def _of_senders(cells: pd.Series[str], senders: Ints, labels: pd.Index[str]) -> pd.Series[str]:
    """Return the attribute that each actor has in the rows that it sends."""
    said = pd.DataFrame({"actor": senders, "value": attribute(cells)})
    said = said[senders >= 0].dropna().drop_duplicates()
    if len(twice := said["actor"][said["actor"].duplicated()]):
        raise InputError(
            f"{labels[twice.iloc[0]]!r} has several values of {cells.name!r}. An attribute "
            "describes the sender, so give each sender one."
        )
    return said.set_index("actor")["value"].reindex(range(len(labels))).set_axis(labels)


def _values(table: Table, roles: Roles, lone: Bools) -> dict[str, Floats]:
    """Return the values of each relation. A single relation has no name."""
    places = roles.places.get("value", ())
    found = {table.names[k] or f"column{k + 1}": numbers(table.rows[k]) for k in places}
    if len(found) < len(places):
        raise InputError("Two columns of values share a header. Give each its own.")
    for values in found.values():
        if (stray := lone & (values > 0)).any():
            sender = table.rows[roles.one("source")].iloc[int(stray.argmax())]
            raise InputError(
                f"The row of {sender!r} has a value but no receiver. Complete or remove it."
            )
    return found if len(found) > 1 else {"": next(iter(found.values()), np.ones(len(lone)))}


def _split(
    relations: dict[str, Layer], rows: pd.DataFrame, roles: Roles, day_first: bool | None
) -> tuple[dict[str, Layer], dict[str, tuple[str, ...]]]:
    """Return a layer for each relation in each wave, and each relation's waves if it has any."""
    kind, kinds = _kinds(rows, roles.places.get("layer", ()))
    wave, waves = _kinds(rows, roles.places.get("wave", ()))
    if (number := len(relations) * len(kinds) * len(waves)) > MOST_LAYERS:
        raise InputError(
            f"There would be {number:,} layers, and the limit is {MOST_LAYERS:,}. State the "
            "columns without that role, or give it the role 'time'."
        )
    mutual = np.zeros(len(rows), bool)
    if (k := roles.one("direction")) is not None:
        mutual = rows[k].str.lower().isin(["undirected", "mutual"]).to_numpy()
    order = _in_order(waves, wave, day_first)
    layers, series = {}, dict[str, tuple[str, ...]]()
    for (relation, ties), (k, own), w in product(relations.items(), enumerate(kinds), order):
        at = slice(None) if len(kinds) == len(waves) == 1 else (kind == k) & (wave == w)
        stem = " ".join(filter(None, [relation, own]))
        name = " ".join(filter(None, [stem, waves[w]])) or "1"
        series[stem] = (*series.get(stem, ()), name)
        layers[name] = _directed(ties.take(at), mutual[at])
    if len(layers) < number:
        raise InputError(f"Two layers get the same name among {some(layers)}. Rename one.")
    return layers, series if len(waves) > 1 else {}


def _kinds(rows: pd.DataFrame, places: tuple[int, ...]) -> tuple[Ints, list[str]]:
    """Return each row's code and the sorted names, or one nameless kind if there is no column."""
    if not places or rows.empty:
        return np.zeros(len(rows), np.int64), [""]
    codes, names = joined_cells(rows[list(places)], " ").factorize(sort=True)
    return codes, [name or "blank" for name in names]


def _in_order(waves: list[str], codes: Ints, day_first: bool | None) -> list[int]:
    """Order waves by their dates or numbers, and else as they first appear."""
    if len(waves) == 1:
        return [0]
    names = pd.Series(waves, dtype="str")
    if "blank" in waves:
        raise InputError("A tie has no wave. Fill in the wave on every row.")
    worded = np.flatnonzero(~names.str.fullmatch(NUMBER))
    if len(worded) == 1 and len(waves) > 2 and (codes == worded[0]).sum() == 1:
        raise InputError(
            f"The waves are numbers, but one row has {waves[worded[0]]!r}. Mend or remove it."
        )
    if are_dates(names) or names.str.fullmatch(NUMBER).all():
        return list(np.argsort(times_of(names, day_first)))
    if names.str.replace(r"\d+", "", regex=True).nunique() == 1:
        return sorted(range(len(waves)), key=lambda w: by_number(waves[w]))
    return list(pd.unique(codes))


def _directed(ties: Layer, mutual: Bools) -> Layer:
    """Return the ties with each mutual row counted in both directions."""
    if not mutual.any():
        return ties
    if mutual.all():
        return replace(ties, mutual=True)
    both = ties.take(np.concatenate([np.arange(len(mutual)), np.flatnonzero(mutual)]))
    both.senders[len(mutual) :] = ties.receivers[mutual]
    both.receivers[len(mutual) :] = ties.senders[mutual]
    return both
