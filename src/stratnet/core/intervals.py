"""Confidence intervals for means."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

Z95 = 1.959964
"""The standard errors that a normal 95% interval reaches to each side."""


def student(freedom: Any, level: float = 0.95) -> Any:
    """Return the standard errors that Student's interval reaches to each side."""
    return stdtrit(freedom, (1 + level) / 2)


def margin(*samples: ArrayLike, level: float = 0.95) -> float:
    """Return half the interval of one sample's mean or, by Welch, of a difference of two."""
    values = [np.asarray(sample, float) for sample in samples]
    sizes = np.array([len(each) for each in values])
    errors = np.array([each.var(ddof=1) for each in values]) / sizes
    if not errors.any():
        return 0.0
    freedom = errors.sum() ** 2 / (errors**2 / (sizes - 1)).sum()
    return float(student(freedom, level) * np.sqrt(errors.sum()))
