"""What ``--pseudonyms`` hides among a command's options."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import stratnet as sn

HIDDEN = "hidden"
_OF_THE_FILE = ("layer", "previous_layer", "columns", "groups")
_CATEGORIES, _NUMBERS = ("same", "kinds", "groups"), ("difference", "receiver", "max_ties")
_POOLED = "network"


def without_names(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return settings without the values that quote a file's layers and headers."""
    return {k: HIDDEN if v and k in _OF_THE_FILE else v for k, v in settings.items()}


class Attributes:
    """The attributes that some settings use, and their names in outputs: ``column1`` and so on."""

    def __init__(self, settings: Mapping[str, Any]):
        self._settings = settings
        self.used = self._named_by(_CATEGORIES + _NUMBERS)
        own = [name for name in self.used if name != _POOLED]
        self._shown = {name: f"column{k}" for k, name in enumerate(own, 1)}

    def _named_by(self, keys: Sequence[str]) -> list[str]:
        values = [self._settings.get(key) for key in keys]
        each = [name for v in values for name in (v if isinstance(v, list) else [v])]
        return list(dict.fromkeys(name for name in each if isinstance(name, str)))

    def settings(self) -> dict[str, Any]:
        """Return the settings with each attribute under its new name."""

        def shown(value: Any) -> Any:
            return (
                [*map(shown, value)] if isinstance(value, list) else self._shown.get(value, value)
            )

        columns = _CATEGORIES + _NUMBERS
        return {k: shown(v) if k in columns else v for k, v in self._settings.items()}

    def renamed(self, networks: Sequence[sn.Network]) -> list[sn.Network]:
        """Rename the attributes of pseudonymised networks.

        A number that only tells kinds of people apart, such as a postcode, becomes a code too.
        """
        import pandas as pd

        from stratnet.network.surveys import coded

        stacked = pd.concat([network.attributes for network in networks], ignore_index=True)
        for name in {*stacked.columns} - {*self._named_by(_NUMBERS)}:
            stacked[name] = coded(pd.factorize(stacked[name])[0])
        stacked, renamed = stacked.rename(columns=self._shown), []
        for network in networks:
            own, stacked = stacked.iloc[: len(network)], stacked.iloc[len(network) :]
            renamed.append(replace(network, attributes=own.set_axis(network.labels)))
        return renamed
