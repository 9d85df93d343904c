"""Figures of networks and fits.

Each function draws on ``ax`` if it is given one, and returns the matplotlib ``Figure``, which
shows in Jupyter and is saved with ``savefig("name.png")``, ``.svg`` or ``.pdf``.
"""

from stratnet.report.plot.changes import stability, what_if
from stratnet.report.plot.counts import leanings, triads
from stratnet.report.plot.estimates import (
    degree_fit,
    differences,
    distribution,
    goodness,
    intervals,
    motives,
    terms,
)
from stratnet.report.plot.graph import layers, network
from stratnet.report.plot.phase_diagram import phases, regions
from stratnet.report.plot.plane import preferences
from stratnet.report.plot.real_game import adjustment, chart, equilibrium, patch
from stratnet.report.plot.runs import agreement, degrees, gains, history, totals
from stratnet.report.plot.simulation import (
    clusters,
    diversity,
    matchups,
    mixing,
    ndcg,
    peer_weight,
    performance,
    skill,
    trust,
    usage,
)
from stratnet.report.plot.sweeps import heatmap, sweep

__all__ = [
    "adjustment",
    "agreement",
    "chart",
    "clusters",
    "degree_fit",
    "degrees",
    "differences",
    "distribution",
    "diversity",
    "equilibrium",
    "gains",
    "goodness",
    "heatmap",
    "history",
    "intervals",
    "layers",
    "leanings",
    "matchups",
    "mixing",
    "motives",
    "ndcg",
    "network",
    "patch",
    "peer_weight",
    "performance",
    "phases",
    "preferences",
    "regions",
    "skill",
    "stability",
    "sweep",
    "terms",
    "totals",
    "triads",
    "trust",
    "usage",
    "what_if",
]
