"""The studies that need no data, at the paper's size, and the random models behind them."""

import networkx as nx
from harness import Row, command, show, timed

import stratnet as sn


def against_networkx(task, ours, peer, theirs):
    return Row(task, timed(ours), peer=peer, peer_seconds=timed(theirs, 1, warm=False))


def rows():
    for name in ("motifs", "attachment", "small-world"):
        line = ["reproduce", name, "-o", "out"]
        yield command(f"`reproduce {name} --quick`", *line, "--quick", repeats=1)
        yield command(f"`reproduce {name}`", *line, target="60 s", repeats=1)
    yield command("`phases`", "phases", "-o", "out", repeats=1)
    yield against_networkx(
        "`preferential_attachment`, 100,000 actors, 400,000 ties",
        lambda: sn.generators.preferential_attachment(100_000),
        "NetworkX, undirected",
        lambda: nx.barabasi_albert_graph(100_000, 4, seed=0),
    )
    yield against_networkx(
        "`small_world`, 100,000 actors, 400,000 ties",
        lambda: sn.generators.small_world(100_000, 2, 0.3),
        "NetworkX, undirected",
        lambda: nx.watts_strogatz_graph(100_000, 8, 0.3, seed=0),
    )


if __name__ == "__main__":
    show(rows())
