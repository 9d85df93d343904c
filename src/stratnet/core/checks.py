"""Checks on arguments that several analyses take."""

from collections.abc import Iterable
from numbers import Integral

from stratnet.core.errors import InputError


def whole(name: str, value: object, least: int, most: int | None = None) -> int:
    """Return a setting that must be a whole number within these limits."""
    number = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if number is None or number < least or (most is not None and number > most):
        limits = f", {least} or more" if most is None else f" from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number{limits}, not {value!r}.")
    return number


def names(given: str | Iterable[str]) -> tuple[str, ...]:
    """Return one name or several, without repeats."""
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))
