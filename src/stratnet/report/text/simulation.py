"""A simulation's metrics as sentences."""

from __future__ import annotations

from collections.abc import Mapping
from math import isnan
from typing import TYPE_CHECKING

import numpy as np

from stratnet.core.options import option
from stratnet.core.prose import count, some

if TYPE_CHECKING:
    from stratnet.learning.simulation import Simulation

_CLEAR_CORE = 0.5
_MOST_NAMED = 3


def summary(run: Simulation) -> str:
    """Return the run's size and its findings."""
    lines = run.findings()
    lines.insert(1 if run.real_game else 0, f"Simulated {size(run)}.")
    return "\n".join(lines)


def size(run: Simulation) -> str:
    """Return the agents, strategies and rounds, in words."""
    strategies = count(len(run.strategies), "strategy", "strategies")
    return f"{count(len(run.agents), 'agent')}, {strategies} and {count(len(run.usage), 'round')}"


def findings(run: Simulation) -> list[str]:
    """Return the findings, the headline first."""
    one_run = f"This is one run, with seed {run.settings.seed}. Compare seeds before relying on it."
    if run.calibrated:
        return [*_changes(run), _bans(run), _span(run), one_run]
    if run.real_game:
        return [_no_forecast(), _largest(run), _bans(run), one_run]
    m = run.metrics()
    return [
        _largest(run),
        _bans(run),
        _modes(m),
        _correlations(m),
        _learning(m),
        _clusters(m),
        _mixing(run, m),
        _core(run, m),
        one_run,
    ]


def named(strategy: str) -> str:
    """Return what to call a strategy, since a bare number would not pass for one."""
    return f"Strategy {strategy}" if strategy.isdigit() else strategy


def _no_forecast() -> str:
    return (
        "This is not a forecast: the game is real, but its players are invented. To start from "
        f"real ones, run calibrate on a match log and use {option('calibrated')} with its result."
    )


def _largest(run: Simulation) -> str:
    top = run.strategies[np.flatnonzero(run.shares == run.top_share)]
    who = named(top[0]) if len(top) == 1 else f"Strategies {some(top)} each"
    return (
        f"{who} held the largest share, {run.top_share:.0%} of agents over the second half of the "
        f"run. Play was as diverse as {run.metrics()['diversity']:.1f} equally used strategies."
    )


def _changes(run: Simulation) -> list[str]:
    """Follow the most used strategies, and the one that moved most."""
    top = np.argsort(-np.maximum(run.start_shares, run.end_shares), kind="stable")[:_MOST_NAMED]
    most = int(abs(run.end_shares - run.start_shares).argmax())
    moved = most not in top and run.end_shares[most] != run.start_shares[most]
    return [
        f"From the start of the run to its end, {some([_change(run, s) for s in top])}.",
        f"The largest move was elsewhere: {_change(run, most)}." if moved else "",
    ]


def _change(run: Simulation, s: int) -> str:
    return (
        f"{named(run.strategies[s])} went from {run.start_shares[s]:.1%} to {run.end_shares[s]:.1%}"
    )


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
        return "Performance shows no clear second mode."
    return (
        f"Performance has at least two modes, with a valley {m['modes_depth']:.0%} below the "
        "lower peak."
    )


def _correlations(m: Mapping[str, float]) -> str:
    found = {"skill": m["skill_correlation"], "peer weight": m["peer_weight_correlation"]}
    parts = [f"{value:.2f} with {name}" for name, value in found.items() if not isnan(value)]
    return f"Performance correlates {some(parts)}." if parts else ""


def _learning(m: Mapping[str, float]) -> str:
    if isnan(m["ndcg"]):
        return "All strategies are equally strong, so there is no ranking to learn."
    return (
        f"Agents' rankings of the strategies score {m['ndcg']:.2f} (NDCG), where a random ranking "
        f"scores {m['ndcg_chance']:.2f} and the true one 1."
    )


def _clusters(m: Mapping[str, float]) -> str:
    if not m["clusters_distinct"]:
        return "No clear gap divides the agents into two clusters."
    return f"Agents form clusters, with a gap {m['clusters_depth']:.0%} thinner than either side."


def _mixing(run: Simulation, m: Mapping[str, float]) -> str:
    if isnan(value := m["performance_assortativity"]):
        return ""
    text = f"The trust graph's assortativity in performance is {value:.2f}."
    if run.network is not None:
        return f"{text} Its ties were given, and did not form in the run."
    if run.settings.trust == "similarity":
        return f"{text} Similarity trust links agents of like performance by construction."
    return text


def _core(run: Simulation, m: Mapping[str, float]) -> str:
    if isnan(fit := m["core_fit"]):
        return "The trust graph's degrees single out no core."
    if fit < _CLEAR_CORE and run.network is None and run.settings.trust == "similarity":
        return "The trust graph has no clear core: similarity gives nearly everyone as many peers."
    if fit < _CLEAR_CORE:
        return f"The trust graph has no clear core: the best split fits {fit:z.2f}, of at most 1."
    return (
        f"The best-connected {m['core_share']:.0%} of agents fit a core at {fit:.2f}, of at most "
        f"1. Their mean performance is {m['core_performance']:z.2f}."
    )
