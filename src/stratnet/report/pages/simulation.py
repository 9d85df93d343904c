"""The page for :func:`stratnet.simulate`."""

from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from stratnet.learning.simulation import Simulation
from stratnet.report import plot
from stratnet.report.pages import blocks
from stratnet.report.pages.blocks import Block, Facts, Findings, Page, Table, Text, picture
from stratnet.report.pages.explorer import network_picture
from stratnet.report.plot.looks import by_band, by_category
from stratnet.report.plot.simulation import MOST_DRAWN, MOST_MARKS

_MOST_STRATEGIES = 15
_YES_NO = {True: "yes", False: "no"}
_AGENT_FACTS = {
    "performance": "Performance",
    "skill": "Skill",
    "peer_weight": "Peer weight",
    "ndcg": "NDCG",
    "strategy": "Last strategy",
}
_SIMULATED = Text(
    "Skill, peer weight and results are simulated. They say nothing about the real actors.",
    "notice",
)
_METHOD = (
    "In each round every agent chose a strategy by weighing its own results against its peers' "
    "choices, and played one opponent. Modes and clusters count as clear when a histogram has a "
    "valley that an exact binomial test, corrected for every pair of bins, finds at the 5% level. "
    "NDCG ranks by an agent's own evidence and averages over ties. The core is that of Borgatti "
    "and Everett's discrete model, chosen by degree."
)
_REAL_METHOD = (
    "In each round every agent chose a strategy by weighing its own results against its peers' "
    "choices, and played one opponent. Skills, peer weights and trust were not measured, so "
    "nothing is reported about them."
)
_CALIBRATED_METHOD = (
    "Agents were drawn from the log's last players, in proportion to their games, with their "
    "skills and memories. In each round every agent chose a strategy by the rule fitted to the "
    "log, and played one opponent; some were replaced by newcomers. The shares at the start are "
    "those of the players' last picks. The rule and the matchups are taken as exact."
)
_SOURCE = "The model follows Yelibi, Understanding How Agents Learn in Multi-Strategy Games."


def page(run: Simulation) -> Page:
    """Lay out a run: what was played and, in a drawn game, how the agents fared."""
    real, settings = run.network, {name: str(v) for name, v in run.settings_used().items()}
    method = _CALIBRATED_METHOD if run.calibrated else _REAL_METHOD if run.real_game else _METHOD
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(run.findings()), *([] if real is None else [_SIMULATED])],
        "Strategies": [
            *_shown(run, plot.usage, "The most used strategies, round by round."),
            *_shown(
                run,
                plot.diversity,
                "Variety of play, as the number of equally used strategies that would match it.",
            ),
            *_strategies(run),
            *_shown(run, plot.matchups, "Who beats whom at equal skill, at the end of the run."),
        ],
        **({} if run.real_game else _agents(run)),
        "The peer network": [] if real is None else blocks.what_was_read(real),
        "Method": [method, Facts(settings), Text(_SOURCE, "aside")],
    }
    return Page("How the metagame played out", run.size, sections)


def _shown(
    run: Simulation, draw: Callable[[Simulation], Figure], caption: str, when: object = True
) -> list[Block]:
    return [picture(lambda: draw(run), caption)] if when else []


def _agents(run: Simulation) -> dict[str, list[Block]]:
    """Return who won, what was learnt and who trusts whom."""
    size, metrics, shown = len(run.agents), run.metrics(), partial(_shown, run)
    few = " Dots are an even sample of the agents." if size > MOST_MARKS else ""
    banded = run.network is None and run.settings.trust == "similarity"
    band = " Similarity trust is one band, from the worst performer to the best." if banded else ""
    values = [_YES_NO[v] if isinstance(v, bool) else round(v, 6) for v in metrics.values()]
    return {
        "Performance": [
            *shown(plot.performance, "From -1, every game lost, to 1, every game won."),
            *shown(plot.skill, f"Performance against skill.{few}", np.ptp(run.skill)),
            *shown(
                plot.peer_weight,
                f"Performance against the weight given to peers.{few}",
                np.ptp(run.peer_weight),
            ),
        ],
        "Learning": shown(
            plot.ndcg,
            "How well agents rank the strategies. Only the gain over a random ranking is learning.",
            not np.isnan(metrics["ndcg"]),
        ),
        "Clusters": shown(plot.clusters, f"Agents mapped by skill, performance and evidence.{few}"),
        "Trust": [
            _trust(run, f"The last trust graph.{band}"),
            *shown(plot.mixing, "Trust on the diagonal joins agents of like performance."),
        ],
        "Metrics": [Table("metrics", {"Metric": metrics, "Value": values})],
    }


def _trust(run: Simulation, caption: str) -> Block:
    if len(run.agents) > MOST_DRAWN:
        return f"The trust graph is too large to draw; the limit is {MOST_DRAWN:,} agents."
    frame = run.to_frame().rename(columns=_AGENT_FACTS)
    colourings = [
        *(by_band(name, frame[name]) for name in ("Performance", "Skill", "Peer weight", "NDCG")),
        by_category("Last strategy", frame["Last strategy"]),
    ]
    facts = {"Actor": frame.index, **{name: frame[name] for name in _AGENT_FACTS.values()}}
    return network_picture(lambda: plot.trust(run), caption, facts, colourings)


def _strategies(run: Simulation) -> list[Block]:
    name, shares = "Share in the second half (%)", run.shares
    if run.calibrated:
        name, shares = "Share at the start (%)", run.start_shares
    top = np.argsort(-np.maximum(shares, run.shares), kind="stable")[:_MOST_STRATEGIES]
    columns = {
        "Strategy": run.strategies[top],
        name: (100 * shares[top]).round(1),
        "Share at the end (%)": (100 * run.end_shares[top]).round(1),
        "Mean chance of winning (%)": (100 * run.matchups[top][:, ~run.banned].mean(axis=1)).round(
            1
        ),
    }
    note = f"The {len(top)} most used of {len(run.strategies):,} strategies."
    table = Table("strategies", columns)
    return [note, table] if len(top) < len(run.strategies) else [table]
