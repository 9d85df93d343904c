"""A simulation's metrics as sentences."""

from __future__ import annotations

from collections.abc import Mapping
from math import isnan
from typing import TYPE_CHECKING

import numpy as np

from stratnet.core.options import option
from stratnet.core.prose import Caveat, count, some
from stratnet.report.text.names import SMALLEST_MOVE, move, named

if TYPE_CHECKING:
    from stratnet.learning.simulation import Simulation

_CLEAR_CORE = 0.5
_MOST_NAMED = 3
_NO_FORECAST = "This is not a forecast: the game is real, but its players are invented."


def size(run: Simulation) -> str:
    """Return the agents, strategies and rounds, in words."""
    strategies = count(len(run.strategies), "strategy", "strategies")
    return f"{count(len(run.agents), 'agent')}, {strategies} and {count(len(run.usage), 'round')}"


def findings(run: Simulation) -> list[str]:
    """Return the findings, the headline first."""
    one_run = Caveat(
        f"This is one run of {size(run)}, with seed {run.settings.seed}, so compare seeds before "
        "relying on it."
    )
    if run.calibrated:
        return [*_changes(run), _bans(run), _span(run), one_run]
    if run.real_game:
        return [_NO_FORECAST, _largest(run), _bans(run), _how_to_forecast(), one_run]
    m = run.metrics()
    agents = [tell(m) for tell in (_learning, _correlations, _modes, _clusters)]
    return [_largest(run), _bans(run), *agents, _mixing(run, m), _core(run, m), one_run]


def _how_to_forecast() -> str:
    return (
        "To start from real players, run calibrate on a match log and use "
        f"{option('calibrated')} with its result."
    )


def _largest(run: Simulation) -> str:
    top = run.strategies[np.flatnonzero(run.shares == run.top_share)]
    who = named(top[0]) if len(top) == 1 else f"Strategies {some(top)} each"
    return (
        f"{who} held the largest share, {run.top_share:.0%} of agents over the second half of the "
        f"run, and play was as varied as if {run.metrics()['diversity']:.1f} strategies were used "
        "equally."
    )


def _changes(run: Simulation) -> list[str]:
    """Follow the most used strategies, and the one that moved most."""
    top = np.argsort(-np.maximum(run.start_shares, run.end_shares), kind="stable")[:_MOST_NAMED]
    most = int(abs(run.end_shares - run.start_shares).argmax())
    moved = most not in top and abs(run.end_shares - run.start_shares)[most] >= SMALLEST_MOVE
    first, *rest = (_change(run, s) for s in top)
    return [
        f"From the start of the run to its end, {some([f'{first} of the players', *rest])}.",
        f"The largest move was elsewhere: {_change(run, most)}." if moved else "",
    ]


def _change(run: Simulation, s: int) -> str:
    before, after = run.start_shares[s], run.end_shares[s]
    if abs(after - before) < SMALLEST_MOVE:
        return f"{named(run.strategies[s])} stayed at {after:.1%}"
    return f"{named(run.strategies[s])} went {move(before, after)}"


def _bans(run: Simulation) -> str:
    if not (banned := [named(name) for name in run.strategies[run.banned]]):
        return ""
    verb = "was" if len(banned) == 1 else "were"
    return f"{some(banned)} {verb} left out of the last chart, and so banned."


def _span(run: Simulation) -> str:
    assert run.players
    amount = f"{run.periods:.1g}" if run.periods < 1 else f"{run.periods:,.1f}".removesuffix(".0")
    unit = run.players.period + ("" if amount == "1" else "s")
    whole = " of the log" if run.players.period == "tenth" else ""
    return (
        f"The run stands for about {amount} {unit}{whole}, at the pace of the log's last one: "
        f"{count(run.players.period_games, 'game')}."
    )


def _modes(m: Mapping[str, float]) -> str:
    if not m["two_modes"]:
        return "Agents do not split into winners and losers: performance has no clear second mode."
    return (
        "Agents split by how often they win: performance has at least two modes, with a valley "
        f"{m['modes_depth']:.0%} below the lower peak."
    )


def _correlations(m: Mapping[str, float]) -> str:
    found = {"skill": m["skill_correlation"], "reliance on peers": m["peer_weight_correlation"]}
    parts = [f"{value:.2f} with {name}" for name, value in found.items() if not isnan(value)]
    return (
        f"An agent's performance (wins less losses, per game) correlates {some(parts)}."
        if parts
        else ""
    )


def _learning(m: Mapping[str, float]) -> str:
    if isnan(m["ndcg"]):
        return "All strategies are equally strong, so there is no ranking to learn."
    return (
        f"Agents' own rankings of the strategies score {m['ndcg']:.2f} (NDCG), where a "
        f"random ranking scores {m['ndcg_chance']:.2f} and the true one 1."
    )


def _clusters(m: Mapping[str, float]) -> str:
    if not m["clusters_distinct"]:
        return "No clear gap divides the agents into two clusters."
    return f"Agents form clusters, with a gap {m['clusters_depth']:.0%} thinner than either side."


def _mixing(run: Simulation, m: Mapping[str, float]) -> str:
    if isnan(value := m["performance_assortativity"]):
        return ""
    text = f"The trust graph's assortativity in performance is {value:.2f}"
    if run.network is not None:
        return f"{text}, but its ties were given and did not form in the run."
    if run.settings.trust == "similarity":
        return f"{text}, but similarity trust links agents of like performance by construction."
    return f"{text}."


def _core(run: Simulation, m: Mapping[str, float]) -> str:
    if isnan(fit := m["core_fit"]):
        return "The trust graph's degrees single out no core."
    if fit < _CLEAR_CORE and run.network is None and run.settings.trust == "similarity":
        return "The trust graph has no clear core: similarity gives nearly everyone as many peers."
    if fit < _CLEAR_CORE:
        return f"The trust graph has no clear core: the best split fits {fit:z.2f}, of at most 1."
    return (
        f"The best-connected {m['core_share']:.0%} of agents fit a core at {fit:.2f}, of at most "
        f"1, and their mean performance is {m['core_performance']:z.2f}."
    )
