"""``population``: the shared fit against ergmx, and the per-actor model by size."""

import ergmx
import igraph
import numpy as np
from harness import Row, command, data, show, timed
from scipy import sparse

import stratnet as sn

ERGM = ["edges", "mutual", "ttriple", "ctriple"]


def social(actors):
    """Mean degree 10: ties to neighbours on a ring, and a fifth to anyone."""
    rng, senders = np.random.default_rng(actors), np.repeat(np.arange(actors), 11)
    steps = np.where(
        rng.random(len(senders)) < 0.2,
        rng.integers(actors, size=len(senders)),
        rng.integers(-20, 21, len(senders)),
    )
    ties = sparse.coo_array(
        (np.ones(len(senders)), (senders, (senders + steps) % actors)), (actors, actors)
    )
    return sn.Network.from_matrix(ties, weights="binary")


def fitted(net):
    assert sn.population(net).verdict == "fitted"


def rows():
    for actors, target in ((5_000, "10 s"), (50_000, "linear")):
        net = social(actors)
        yield Row(
            f"`population`, {actors:,} actors",
            timed(lambda n=net: fitted(n), 1, actors < 10_000),
            target,
        )
    slashdot = data("large/soc-Slashdot0902.txt.gz")
    yield command(
        "`stratnet population`, Slashdot",
        "population",
        slashdot,
        "-o",
        "out",
        target="120 s",
        repeats=0,
    )
    net, ours, theirs = social(20_000), [], []
    graph = igraph.Graph(len(net), np.column_stack(net.ties.nonzero()).tolist(), directed=True)
    seconds = timed(lambda: ours.append(sn.population(net, shared=True, terms=ERGM)))
    peer = timed(
        lambda: theirs.append(
            ergmx.ergm(graph, " + ".join(ERGM), estimate="MPLE", eval_loglik=False)
        ),
        1,
        False,
    )
    np.testing.assert_allclose(
        ours[0].terms.coefficient, list(dict(theirs[0].coef).values()), atol=1e-4
    )
    yield Row("MPLE, 20,000 actors", seconds, "50x", "ergmx", peer)


if __name__ == "__main__":
    show(rows())
