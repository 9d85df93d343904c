"""Other ways to do stratnet's work, as a careful user would write them."""

import warnings
from contextlib import suppress
from importlib import import_module

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp, minimize

AGENTS, STRATEGIES, ROUNDS, TEMPERATURE = 2500, 50, 1000, 0.01
OFFSETS = (-3, -2, -1, 1, 2, 3)
ERGM = ["edges", "mutual", "ttriple", "ctriple"]


def load():
    """Import whichever peers are installed, so that no peer's time includes its import."""
    for name in ("ergmx", "fast_tmfg", "igraph", "mesa_model"):
        with suppress(ModuleNotFoundError):
            import_module(name)
    warnings.filterwarnings("ignore", "One or more unknown entities")  # igraph, on accents in GML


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


def same_losses(fit, losses):
    excess = (np.array(losses) + 1) / (fit.to_frame().loss + 1) - 1
    return excess.min() > -1e-9 and excess.median() < 1e-6  # L-BFGS sometimes stops short.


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


def same_gains(best, gains):
    return np.allclose(best.gain, gains, rtol=1e-3, atol=1e-3)


def in_ergmx(graph):
    import ergmx

    return ergmx.ergm(graph, " + ".join(ERGM), estimate="MPLE", eval_loglik=False)


def same_coefficients(population, fit):
    return np.allclose(population.terms.coefficient, list(dict(fit.coef).values()), atol=1e-4)


def in_fast_tmfg(weights):
    from fast_tmfg import TMFG

    return TMFG().fit_transform(pd.DataFrame(weights), "unweighted_sparse_W_matrix")


def in_igraph(constructor, *args, **options):
    """Return the work ``igraph.Graph.constructor(input, ...)``."""

    def work(first):
        from igraph import Graph

        first = first if isinstance(first, int) else str(first)
        return getattr(Graph, constructor)(first, *args, **options)

    return work


def describe_igraph(graph):
    return graph.reciprocity(), graph.transitivity_undirected(), graph.degree(mode="out")


def in_mesa(matchups):
    from mesa_model import Metagame

    model = Metagame(matchups)
    for _ in range(ROUNDS):
        model.step()


def in_numpy(matchups):
    rng, everyone = np.random.default_rng(0), np.arange(AGENTS)
    skill, peer_weight = rng.random((2, AGENTS))
    strategy = rng.integers(STRATEGIES, size=AGENTS)
    wins, games = np.zeros((2, AGENTS, STRATEGIES), np.float32)
    own_weight = (1 - peer_weight) / TEMPERATURE
    own = np.repeat(own_weight[:, None] / 2, STRATEGIES, axis=1).astype(np.float32)
    pull = (peer_weight / 6 / TEMPERATURE).astype(np.float32)
    for _ in range(ROUNDS):
        score = own.copy()
        for offset in OFFSETS:
            score[everyone, np.roll(strategy, offset)] += pull
        score -= score.max(axis=1, keepdims=True)
        odds = np.exp(np.maximum(score, -60, out=score), out=score).cumsum(axis=1)
        strategy = (odds > rng.random((AGENTS, 1), np.float32) * odds[:, -1:]).argmax(axis=1)
        a, b = rng.permutation(AGENTS).reshape(2, -1)
        mine, theirs = (
            skill[a] * matchups[strategy[a], strategy[b]],
            skill[b] * matchups[strategy[b], strategy[a]],
        )
        winners = np.where(rng.random(len(a)) * (mine + theirs) < mine, a, b)
        wins[winners, strategy[winners]] += 1
        played = everyone, strategy
        games[played] += 1
        own[played] = own_weight * (wins[played] + 0.5) / (games[played] + 1)
