import networkx as nx
import numpy as np
import pytest

import stratnet as sn
from stratnet.report.text.losses import plain_facts
from stratnet.scenarios.losses import losses


def by_networkx(graph, leavers):
    after = graph.subgraph(set(graph) - set(leavers))
    separated = set()
    for whole in nx.weakly_connected_components(graph):
        pieces = sorted(nx.weakly_connected_components(after.subgraph(whole)), key=len)
        if pieces and len(pieces[-1]) > max([1, *map(len, pieces[:-1])]):
            pieces.pop()
        if len(whole) > 1:
            separated.update(*pieces)
    rows = {}
    for i in after:
        sent, received = after.out_degree(i), after.in_degree(i)
        lost = graph.out_degree(i) - sent, graph.in_degree(i) - received
        if any(lost) or i in separated:
            cut_off = lost[0] > 0 == sent, lost[1] > 0 == received, i in separated
            rows[i] = (*lost, sent, received, *cut_off)
    return rows


@pytest.mark.parametrize("seed", range(20))
def test_the_losses_are_those_that_networkx_counts(seed):
    rng = np.random.default_rng(seed)
    net = sn.Network.from_matrix((rng.random((14, 14)) < 0.09) * rng.choice([0.5, 1], (14, 14)))
    leavers = tuple(rng.choice(net.labels, rng.integers(1, 4), replace=False))
    found = {actor: tuple(row) for actor, *row in losses(net, leavers).itertuples()}
    assert found == by_networkx(net.to_networkx(), leavers)


def test_a_bridge_takes_with_it_those_who_lose_no_tie_themselves():
    net = sn.Network.from_networkx(nx.path_graph("abcdef"))
    assert plain_facts(losses(net, ("c",)), ("c",), undirected=True) == [
        "If c left, 2 people would lose a tie (b and d).",
        "That would cut off 2 people: b and a would be separated from the main component.",
    ]
