"""Name a setting as its reader would type it: a keyword in Python, an option in a shell."""

import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

_IN_SHELL = ContextVar("in_shell", default=False)


@contextmanager
def in_shell(typed_there: bool = True) -> Iterator[None]:
    """Make :func:`option` spell settings as the command line does, or with False as keywords."""
    token = _IN_SHELL.set(typed_there)
    try:
        yield
    finally:
        _IN_SHELL.reset(token)


def option(keyword: str, value: object = None, *, flag: str | None = None) -> str:
    """Return ``max_ties=5`` to a Python caller, and ``--max-ties 5`` to a user of the command.

    Without a value, return the name alone. True and False stand for a switch and its ``--no-``
    form, and a list for a repeated option. ``flag`` is for an option not named after its keyword.
    """
    if not _IN_SHELL.get():
        return f"{keyword}=" if value is None else f"{keyword}={value!r}"
    flag = flag or f"--{'no-' if value is False else ''}{keyword.replace('_', '-')}"
    if value is None or isinstance(value, bool):
        return flag
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{flag} {_quoted(str(each))}" for each in values)


def _quoted(text: str) -> str:
    """Prefer double quotes: cmd.exe knows no others, and sh and PowerShell take both."""
    if shlex.quote(text) == text or re.search(r'[$`"!]|\\(\\|\n|$)', text):
        return shlex.quote(text)
    return f'"{text}"'


def options(keywords: Mapping[str, object]) -> str:
    """Return several settings, as they would stand in one call or on one command line."""
    return (" " if _IN_SHELL.get() else ", ").join(option(*each) for each in keywords.items())
