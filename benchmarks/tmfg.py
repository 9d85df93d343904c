"""``tmfg`` against fast-tmfg, and the coin builder."""

import numpy as np
import pandas as pd
from fast_tmfg import TMFG
from harness import Row, show, timed

import stratnet as sn
from stratnet.metagame.coins import coin_tmfg

SIZE = 2500


def rows():
    rng = np.random.default_rng(0)
    upper, r = np.triu(rng.random((SIZE, SIZE)), 1), rng.uniform(-1, 1, SIZE)
    w = upper + upper.T
    seconds, frame = timed(lambda: sn.tmfg(w), 5), pd.DataFrame(w)
    peer = timed(lambda: TMFG().fit_transform(frame, "unweighted_sparse_W_matrix"), 1, warm=False)
    yield Row("`tmfg`, 2,500 vertices", seconds, "40x", "fast-tmfg", peer)
    for name, other in (("0/1", w.round()), ("similarity", 1 - abs(r[:, None] - r) / 2)):
        time = timed(lambda m=other: sn.tmfg(m))
        yield Row(f"`tmfg`, {name} weights", time, "0.33x", "random weights", seconds)
    for size in (SIZE, 10**6):
        spread = rng.uniform(-0.5, 0.5, size)
        for name, values in (("spread", spread), ("+1 or -1", np.sign(spread))):
            time = timed(lambda v=values: coin_tmfg(v, 1), 1)
            yield Row(f"Coin trust, {size:,} agents, performance {name}", time)


if __name__ == "__main__":
    show(rows())
