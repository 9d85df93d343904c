"""Checks on arguments that several analyses take."""

from collections.abc import Iterable
from math import nan
from numbers import Integral
from typing import Any

import psutil

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError, LimitError
from stratnet.core.options import option

_WIDEST = 1e30
MOST = 10**18
"""The largest count. Kernels hold counts in 64 bits."""
MOST_DRAWS = 1_000_000
"""The most networks to draw from a fit. The statistics of each stay in memory."""
MOST_WORKERS = 1024
LARGEST = 1e12
"""The largest amount. Beside much more, rounding would swallow the cost of a tie, which is 1."""


def whole(name: str, value: object, least: int, most: int | None = MOST) -> int:
    """Return a setting that must be a whole number within these limits."""
    number = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if number is None or number < least or (most is not None and number > most):
        limits = f", {least} or more"
        if most is not None and (most < MOST or (number or 0) > most):
            limits = f" {span(least, most)}"
        raise InputError(f"{spelled(name)} must be a whole number{limits}, not {value!r}.")
    return number


def any_seed(value: object) -> int:
    """Return a seed, which may have any number of digits."""
    return whole("seed", value, 0, None)


def amount(name: str, value: Any, least: float = -LARGEST, most: float = LARGEST) -> float:
    """Return a setting that must be a number within these limits."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = nan
    if not least <= number <= most:
        raise InputError(f"{spelled(name)} must be a number {span(least, most)}, not {value!r}.")
    return number


def check_memory(needed: int, fewer: str) -> None:
    """Refuse work that needs more bytes than are free, and say what to use fewer of."""
    if needed > (free := psutil.virtual_memory().available):
        raise LimitError(
            f"This run needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            f"free. Use fewer {fewer}."
        )


def check_scale(what: str, numbers: Floats) -> None:
    """Refuse numbers whose squares and sums, as in a variance, would leave a float's range."""
    if (most := abs(numbers).max(initial=0)) and not 1 / _WIDEST <= most <= _WIDEST:
        raise InputError(
            f"{what} reaches {most:g}, but its largest value must be {span(1 / _WIDEST, _WIDEST)}. "
            "Give it in other units."
        )


def span(least: float, most: float) -> str:
    """Return two limits as ``from 0 to 1,000``, or as ``from 0 to 1e12`` if they are long."""
    low, high = (f"{x:,.9g}".replace("e+0", "e").replace("e+", "e") for x in (least, most))
    return f"from {low} to {high}"


def spelled(name: str) -> str:
    """Return a setting's name as the subject of a sentence."""
    return option(name).rstrip("=")


def names(given: str | Iterable[str]) -> tuple[str, ...]:
    """Return one name or several, without repeats."""
    return (given,) if isinstance(given, str) else tuple(dict.fromkeys(given))
