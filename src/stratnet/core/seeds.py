"""Seeds, and random numbers that are a pure function of a counter."""

import numpy as np

from stratnet.core.checks import any_seed
from stratnet.core.kernels import subkernel


def generator(seed: int, *stream: int) -> np.random.Generator:
    """Return the random stream of a seed, or one of its independent side streams."""
    return np.random.default_rng([any_seed(seed), *stream])


@subkernel
def mix(z: np.uint64) -> np.uint64:
    """Scramble a counter as SplitMix64 does, so that a stream costs nothing to start."""
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@subkernel
def uniform(counter: np.uint64) -> float:
    """Return the number in [0, 1) that a counter stands for."""
    return float(np.int64(mix(counter) >> np.uint64(11))) * 2.0**-53
