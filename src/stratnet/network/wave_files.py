"""Read waves from the layers of one file, from several files, or from the windows of a log."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stratnet.core.errors import AmbiguousError, InputError
from stratnet.core.options import option
from stratnet.core.prose import by_number, count, some
from stratnet.io.grids import among
from stratnet.io.output import PathLike
from stratnet.io.roles import Columns
from stratnet.io.source import Source
from stratnet.io.tables import TableLike, naming
from stratnet.io.windows import Span
from stratnet.network.building import LayerChoice, Rules, layers_named
from stratnet.network.network import Network, build
from stratnet.network.pooling import dealt_out, joined_notes, names_of, pool
from stratnet.network.reading import opened
from stratnet.network.surveys import Codes
from stratnet.network.waves import without_absent

_LISTS_OF_TIES = ("edges", "nominations", "konect")
"""The formats that need not mention an actor who has no tie."""


def read_waves(
    paths: TableLike | Sequence[TableLike],
    *,
    actors: TableLike | Sequence[TableLike] | None = None,
    window: Span | None = None,
    min_count: int | None = None,
    layer: LayerChoice = None,
    format: str | None = None,
    columns: Columns = None,
    encoding: str | None = None,
    header: bool | None = None,
    day_first: bool | None = None,
    data: PathLike | None = None,
    weights: str = "auto",
    threshold: float | None = None,
    undirected: bool = False,
    groups: str | None = None,
    missing: Codes = None,
    fixed_absent: Codes = None,
    fixed_tie: Codes = None,
) -> list[Network]:
    """Return the waves of the same people, earliest first.

    Each wave holds the actors who were present in it, and labels match them across waves.

    Parameters
    ----------
    paths : path, DataFrame or a list of them
        One file whose waves, layers or windows are the waves; or a file for each wave. Several
        files that each hold waves are different groups, which are pooled wave by wave.
    actors : path, DataFrame or a list of them, optional
        The roster and attributes: one table for all the files, or one for each.
    window : str, number or timedelta, optional
        Cut a log into waves of this span, such as ``"30d"``, as in :func:`stratnet.read`.
    min_count : int, optional
        The contacts that a tie needs within a wave.
    layer : str, int or a list of them, optional
        Some of a file's waves, in order, or the name of one relation that has waves. With a file
        for each wave, the layer to take from each.
    format, columns, encoding, header, day_first, data
        Where a file's values are, as in :func:`stratnet.read`.
    weights, threshold, undirected, groups, missing, fixed_absent, fixed_tie
        How values become ties, as in :func:`stratnet.read`.

    Returns
    -------
    list of Network
        For ``waves=`` of :func:`stratnet.population` and :func:`stratnet.describe`.

    Raises
    ------
    InputError
        If a file cannot be read, there are fewer than two waves, or groups differ in their number.
    LimitError
        If there would be more than 500 windows, or a network is past a limit of size.

    Examples
    --------
    >>> import pandas as pd
    >>> mail = pd.DataFrame({"from": [*"ABCABA"], "to": [*"BCABAC"], "day": range(6)})
    >>> sn.read_waves(mail, window=3)
    [<Network of 3 actors and 3 ties>, <Network of 3 actors and 3 ties>]
    """
    options = dict(locals())
    return pooled_waves(waves_by_group(options.pop("paths"), **options))


class _File(NamedTuple):
    path: TableLike
    source: Source
    rules: Rules


def waves_by_group(paths: Any, *, actors: Any = None, **options: Any) -> dict[str, list[Network]]:
    """Return the waves of each group of people, by its name. The options are those of ``read``."""
    paths, rosters = _listed(paths), _listed(actors)
    if len(rosters) not in (1, len(paths)) or not paths:
        raise InputError(
            f"There are {count(len(paths), 'file')} and {count(len(rosters), 'table')} of actors. "
            f"Give {option('actors')} one for all the files, or one for each in the same order."
        )
    shared = len(rosters) < len(paths) and rosters[0] is not None
    frames = [isinstance(path, pd.DataFrame) for path in paths]
    names = names_of([str(k + 1 if frames[k] else path) for k, path in enumerate(paths)])
    files = [
        _File(path, *opened(path, actors=own, **options))
        for path, own in zip(paths, cycle(rosters))
    ]
    held = [_waves_in(file, alone=len(files) == 1) for file in files]
    _check_numbers(dict(zip(names, map(len, held), strict=True)))
    sources = [file.source for file in files]
    if len(held[0]) == 1:
        waves = [wave for (wave,) in held]
        return {
            names[0]: _with_doubts(
                list(map(_listed_in, waves, sources)) if shared else waves, sources
            )
        }
    if shared:
        own = [source.own_labels for source in sources]
        by_wave = [dealt_out(list(parts), own) for parts in zip(*held, strict=True)]
        held = [list(waves) for waves in zip(*by_wave, strict=True)]
    return {
        name: _with_doubts(waves, [source] * len(waves))
        for name, waves, source in zip(names, held, sources, strict=True)
    }


def _check_numbers(waves: dict[str, int]) -> None:
    """Refuse files whose numbers of waves make neither one series nor groups in step."""
    if len(set(waves.values())) > 1:
        numbers = some([f"{number} in {name}" for name, number in waves.items()], 20)
        raise InputError(
            f"The files hold different numbers of waves: {numbers}. Give a file for each wave, or "
            f"choose the same waves of each group with {option('layer')}."
        )
    if sum(waves.values()) == 1:
        raise InputError(
            "This gives one wave, and at least two are needed. Give a file for each wave, or a "
            f"column of waves, or cut a log with a {option('window')} that fits into it twice."
        )


def pooled_waves(groups: Mapping[str, Sequence[Network]]) -> list[Network]:
    """Return each wave of several groups as one network."""
    if len(groups) == 1:
        return list(*groups.values())
    pooled = []
    for parts in zip(*groups.values(), strict=True):
        named, names = dict(zip(groups, parts, strict=True)), {part.origin.wave for part in parts}
        wave, name = pool(named), names.pop() if len(names) == 1 else None
        origin = replace(wave.origin, wave=name, notes=joined_notes(named, "group"))
        pooled.append(replace(wave, origin=origin))
    return pooled


def _listed(given: Any) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _waves_in(file: _File, *, alone: bool) -> list[Network]:
    """Return a file's waves. Beside other files, one that declares none is a single wave."""
    source, rules = file.source, file.rules
    with naming(file.path):
        if alone or source.waves or source.relations:
            return waves_of(source, rules)
        return [replace(without_absent(build(source, rules)), log=None)]


def waves_of(source: Source, rules: Rules) -> list[Network]:
    """Return the layers that the rules ask for, or else all of them, each as a wave."""
    waves = []
    for name in _wave_layers(source, rules.layer):
        alone = replace(source, layers={name: source.layers[name]})
        wave = without_absent(build(alone, rules._replace(layer=None)))
        waves.append(replace(wave, log=None, origin=replace(wave.origin, wave=name)))
    return waves


def _wave_layers(source: Source, layer: LayerChoice) -> list[str]:
    asked = [] if layer is None else _listed(layer)
    if len(asked) == 1 and asked[0] in source.relations:
        return list(source.relations[asked[0]])
    if asked:
        return layers_named(source, asked)
    if source.relations:
        raise AmbiguousError(
            f"Several relations have waves: {some(source.relations, 20)}. "
            f"Choose one with {option('layer')}.",
            ({"layer": name} for name in source.relations),
        )
    names = list(source.waves or source.layers)
    numbered = len({re.sub(r"\d+", "", name) for name in names}) == 1
    return sorted(names, key=by_number) if numbered and not source.waves else names


def _listed_in(wave: Network, source: Source) -> Network:
    """Leave out those whom a roster for all the waves adds to a file that lists its own actors."""
    if source.own_labels is None or source.origin.format in _LISTS_OF_TIES:
        return wave
    return wave.take(np.flatnonzero(among(wave.labels, source.own_labels)))


def _with_doubts(waves: list[Network], sources: list[Source]) -> list[Network]:
    """Say how an actor was read whom a list of ties does not mention in some wave."""
    labels = waves[0].labels.append([wave.labels for wave in waves[1:]]).unique()
    noted = []
    for wave, source in zip(waves, sources, strict=True):
        notes = wave.origin.notes
        if source.origin.format in _LISTS_OF_TIES and not source.absent:
            if unlisted := len(labels.difference(source.actors.index)):
                notes += (
                    f"Read {count(unlisted, 'actor')} of other waves as absent. If they only "
                    f"lack ties, list everyone with {option('actors')}.",
                )
            tied = wave.ties.sum(axis=0) + wave.ties.sum(axis=1) > 0
            if alone := int((wave.answered & ~tied).sum()):
                notes += (f"Read {count(alone, 'actor')} with no tie as present.",)
        noted.append(replace(wave, origin=replace(wave.origin, notes=notes)))
    return noted
