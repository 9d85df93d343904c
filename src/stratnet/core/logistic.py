"""Logistic regression on weighted rows."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from stratnet.core.arrays import Bools, Floats


class Logistic(NamedTuple):
    """A fit. If ``separable``, the likelihood has no maximum and the numbers mean nothing."""

    coefficients: Floats
    information: Floats
    separable: bool


def fit_logistic(design: Floats, outcome: Floats, weight: Floats) -> Logistic:
    """Maximise the likelihood by Newton's method. The design must have full rank."""
    sign, coefficients = 2 * outcome - 1, np.zeros(design.shape[1])
    eta = np.zeros(len(design))
    value = weight @ log_expit(eta)
    for _ in range(200):
        missed = expit(-sign * eta)
        information = design.T @ (design * (weight * missed * (1 - missed))[:, None])
        gradient = design.T @ (weight * sign * missed)
        scale = np.sqrt(information.diagonal() + 1e-300)
        step = np.linalg.lstsq(information / np.outer(scale, scale), gradient / scale)[0] / scale
        move = design @ step
        if gradient @ step < 1e-9:
            # Along a separating direction nothing is left to gain, yet the steps stay long.
            return Logistic(coefficients + step, information, bool(abs(move).max() > 0.3))
        while (trial := weight @ log_expit(sign * (eta + move))) < value - 1e-12 * abs(value):
            step, move = step / 2, move / 2
        coefficients, eta, value = coefficients + step, eta + move, trial
    return Logistic(coefficients, information, True)


def independent_columns(design: Floats) -> Bools:
    """Mark each column that is not a combination of those before it."""
    gram = design.T @ design
    scale = np.sqrt(gram.diagonal() + 1e-300)
    gram, keep = gram / np.outer(scale, scale), np.zeros(len(gram), bool)
    for j in range(len(gram)):
        if gram[j, j] > 1e-10:
            keep[j], gram = True, gram - np.outer(gram[j], gram[j]) / gram[j, j]
    return keep
