"""The networks that a population is given, as waves with their groups side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.core.prose import count
from stratnet.inference.population.settings import PopulationSettings
from stratnet.network.network import Network, as_network
from stratnet.network.pooling import pool
from stratnet.network.waves import check_separate

_WEIGHTS = "The model takes ties as present or absent, so every tie counted as 1."


def waves_given(
    networks: Any, previous: Any, waves: Sequence[Any] | None, separate: bool
) -> list[Network]:
    """Return one network for each wave."""
    if waves is None:
        waves = [networks] if previous is None else [previous, networks]
    elif not _several(waves) or len(waves) < 2:
        raise InputError(f"{option('waves')} needs a list of two waves or more, in order.")
    names = next((list(wave) for wave in reversed(waves) if isinstance(wave, Mapping)), None)
    groups = [_named(wave, names) for wave in waves]
    if len(waves) == 1 and not separate:
        check_separate(groups[0])
    if len(set(map(len, groups))) > 1 and not all(isinstance(wave, Mapping) for wave in waves):
        raise _uneven(len(groups[0]), len(groups[-1]))
    several = len({name for each in groups for name in each}) > 1 and max(map(len, groups)) > 1
    joined = [pool(each) if several else next(iter(each.values())) for each in groups]
    for number, (earlier, later) in enumerate(pairwise(joined), 1):
        if not earlier.labels.isin(later.labels).any():
            raise InputError(
                f"The earlier wave has none of these actors (waves {number} and {number + 1}). "
                "Use the same labels."
            )
    return joined


def notes_on(
    waves: list[Network], roster: Network, settings: PopulationSettings
) -> tuple[str, ...]:
    """Say what of the data the model does not use."""
    notes = [_WEIGHTS] if any(wave.weighted for wave in waves) else []
    if gone := int((~waves[0].labels.isin(roster.labels)).sum()):
        notes.append(f"{count(gone, 'actor')} of the first wave left before making any choice.")
    if settings.undirected and not settings.previous and roster.log is not None:
        notes.append(
            "The times of undirected ties were not used. "
            f"To follow them, cut the log into waves with {option('window')}."
        )
    return tuple(notes)


def _several(networks: Any) -> bool:
    """Whether this is a collection of networks, and not the rows of one matrix."""
    return isinstance(networks, list | tuple) and not (
        networks and isinstance(networks[0], list | tuple) and _is_row(networks[0])
    )


def _is_row(items: Sequence[Any]) -> bool:
    return all(map(np.isscalar, items))


def _named(wave: Any, names: list[Any] | None) -> dict[str, Network]:
    """Return a wave's groups by name. Those in a list take ``names``, or else numbers."""
    if not isinstance(wave, Mapping):
        each = wave if _several(wave) else [wave]
        if names and len(names) != len(each):
            raise _uneven(len(each), len(names))
        wave = dict(zip(names or range(1, len(each) + 1), each, strict=True))
    if not wave:
        raise InputError("Give at least one network.")
    return {str(name): as_network(network) for name, network in wave.items()}


def _uneven(earlier: int, later: int) -> InputError:
    return InputError(f"There are {earlier} earlier waves for {later} networks. Give one each.")


def unweighted(wave: Network) -> Network:
    """Return a wave in which every tie counts as 1."""
    return replace(wave, ties=csr_array(wave.ties.ceil())) if wave.weighted else wave
