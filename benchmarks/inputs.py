"""The benchmarks' inputs. Files are written to the working folder, which is a scratch one."""

import os
from functools import cache
from pathlib import Path
from uuid import uuid4

import networkx as nx
import numpy as np
import pandas as pd
from harness import Input, Missing
from scipy import io, sparse
from scipy.special import expit

import stratnet as sn

SEED = 8191
NAMES = np.array(["Amara", "Björn", "Chen", "Dmitri", "Eilís", "Farid", "Grace", "Hana", "Iñigo"])


def shared(label, name):
    """A file under ``$STRATNET_TEST_DATA/data``."""

    def find():
        if not (folder := os.environ.get("STRATNET_TEST_DATA")):
            raise Missing("`STRATNET_TEST_DATA`")
        return Path(folder, "data", name)

    return Input(label, find)


def waves(label, name):
    """The waves of a study under ``time``, with its roster."""
    return shared(label, "time").then(
        lambda at: sn.read_waves(at / f"{name}.csv", actors=at / f"{name}_actors.csv")
    )


def size(count, unit="actors"):
    return Input(f"{count:,} {unit}", lambda: count)


def names(count):
    return pd.Index([f"{NAMES[k % len(NAMES)]} {k:x}" for k in range(count)])


def saved(content, write, suffix=".csv"):
    """Return the new file that ``write(content, path)`` fills."""
    write(content, path := Path(uuid4().hex + suffix).resolve())
    return path


def as_csv(frame, index=False):
    return saved(frame, lambda frame, path: frame.to_csv(path, index=index))


# Networks


def social_ties(actors, degree=10):
    """Ties with log-normal degrees: 60% at random, 20% that close a triad and 20% returned."""
    rng, total = np.random.default_rng(SEED), degree * actors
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
    return pd.DataFrame({"source": codes[kept] // actors, "target": codes[kept] % actors})


@cache
def social(actors, degree=10):
    """A network of such ties, whose actors have names and belong to four teams."""

    def make():
        labels = names(actors)
        ties = social_ties(actors, degree).apply(lambda ends: labels[ends])
        teams = np.random.default_rng(SEED).choice(["north", "east", "south", "west"], actors)
        return sn.Network.from_pandas(ties, actors=pd.DataFrame({"team": teams}, labels))

    return Input(f"{actors:,} actors of degree {degree}", make)


def ring(actors):
    """Mean degree 10: ties to neighbours on a ring, and a fifth to anyone."""

    def make():
        rng, senders = np.random.default_rng(SEED), np.repeat(np.arange(actors), 11)
        far, near = rng.integers(actors, size=len(senders)), rng.integers(-20, 21, len(senders))
        ends = senders, (senders + np.where(rng.random(len(senders)) < 0.2, far, near)) % actors
        ties = sparse.coo_array((np.ones(len(senders)), ends), (actors, actors))
        return sn.Network.from_matrix(ties, weights="binary")

    return Input(f"ring of {actors:,} actors of degree 10", make)


def random_ties(actors, density):
    return (np.random.default_rng(SEED).random((actors, actors)) < density) * (1 - np.eye(actors))


def edges(net):
    ties = net.ties.tocoo()
    return pd.DataFrame({"source": net.labels[ties.row], "target": net.labels[ties.col]})


def edge_file(net):
    return as_csv(edges(net))


def square(net):
    return pd.DataFrame(net.ties.astype(np.int8).toarray(), net.labels, net.labels)


def nominations(net):
    """A survey sheet of each actor's first ten friends."""
    ties = edges(net)
    ties = ties.assign(rank=ties.groupby("source").cumcount() + 1).query("rank <= 10")
    sheet = ties.pivot(index="source", columns="rank", values="target")
    return sheet.add_prefix("Friend ").rename_axis("Name")


def as_igraph(net):
    import igraph

    ends = np.column_stack(net.ties.nonzero()).tolist()
    return igraph.Graph(len(net), ends, directed=True, vertex_attrs={"name": list(net.labels)})


def _numbered(header):
    """Return a writer of ties as pairs of numbers from 1, below ``header``."""

    def write(net, path):
        pairs = np.column_stack(net.ties.nonzero()) + 1
        np.savetxt(path, pairs, "%d", header=header.format(len(net)), comments="")

    return write


WRITERS = {
    "edges": lambda net, path: edges(net).to_csv(path, index=False),
    "edges.parquet": lambda net, path: edges(net).to_parquet(path),
    "edges.xlsx": lambda net, path: edges(net).to_excel(path, index=False),
    "matrix": lambda net, path: square(net).to_csv(path),
    "nominations": lambda net, path: nominations(net).to_csv(path),
    "dl": _numbered("DL n={}\nformat = edgelist1\ndata:"),
    "konect": _numbered("% asym unweighted"),
    "mtx": lambda net, path: io.mmwrite(path, net.ties),
    "pajek": lambda net, path: nx.write_pajek(nx.DiGraph(net.to_networkx().edges), path),
    "graphml": lambda net, path: nx.write_graphml(net.to_networkx(), path),
    "gexf": lambda net, path: nx.write_gexf(net.to_networkx(), path),
    "gml": lambda net, path: nx.write_gml(net.to_networkx(), path),
}


def preferences_file(actors):
    weights = np.random.default_rng(SEED).uniform(0.1, 1, (actors, 4))
    table = pd.DataFrame(weights, names(actors), ["alpha", "beta", "gamma", "delta"])
    return as_csv(table.rename_axis("actor"), index=True)


# Games and weights


def _leads(strategies, rng):
    lead = np.triu(rng.normal(0, 0.4, (strategies, strategies)), 1)
    return lead - lead.T


def chart_file(strategies, nerf=0):
    """A chart of chances to win, with the first strategy's log-odds lowered by ``nerf``."""
    first, labels = nerf * (np.arange(strategies) == 0), names(strategies)
    lead = _leads(strategies, np.random.default_rng(SEED)) - first[:, None] + first
    return as_csv(pd.DataFrame(expit(lead).round(3), labels, labels), index=True)


def ranked_chart_file(strategies):
    """A chart whose strategies differ in strength, so that most of them need a shift."""
    rng, labels = np.random.default_rng(SEED), names(strategies)
    rating = rng.normal(0, 0.4, strategies)
    lead = _leads(strategies, rng) + rating[:, None] - rating
    return as_csv(pd.DataFrame(expit(lead).round(3), labels, labels), index=True)


def patched_files(strategies):
    return [chart_file(strategies), chart_file(strategies, nerf=0.3)]


def match_log(matches, players, strategies=30):
    """A log in which a few players play far more than the rest, mostly with a favourite."""

    def make():
        rng = np.random.default_rng(SEED)
        skill, favourite = rng.normal(size=players), rng.integers(strategies, size=players)
        keen = rng.lognormal(0, 1, players)
        a = rng.choice(players, matches, p=keen / keen.sum())
        b = rng.permutation(a)
        seats = np.stack([a, np.where(a == b, (b + 1) % players, b)])
        others = rng.integers(strategies, size=seats.shape)
        s, t = np.where(rng.random(seats.shape) < 0.7, favourite[seats], others)
        lead = skill[seats[0]] - skill[seats[1]] + _leads(strategies, rng)[s, t]
        (a, b), decks = names(players).to_numpy()[seats], "Deck " + names(strategies)
        log = {"player_a": a, "strategy_a": decks[s], "player_b": b, "strategy_b": decks[t]}
        winner = np.where(rng.logistic(size=matches) < lead, a, b)
        return as_csv(pd.DataFrame({**log, "winner": winner}))

    return Input(f"{matches:,} matches of {players:,} players", make)


def random_weights(count):
    upper = np.triu(np.random.default_rng(SEED).random((count, count)), 1)
    return upper + upper.T


def performances(count):
    return np.random.default_rng(SEED).uniform(-1, 1, count)


def similarities(count):
    return 1 - abs(np.subtract.outer(*[performances(count)] * 2)) / 2


def correlations(count):
    """Those of a year's daily returns, driven by a market and ten sectors."""
    rng = np.random.default_rng(SEED)
    market, sectors = rng.normal(size=250), rng.normal(size=(10, 250))
    returns = rng.random((count, 1)) * market + 0.5 * sectors[rng.integers(10, size=count)]
    matrix = np.corrcoef(returns + rng.normal(size=returns.shape))
    return pd.DataFrame((matrix + matrix.T) / 2, names(count), names(count))


def spec_file(spec):
    """Write a sweep's spec as TOML."""
    lines = [f"{key} = {value!r}" for key, value in spec.items() if not isinstance(value, dict)]
    lines += [f"{t}.{k} = {v!r}" for t in ("fixed", "grid") for k, v in spec.get(t, {}).items()]
    return saved("\n".join(lines), lambda text, path: path.write_text(text), ".toml")
