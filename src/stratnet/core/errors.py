"""The one family of errors. Each message names the cause and the fix."""

from collections.abc import Iterable


class StratnetError(Exception):
    """Something that the user can put right."""


class InputError(StratnetError, ValueError):
    """A file, a value or a setting that cannot be used as given."""


class LimitError(StratnetError):
    """Work that is past a stated limit of size or steps."""


class AmbiguousError(InputError):
    """A file that can be read in several ways. ``ways`` holds the keywords that give each."""

    def __init__(self, message: str, ways: Iterable[dict[str, object]] = ()) -> None:
        super().__init__(message)
        self.ways = tuple(ways)
