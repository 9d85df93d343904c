"""The files and tables that a sweep names. Each is read once, and known by its content."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from stratnet.core.headers import spare
from stratnet.experiments.metagame import strategies_of
from stratnet.games.matrix import as_read, checked


class Inputs:
    """What has been read so far. ``plain_rates`` reads counts as 0.2.0 did, without shrinking."""

    def __init__(self, folder: Path, plain_rates: bool) -> None:
        self._folder, self._plain_rates = folder, plain_rates
        self._loaded: dict[Any, tuple[Any, str]] = {}
        self.files: list[Path] = []
        self.unshrunk: set[str] = set()
        self.refitted: set[str] = set()
        """With ``plain_rates``, the games that were read as by 0.2.0, and those that cannot be."""

    def load(
        self, name: str, value: Any, settings: Mapping[str, Any], data: Mapping[str, Any]
    ) -> tuple[Any, str]:
        """Return what a setting names, and a hash of its content."""
        is_path = isinstance(value, str | Path)
        names = tuple(strategies_of(settings, data)) if name == "start" else ()
        key = name, str(value) if is_path else id(value), names
        if key not in self._loaded:
            if is_path and not str(value).startswith("dataset:"):
                self.files.append(value := self._folder / value)
            if name == "start":
                self._loaded[key] = _start(value, pd.Index(names))
            elif name in ("matchups", "patch"):
                self._loaded[key] = self._game(name, value)
            else:
                self._loaded[key] = _network(value) if name == "network" else _players(value)
        return self._loaded[key]

    def _game(self, name: str, value: Any) -> tuple[Any, str]:
        game = as_read(value)
        if self._plain_rates and getattr(game, "kind", "chart") != "chart":
            if game.skills is not None:
                self.refitted.add(name)
            elif game.raw is not None:
                from stratnet.games.result import completed

                game = completed(game.raw, game.strategies)[0]
                self.unshrunk.add(name)
        table = checked(game)
        return table, _digest(table.round(9))


def _start(value: Any, names: pd.Index) -> tuple[Any, str]:
    from stratnet.learning.starts import starting_shares

    shares = pd.Series(starting_shares(value, names), names)
    return shares, _digest(shares.round(12).to_frame())


def _players(value: Any) -> tuple[Any, str]:
    from stratnet.learning.players import players_of

    players = players_of(value)
    return players, hashlib.sha256(json.dumps(players.to_dict()).encode()).hexdigest()


def _network(value: Any) -> tuple[Any, str]:
    from stratnet.network.network import as_network
    from stratnet.network.reading import read
    from stratnet.network.writing import edge_list

    net = read(value) if isinstance(value, str | Path) else as_network(value)
    pairs = edge_list(net).sort_values(["source", "target"], ignore_index=True)
    group, choices = spare(["_group", "_choices"], net.attributes.columns).values()
    rules = net.attributes.assign(**{group: net.groups, choices: net.choices}).sort_index()
    return net, _digest(pairs, rules)


def _digest(*tables: pd.DataFrame) -> str:
    text = "".join(table.to_csv(lineterminator="\n") for table in tables)
    return hashlib.sha256(text.encode()).hexdigest()
