"""Ties that come and go, as waves or a log, so that those that never coexist stay apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import product
from math import inf, isnan
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stratnet.core.arrays import Floats
from stratnet.io.formats.parts import ALWAYS, Ties, layer
from stratnet.io.source import Origin, Source, check_size

Spell: TypeAlias = tuple[float, float]
"""The first and last moments of a stretch of time. Both belong to it."""
MOST_WAVES = 100
_MOST_IN_ALL_WAVES = 20_000_000


@dataclass(slots=True)
class Clock:
    """A file's times as numbers. If it has dates, they are seconds since 1970."""

    dated: bool = False
    stepped: bool = False
    """Whether time moves in whole steps, each of them a wave."""
    names: dict[float, str] = field(default_factory=dict)

    def read(self, word: str) -> float:
        """Return the moment of a number or an ISO date."""
        try:
            moment = float(word)
        except ValueError:
            date = datetime.fromisoformat(word.strip())
            moment = date.replace(tzinfo=date.tzinfo or UTC).timestamp()
            self.dated, self.names[moment] = True, word.strip()
        if isnan(moment):
            raise ValueError(f"{word!r} is not a time")
        return moment

    def beside(self, word: str, side: float) -> float:
        """Return the nearest moment towards ``side``, for a bound that is left out of its spell."""
        moment = float(np.nextafter(self.read(word), side))
        self.names[moment] = f"{'after' if side > 0 else 'before'} {word}"
        return moment

    def name(self, moment: float) -> str:
        """Name a wave."""
        return self.names.get(moment) or repr(float(moment)).removesuffix(".0")

    def has_waves(self, moments: Floats) -> bool:
        """Say whether ties were seen on a few occasions, rather than logged one by one."""
        occasions = len(np.unique(moments))
        return occasions <= MOST_WAVES and (self.stepped or 2 * occasions <= len(moments))

    def steps(self, moments: Floats) -> Floats:
        """Return these moments in order, and the whole steps between them if they are few."""
        if self.stepped and len(moments) and moments[-1] < moments[0] + MOST_WAVES:
            return np.union1d(moments, np.arange(np.ceil(moments[0]), moments[-1]))
        return moments

    def times(self, moments: Floats) -> NDArray[Any]:
        """Return moments as a log holds them."""
        if not self.dated:
            return moments
        return pd.to_datetime((moments * 1000).round(), unit="ms").to_numpy()


def overlap(*lives: Sequence[Spell]) -> list[Spell]:
    """Return the spells that a tie and its actors share. A life with no spells is endless."""
    shared = [ALWAYS]
    for life in filter(None, lives):
        if any(start > end for start, end in life):
            raise ValueError("a spell ends before it starts")
        check_size(ties=len(shared) * len(life))
        pairs = product(shared, life)
        shared = [(lo, hi) for (a, b), (c, d) in pairs if (lo := max(a, c)) <= (hi := min(b, d))]
    if any(start == inf or end == -inf for start, end in shared):
        raise ValueError("a spell lies beyond all time")
    return shared


def source_of(
    actors: pd.DataFrame, relations: Mapping[str, Ties], clock: Clock, notes: Sequence[str]
) -> Source:
    """Return ties as they are if they all coexist, contacts as a log, and spells as waves."""
    starts, ends = (np.concatenate([t[f] for t in relations.values()]) for f in ("start", "end"))
    if starts.max(initial=-np.inf) <= ends.min(initial=np.inf):
        source = Source(actors, {name: layer(ties) for name, ties in relations.items()})
    elif (starts == ends).all() and not clock.has_waves(starts):
        logs = {name: layer(ties, clock.times(ties["start"])) for name, ties in relations.items()}
        source = Source(actors, logs)
    else:
        moments = np.unique(np.append(starts, ends))
        moments = moments[np.isfinite(moments)]
        if (starts < ends).any():
            moments = clock.steps(moments)
        source = waves_of(actors, relations, clock, moments)
    return replace(source, origin=Origin(notes=(*notes, *source.origin.notes)))


def waves_of(
    actors: pd.DataFrame, relations: Mapping[str, Ties], clock: Clock, moments: Floats
) -> Source:
    """Return a layer for each relation at each moment, with the ties that hold just then."""
    spells = sum(map(len, relations.values()))
    most = min(MOST_WAVES, max(1, _MOST_IN_ALL_WAVES // (spells + 1)))
    if all((ties["start"] == ties["end"]).all() for ties in relations.values()):
        most = MOST_WAVES
    note = "Ties come and go, so each wave holds those of one time."
    if len(moments) > most:
        note += f" Of {len(moments):,} times, {most} were taken at even steps back from the last."
        moments = moments[np.linspace(len(moments) - 1, 0, most).round().astype(int)[::-1]]
    waves = {}
    for (relation, ties), moment in product(relations.items(), moments):
        name = f"{relation} {clock.name(moment)}" if len(relations) > 1 else clock.name(moment)
        waves[name] = layer(ties[(ties["start"] <= moment) & (moment <= ties["end"])])
    source = Source(actors, waves, Origin(notes=(note,)))
    if len(relations) == 1:
        return replace(source, waves=tuple(waves))
    series = {own: tuple(f"{own} {clock.name(at)}" for at in moments) for own in relations}
    return replace(source, relations=series)
