"""Stability, best response and the dynamics."""

import numpy as np
from harness import Row, command, data, random_ties, show, timed
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

import stratnet as sn


def milp_gains(ties, reciprocity, cycles, closure):
    """Each actor's best gain from one linearised programme over every tie and link."""
    n, gains = len(ties), []
    first, second = np.nonzero(np.triu(ties + ties.T))
    links = closure * (ties + ties.T)[first, second]
    ends = [sparse.eye_array(n).tocsr()[end] for end in (first, second)]
    both = sparse.eye_array(len(links))
    rows = sparse.block_array([[-ends[0], both], [-ends[1], both], [ends[0] + ends[1], -both]])
    limits = LinearConstraint(rows, ub=np.repeat([0, 0, 1], len(links)))
    for i in range(n):
        back = ties[:, i]
        alone = reciprocity * back + cycles * (back * back.sum() + ties @ back) - 1
        top = np.append(np.arange(n) != i, np.ones(len(links)))
        whole = np.arange(len(top)) < n
        best = milp(
            -np.append(alone, links), constraints=limits, integrality=whole, bounds=Bounds(0, top)
        )
        gains.append(-best.fun - alone @ ties[i] - closure * ties[i] @ ties @ ties[i])
    return gains


def against_milp(closure):
    ties, motives = random_ties(100, 0.07, seed=11), (0.8, 0.3, closure)
    wants, ours, theirs = sn.Preferences.from_motives(*motives), [], []
    seconds = timed(lambda: ours.append(sn.best_response(ties, wants)))
    peer = timed(lambda: theirs.extend(milp_gains(ties, *motives)), 1, warm=False)
    np.testing.assert_allclose(ours[0].gain, theirs, rtol=1e-3, atol=1e-3)
    return Row(f"`best_response`, 100 actors, closure {closure}", seconds, "20x", "HiGHS", peer)


def verdicts(name, net, wants, target, expected):
    found = []
    seconds = timed(lambda: found.append(sn.stability(net, wants)))
    assert (found[0].nash, found[0].pairwise_nash) == (expected, expected)
    return Row(f"`stability`, {name}", seconds, target)


def snap(name):
    senders, receivers = np.loadtxt(data(f"large/{name}.txt.gz"), dtype=int).T
    size = max(senders.max(), receivers.max()) + 1
    return sn.Network.from_matrix(
        sparse.coo_array((np.ones(len(senders)), (senders, receivers)), (size, size))
    )


def rows():
    for name, file, target in (
        ("email-Eu-core", "email-Eu-core", "2 s"),
        ("Slashdot", "soc-Slashdot0902", "30 s"),
    ):
        net = snap(file)
        for beta in (-0.5, 0.1):
            yield verdicts(
                f"{name}, beta {beta}", net, sn.Preferences(2, beta, 1, 0.5), target, False
            )
    side = np.arange(500) < 250
    bipartite = (side[:, None] != side).astype(float)
    yield verdicts(
        "stable bipartite, 500 actors", bipartite, sn.Preferences(1, -40, 1, 0.5), "5 s", True
    )
    star = np.zeros((500, 500))
    star[0, 1:] = star[1:, 0] = 1
    yield verdicts("stable star, 500 actors", star, sn.Preferences(2, -200, 1, 0.5), "5 s", True)
    for closure in (-0.3, 0.1):
        yield against_milp(closure)

    wants, runs = sn.Preferences.from_motives(0.8, 0, 0.1), []
    seconds = timed(
        lambda: runs.append(sn.form(1000, wants, noise=0.18, quadratic_cost=0.01, rounds=50))
    )
    rate, degree = 50 * 1000 * 999 / seconds / 1e6, runs[0].network.ties.nnz / 1000
    task = (
        f"`form`, logit, 1,000 actors of degree {degree:.0f}: {rate:.0f} million revisions a second"
    )
    yield Row(task, seconds, "5 million")
    options = ("--alpha", 2, "--beta", -0.5, "--gamma", 1, "--delta", 0.5, "-o", "out")
    yield command("`stratnet stability`, Sampson", "stability", "dataset:sampson", *options)
    yield command("`stratnet form`, 50 actors", "form", "--actors", 50, *options)


if __name__ == "__main__":
    show(rows())
