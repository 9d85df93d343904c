"""Hand the options for several networks, or waves, to the library, and record each file read."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import block_diag, csr_array

import stratnet as sn
from stratnet.cli.options import SeveralNetworkOptions
from stratnet.cli.run import Run
from stratnet.core.errors import AmbiguousError, InputError
from stratnet.io.reading import read_covariate
from stratnet.io.source import Source
from stratnet.io.tables import naming
from stratnet.network.building import Rules
from stratnet.network.cohort import everyone
from stratnet.network.network import build
from stratnet.network.overlap import telling_overlap
from stratnet.network.pooling import Shown, dealt_out, names_of, pool, pseudonymised
from stratnet.network.reading import opened
from stratnet.network.wave_files import pooled_waves, waves_by_group
from stratnet.network.waves import all_seen, check_separate, pseudonymised_waves


class People(ABC):
    """The people of a fit, in groups, and the names under which outputs may show them."""

    _groups: dict[str, pd.Index[str]]
    """Each group's labels as its files give them."""
    _present: sn.Network
    """Those who are there at the end, under their real labels."""
    _roster: pd.Series[str]
    """The real label of each actor of the fit, in order, indexed by the label shown."""

    def __init__(self, run: Run, options: SeveralNetworkOptions):
        self._run, self._options, self._sources = run, options, options.each()

    @abstractmethod
    def arguments(self) -> dict[str, Any]:
        """Return the keywords that give these people to :func:`stratnet.population`."""

    def labels(self, actors: list[str]) -> list[str]:
        """Return the names under which outputs show these actors of the input."""
        real = self._present.labels[self._present.positions(actors)]
        return list(self._roster.index[pd.Index(self._roster).get_indexer(real)])

    def covariate(self, name: str, paths: list[Path]) -> csr_array[np.float64]:
        """Return a term's values for all the actors, in order, from one file for each group."""
        self._options.need_one_each(f"--covariate {name}", paths, len(self._groups))
        blocks = []
        for path, source, labels in zip(paths, self._sources, self._groups.values(), strict=False):
            mutual = source.undirected
            blocks.append(read_covariate(path, labels, actors=source.actors, mutual=mutual))
            self._run.record_file(f"covariate {name}", path)
        rows = _pooled_labels(self._groups).get_indexer(pd.Index(self._roster))
        return csr_array(block_diag(blocks, format="csr"))[rows][:, rows]


def _pooled_labels(groups: dict[str, pd.Index[str]]) -> pd.Index[str]:
    each = [f"{name}:" + labels if len(groups) > 1 else labels for name, labels in groups.items()]
    return each[0].append(each[1:])


class Several(People):
    """Networks of different people. If ``hidden``, under pseudonyms."""

    def __init__(self, run: Run, options: SeveralNetworkOptions, *, hidden: bool, ask: bool):
        super().__init__(run, options)
        names = names_of(options.paths)
        files = [opened(**asdict(source)) for source in self._sources]
        real = [_one_network(path, *file) for path, file in zip(options.paths, files, strict=True)]
        if len(names) > 1 and len(options.actors or ()) == 1:
            real = dealt_out(real, [source.own_labels for source, _ in files])
        named = dict(zip(names, real, strict=True))
        if ask:
            check_separate(named)
        self._shown = dict(zip(names, map(Shown, real), strict=True))
        if hidden:
            parts = pseudonymised(real, run.attributes.used)
            renamed = run.attributes.renamed([part.network for part in parts.values()])
            self._shown = {k: Shown(n, parts[k].key) for k, n in zip(parts, renamed, strict=True)}
        shown = self._shown.values()
        self._groups = {name: each.real_labels for name, each in zip(names, shown, strict=True)}
        self._present = pool(named) if len(real) > 1 else real[0]
        labels = _pooled_labels({name: each.network.labels for name, each in self._shown.items()})
        self._roster = pd.Series(_pooled_labels(self._groups), labels)
        for source, network, each in zip(self._sources, real, shown, strict=True):
            run.record("network", network.origin.name, network.origin.sha256)
            run.note_reading(source, each.network)

    def arguments(self) -> dict[str, Any]:
        each = {name: shown.network for name, shown in self._shown.items()}
        return {"networks": each if len(each) > 1 else next(iter(each.values())), "separate": True}

    def previous(self, paths: list[str], layer: list[str] | None) -> sn.Network | list[sn.Network]:
        """Return each network's earlier wave, read in the same way and named alike."""
        self._options.need_one_each("--previous", paths)
        waves = []
        for path, source, shown in zip(paths, self._sources, self._shown.values(), strict=True):
            wave = sn.read(**asdict(replace(source, path=path, layer=layer or source.layer)))
            self._run.record("previous", wave.origin.name, wave.origin.sha256)
            waves.append(shown.named_alike(wave))
        return waves if len(waves) > 1 else waves[0]


def _one_network(path: str, source: Source, rules: Rules) -> sn.Network:
    """Return a file's network. A question about its layers offers them as waves too."""
    with naming(path):
        try:
            return build(source, rules)
        except AmbiguousError as error:
            if "layer" in error.ways[0]:
                doubt = "To follow" if source.waves else "If they are waves, to follow"
                error.args = (f"{error} {doubt} the same people through them, add --waves.",)
            raise


class SeveralWaves(People):
    """The waves of one group or several, pooled wave by wave."""

    def __init__(self, run: Run, options: SeveralNetworkOptions, *, hidden: bool, ask: bool):
        super().__init__(run, options)
        groups = waves_by_group(**asdict(options))
        if not ask and len(groups) == 1:
            raise InputError("Waves are the same people, and --separate is not. Leave one out.")
        if ask and (overlap := telling_overlap({k: waves[0] for k, waves in groups.items()})):
            raise AmbiguousError(
                f"{overlap.sentence()} Files that each hold waves are different groups. If these "
                "are, add --separate. If not, fit each by itself, or put all waves in one file."
            )
        self._groups = {name: all_seen(waves).labels for name, waves in groups.items()}
        self._waves = pooled_waves(groups)
        self._present = self._waves[-1]
        key = _pooled_labels(self._groups).to_series()
        if hidden:
            waves, key = pseudonymised_waves(self._waves, run.attributes.used)
            self._waves = run.attributes.renamed(waves)
        self._roster = key[everyone(self._waves).labels]
        files = (
            [waves[0] for waves in groups.values()] if len(groups) > 1 else list(*groups.values())
        )
        for source, wave in zip(self._sources, files, strict=False):
            run.record("network", wave.origin.name, wave.origin.sha256)
            run.record_reading(source)
        run.say(sn.describe(waves=self._waves).reading())

    def labels(self, actors: list[str]) -> list[str]:
        left = _pooled_labels(self._groups).difference(self._present.labels)
        if gone := [actor for actor in actors if actor in left]:
            raise InputError(
                f"{gone[0]} is not in the last wave, and so cannot leave. Name another."
            )
        return super().labels(actors)

    def arguments(self) -> dict[str, Any]:
        return {"waves": self._waves}
