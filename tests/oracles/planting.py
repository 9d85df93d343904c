"""Networks with known tastes, by logit revision of one random pair at a time."""

import numpy as np
from numba import njit


@njit(cache=True)
def _revise(reciprocity, closure, group, precision, sweeps, seed):
    np.random.seed(seed)  # noqa: NPY002
    n = len(group)
    ties, links, sent = np.zeros((n, n), np.uint8), np.zeros((n, n), np.uint8), np.zeros(n)
    for _ in range(sweeps * n * n):
        i, k = np.random.randint(n), np.random.randint(n)  # noqa: NPY002
        triads = np.int32(0)
        for other in range(n):
            triads += np.int32(ties[i, other] * links[k, other])
        sent[i] -= ties[i, k]
        gain = reciprocity[i] * ties[k, i] + closure[i] * triads + 0.6 * (group[i] == group[k])
        gain -= 1 + 0.015 * (2 * sent[i] + 1)
        ties[i, k] = i != k and np.random.random() < 1 / (1 + np.exp(-precision * gain))  # noqa: NPY002
        sent[i] += ties[i, k]
        links[i, k] = links[k, i] = ties[i, k] + ties[k, i]
    return ties


def planted(seed, actors=200, mean=0.05, spread=0.12, precision=4.5, sweeps=15):
    """Return ties, groups of 20, and each actor's reciprocity and closure."""
    rng, group = np.random.default_rng(seed), np.arange(actors) // 20
    reciprocity, closure = rng.uniform(0.2, 1, actors), rng.normal(mean, spread, actors)
    ties = _revise(reciprocity, closure, group, precision, sweeps, seed)
    return ties.astype(float), group, reciprocity, closure
