"""``infer``, against the obvious way to compute the paper's loss."""

import numpy as np
from harness import Row, command, data, random_ties, show, timed
from scipy.optimize import minimize

import stratnet as sn


def enumerated_losses(ties):
    """List all 2^(N-1) rows with NumPy and minimise with L-BFGS. It gives no ranges or tests."""
    n = len(ties)
    rows = ((np.arange(2 ** (n - 1))[:, None] >> np.arange(n - 1)) & 1).astype(float)
    degrees, losses = rows.sum(axis=1), []
    for i in range(n):
        others = np.delete(np.arange(n), i)
        back, among, own = ties[others, i], ties[np.ix_(others, others)], ties[i, others]
        cycles = back * back.sum() + among @ back
        triads = np.einsum("ak,ak->a", rows @ among, rows) - own @ among @ own
        x = np.stack([rows @ back - own @ back, rows @ cycles - own @ cycles, triads])
        y = degrees - own.sum()

        def loss(theta, x=x, y=y):
            gain = np.maximum(theta @ x - y, 0)
            return gain @ gain, 2 * x @ gain

        bounds = [(0, None), (0, None), (None, None)]
        losses.append(minimize(loss, np.zeros(3), jac=True, bounds=bounds).fun)
    return losses


def against_enumeration(density):
    nets = [random_ties(20, density, seed) for seed in (101, 102, 103)]
    ours, theirs = [], []
    seconds = timed(lambda: ours.append([sn.infer(net, deviations="all") for net in nets]))
    peer = timed(lambda: theirs.extend(map(enumerated_losses, nets)), 1, warm=False)
    excess = (np.array(theirs) + 1) / (np.array([f.to_frame().loss for f in ours[0]]) + 1) - 1
    assert excess.min() > -1e-9 and np.median(excess) < 1e-6  # L-BFGS sometimes stops short.
    task = f"`infer`, 20 actors, density {density}"
    return Row(task, seconds / 3, "100x", "NumPy with L-BFGS", peer / 3)


def rows():
    s50 = sn.read(data("networks/s50_w1_edges.csv"), actors=data("networks/s50_w1_nodes.csv"))
    yield Row("`infer`, s50 (50 actors), `all`", timed(lambda: sn.infer(s50)), "0.5 s")
    coleman = sn.datasets.coleman()
    seconds = timed(lambda: sn.infer(coleman, deviations="all"))
    yield Row("`infer`, Coleman (73 actors), `all`", seconds, "60 s")
    for density in (0.1, 0.2, 0.3):
        yield against_enumeration(density)
    demo = ("infer", "dataset:sampson", "-o", "out")
    yield command("The demo command", *demo, target="3 s")
    yield command("The demo command, first run", *demo, target="30 s", cold=True)
    yield command("`stratnet --help`", "--help", target="0.3 s")


if __name__ == "__main__":
    show(rows())
