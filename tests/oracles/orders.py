"""The population model from its definition, one dense choice at a time."""

import numpy as np


def statistics(ties, i, kappa):
    """Return, for every target, the three terms after diminishing returns."""
    counts = np.array([ties[:, i], ties @ ties[:, i], ties[i] @ (ties + ties.T)])
    return ((1.0 + counts) ** kappa - 1) / (2.0**kappa - 1)


def choices(start, free, changes):
    """Yield each change in turn: the ties before it, its sender, its target and the candidates."""
    ties, free = start.copy(), free.copy()
    for i, k in changes:
        yield ties, i, k, free[i] & (ties[i] == ties[i, k])
        ties[i, k], free[i, k] = 1 - ties[i, k], False


def log_likelihood(start, free, changes, motives, popularity, pair, kappa, phi=0, retention=0):
    """Return the log chance of these choices in this order. ``pair`` is the covariates' part."""
    total = 0.0
    for ties, i, k, candidates in choices(start, free, changes):
        worth = motives[i] @ statistics(ties, i, kappa) + pair[i]
        odds = -phi * worth - retention if ties[i, k] else popularity + worth
        total += odds[k] - np.logaddexp.reduce(odds[candidates])
    return total


def undirected_log_likelihood(start, changes, motives, popularity, pair, kappa, phi, retention):
    """Return the log chance that these initiators make these changes in this order."""
    ties, free, total = start.copy(), ~np.eye(len(start), dtype=bool), 0.0
    for i, k in changes:
        worth = motives[i, 2] * ((1.0 + ties[i] @ ties) ** kappa - 1) / (2.0**kappa - 1) + pair[i]
        odds = -phi * worth - retention if ties[i, k] else popularity + worth
        total += odds[k] - np.logaddexp.reduce(odds[free[i] & (ties[i] == ties[i, k])])
        if ties[i, k]:
            total += np.log(start[i].sum() / start.sum())
        else:
            total += popularity[i] - np.logaddexp.reduce(popularity)
        ties[i, k] = ties[k, i] = 1 - ties[i, k]
        free[i, k] = free[k, i] = False
    return total


def log_chances(size, contacts, motives, popularity, pair, kappa):
    """Return, by pair, the log chance of each first contact with someone who was seen before."""
    ties, seen, found = np.zeros((size, size)), np.zeros(size, bool), {}
    for time in np.unique(contacts[:, 2]):
        now = contacts[contacts[:, 2] == time, :2]
        for i, k in now:
            if seen[k] and not ties[i, k]:
                odds = popularity + motives[i] @ statistics(ties, i, kappa) + pair[i]
                candidates = seen & (ties[i] == 0) & (np.arange(size) != i)
                found[i, k] = odds[k] - np.logaddexp.reduce(odds[candidates])
        ties[now[:, 0], now[:, 1]], seen[now] = 1, True
    return found
