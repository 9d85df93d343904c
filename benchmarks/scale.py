"""The whole ``infer`` command on very large networks.

``python benchmarks/scale.py [ACTORS ...]`` times Slashdot, then a made-up network of each size.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from harness import command, data, show
from pyarrow import csv

TIES_PER_ACTOR = 10
TARGETS = {1_000_000: "120 s, 4 GB"}


def social_ties(actors, seed=0):
    """Ties with log-normal degrees: 60% at random, 20% that close a triad and 20% returned."""
    rng = np.random.default_rng(seed)
    total = TIES_PER_ACTOR * actors
    weight = rng.lognormal(0, 1.1, actors)
    ends = np.repeat(np.arange(actors), rng.multinomial(total, weight / weight.sum()))
    # Everyone sends a tie, since an edge list holds no isolates.
    sender = np.sort(np.append(np.arange(actors), rng.choice(ends, total * 6 // 10 - actors)))
    target = rng.choice(ends, len(sender))
    start = np.searchsorted(sender, np.arange(actors + 1))
    degree = np.diff(start)
    first = rng.choice(np.flatnonzero(degree[target]), total * 3 // 10)
    second = start[target[first]] + rng.integers(degree[target[first]])
    back = rng.choice(len(sender), total // 5, replace=False)
    pairs = np.hstack(
        [[sender, target], [target[back], sender[back]], [sender[first], target[second]]]
    )
    codes = (pairs[0] * actors + pairs[1])[pairs[0] != pairs[1]]
    kept = np.sort(np.unique(codes, return_index=True)[1])[:total]
    return pa.table({"source": codes[kept] // actors, "target": codes[kept] % actors})


def rows(sizes):
    slashdot = data("large/soc-Slashdot0902.txt.gz")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ties.csv")
        csv.write_csv(social_ties(5000), path)
        command("Compile", "infer", path, "-o", "out", repeats=0)
        yield command(
            "infer, Slashdot", "infer", slashdot, "-o", "out", target="15 s, 2 GB", repeats=0
        )
        for actors in sizes:
            csv.write_csv(ties := social_ties(actors), path)
            task = f"infer, {actors:,} actors and {len(ties):,} ties"
            yield command(
                task, "infer", path, "-o", "out", target=TARGETS.get(actors, ""), repeats=0
            )


if __name__ == "__main__":
    show(rows([int(size) for size in sys.argv[1:]] or [100_000, 1_000_000]))
