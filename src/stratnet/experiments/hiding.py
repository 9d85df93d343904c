"""What a sweep shows under pseudonyms, in place of the names of files and attributes."""

from collections.abc import Collection, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from stratnet.core.options import option

_ATTRIBUTES = "same", "max_ties"


class Aliases:
    """Numbers the files, which the settings in ``data`` name, and the attributes, as they come."""

    def __init__(self, data: Collection[str]) -> None:
        self._data = data
        self._numbers: dict[str, dict[object, int]] = {"file": {}, "column": {}}

    def of(self, setting: str, value: Any) -> Any:
        """Return a setting's value as tables and reports show it."""
        if _is_attribute(setting, value):
            kind = "column"
        elif setting in self._data and value is not None and str(value) != "none":
            kind = "file"
        else:
            return value
        known = self._numbers[kind]
        key = str(value) if isinstance(value, str | Path) else id(value)
        return f"{kind}{known.setdefault(key, len(known) + 1)}"


def _is_attribute(setting: str, value: Any) -> bool:
    return setting in _ATTRIBUTES and isinstance(value, str)


def names_attributes(settings: Mapping[str, Any]) -> bool:
    """Whether any of these settings is the name of an attribute."""
    return any(_is_attribute(*each) for each in settings.items())


def digested(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return settings with a hash for each attribute's name, which is the same in any spec."""
    return {
        name: sha256(value.encode()).hexdigest()[:32] if _is_attribute(name, value) else value
        for name, value in settings.items()
    }


def withheld() -> str:
    """Return what is kept of a failed run's error, which may name anything."""
    return (
        "The cause is left out, since it may hold real names. To see it, run the sweep into "
        f"another folder without {option('pseudonyms', True)}."
    )
