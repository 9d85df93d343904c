"""Figures of a simulation. None grows with the number of agents or rounds."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError, LimitError
from stratnet.learning.metrics import outcomes, structure
from stratnet.learning.metrics.clusters import spread_rows
from stratnet.learning.metrics.modes import histogram
from stratnet.learning.simulation import Simulation
from stratnet.report.plot import canvas
from stratnet.report.plot.cast import Cast
from stratnet.report.plot.graph import ties_of
from stratnet.report.plot.labels import shorten
from stratnet.report.plot.layout import pivot_positions, positions
from stratnet.report.plot.real_game import who_beats_whom
from stratnet.report.text.names import named

MOST_MARKS, MOST_DRAWN = 2500, 5000
_MOST_STEPS, _MOST_PATCHES, _BANDS = 400, 40, 10


def performance(run: Simulation, *, ax: Axes | None = None) -> Figure:
    """Draw the distribution of performance, in bins that hold equally many possible values.

    Parameters
    ----------
    run : Simulation
        The result of :func:`stratnet.simulate`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> run = sn.simulate(agents=100, strategies=5, rounds=50, balance=0)
    >>> sn.plot.performance(run).axes[0].get_xlabel()
    'Performance: (wins - losses) / games'
    """
    ax = canvas.axes(ax, 3.4)
    counts, width = histogram(run.total_wins, 48)
    edges = run.total_wins.min() - 0.5 + width * np.arange(len(counts) + 1)
    shares = counts / counts.sum()
    ax.stairs(shares, 2 * edges / len(run.usage) - 1, fill=True, color=canvas.PALETTE[1])
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return canvas.finish(
        ax, xlabel="Performance: (wins - losses) / games", ylabel="Share of agents"
    )


def skill(run: Simulation, *, ax: Axes | None = None) -> Figure:
    """Draw performance against skill, coloured by peer weight.

    Parameters
    ----------
    run : Simulation
        The result of :func:`stratnet.simulate`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> run = sn.simulate(agents=100, strategies=5, rounds=50, balance=0)
    >>> sn.plot.skill(run).axes[0].get_xlabel()
    'Skill'
    """
    return _against(run, ax, (run.skill, "Skill"), (run.peer_weight, "Peer weight"))


def peer_weight(run: Simulation, *, ax: Axes | None = None) -> Figure:
    """Draw performance against peer weight, coloured by skill.

    Parameters
    ----------
    run : Simulation
        The result of :func:`stratnet.simulate`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> run = sn.simulate(agents=100, strategies=5, rounds=50, balance=0)
    >>> sn.plot.peer_weight(run).axes[0].get_xlabel()
    'Peer weight'
    """
    return _against(run, ax, (run.peer_weight, "Peer weight"), (run.skill, "Skill"))


def ndcg(run: Simulation, *, ax: Axes | None = None) -> Figure:
    """Draw how well agents rank the strategies, beside what a random ranking scores.

    Parameters
    ----------
    run : Simulation
        The result of :func:`stratnet.simulate`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> run = sn.simulate(agents=100, strategies=5, rounds=50, balance=0)
    >>> sn.plot.ndcg(run).axes[0].get_xlabel()
    "Quality of an agent's ranking (NDCG)"
    """
    ax, metrics = canvas.axes(ax, 3.4), run.metrics()
    if np.isnan(metrics["ndcg"]):
        ax.text(0.5, 0.5, "All strategies are equally strong.", ha="center")
    else:
        scores = run.ndcg.clip(0, 1)
        counts, edges = np.histogram(scores, 40, (min(scores.min(), 0.9), 1))
        ax.stairs(counts / len(scores), edges, fill=True, color=canvas.PALETTE[5])
        chance = ax.axvline(metrics["ndcg_chance"], color=canvas.PALETTE[0], ls="--")
        chance.set_label("a random ranking")
        mean = ax.axvline(metrics["ndcg"], color=canvas.INK, label="the agents' mean")
        canvas.add_key(ax, [mean, chance])
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return canvas.finish(
        ax, xlabel="Quality of an agent's ranking (NDCG)", ylabel="Share of agents"
    )


def usage(run: Simulation, *, ax: Axes | None = None) -> Figure:
    """Draw the shares of the six leading strategies, and of the rest together, by round.

    Parameters
    ----------
    run : Simulation
        The result of :func:`stratnet.simulate`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> run = sn.simulate(agents=100, strategies=5, rounds=50, balance=0)
    >>> sn.plot.usage(run).axes[0].lines[0].get_label()
    'Strategy 1'
    """
    ax = canvas.axes(ax, 4.0)
    rounds, shares = _by_round(run)
    order = np.argsort(-run.usage.sum(axis=0), kind="stable")
    style: dict[str, Any] = {"marker": "o" if len(rounds) < 20 else "", "ms": 3}
    lines = []
    for s, colour in zip(order, canvas.PALETTE, strict=False):
        name = shorten(named(run.strategies[s]))
        lines += ax.plot(rounds, shares[:, s], color=colour, label=name, **style)
    if len(rest := order[len(lines) :]):
        others = shares[:, rest].sum(axis=1)
        lines += ax.plot(rounds, others, "--", color=canvas.GREY, label="all others", **style)
    if len(run.patch_rounds) <= _MOST_PATCHES:
        marks = [ax.axvline(at, c=canvas.FAINT, zorder=0, label="patch") for at in run.patch_rounds]
        lines += marks[:1]
    canvas.add_key(ax, lines)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return _over_rounds(ax, "Share of agents")


def diversity(run: Simulation, *, ax: Axes | None = None) -> Figure:
    """Draw the effective number of strategies in play, by round.

    Parameters
    ----------
    run : Simulation
        The result of :func:`stratnet.simulate`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> run = sn.simulate(agents=100, strategies=5, rounds=50, balance=0)
    >>> sn.plot.diversity(run).axes[0].get_ylabel()
    'Effective strategies'
    """
    ax = canvas.axes(ax, 3.2)
    rounds, shares = _by_round(run)
    marker = "o" if len(rounds) < 20 else ""
    ax.plot(rounds, [outcomes.diversity(row) for row in shares], c=canvas.INK, marker=marker, ms=3)
    return _over_rounds(ax, "Effective strategies")


def clusters(run: Simulation, *, ax: Axes | None = None) -> Figure:
    """Draw agents by their first two principal components, coloured by performance.

    Parameters
    ----------
    run : Simulation
        The result of :func:`stratnet.simulate`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> run = sn.simulate(agents=100, strategies=5, rounds=50, balance=0)
    >>> sn.plot.clusters(run).axes[0].get_xlabel()
    'First component'
    """
    ax, found = canvas.axes(ax, 4.6), run.embedding
    _dots(ax, found.xy, run.performance[found.rows], "Performance")
    if found.valley.clear:
        centres = np.array([found.xy[side].mean(axis=0) for side in (found.side, ~found.side)])
        style: dict[str, Any] = {"mfc": canvas.PALETTE[0], "mec": "white", "ms": 11, "zorder": 4}
        canvas.add_key(ax, ax.plot(*centres.T, "X", label="centre of a cluster", **style))
    return canvas.finish(ax, xlabel="First component", ylabel="Second component")


def trust(run: Simulation, *, ax: Axes | None = None) -> Figure:
    """Draw the trust graph, coloured by performance.

    Parameters
    ----------
    run : Simulation
        The result of :func:`stratnet.simulate`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Raises
    ------
    LimitError
        Past 5,000 agents; :func:`mixing` takes any number.

    Examples
    --------
    >>> run = sn.simulate(agents=100, strategies=5, rounds=50, balance=0)
    >>> ties, agents = sn.plot.trust(run).axes[0].collections
    >>> len(ties.get_segments()), len(agents.get_offsets())
    (294, 100)
    """
    if (size := len(run.agents)) > MOST_DRAWN:
        raise LimitError(
            f"A drawing of {size:,} agents would be unreadable; the limit is {MOST_DRAWN:,}. "
            "Use plot.mixing."
        )
    ax, ties = canvas.axes(ax, 5.0, framed=False), run.trust.ties
    xy = positions(ties) if size <= 300 else pivot_positions(ties)
    pairs = (ties + ties.T).tocoo()
    ends = np.column_stack([pairs.row, pairs.col])[pairs.row < pairs.col]
    ends = ends[:: len(ends) // (4 * MOST_DRAWN) + 1]
    lines = LineCollection(list(xy[ends]), colors=canvas.FAINT, lw=0.6, rasterized=len(ends) > 300)
    ax.add_collection(lines)
    dots = _dots(ax, xy, run.performance, "Performance")
    listed = ties_of(run.trust, ("Trusts", "Trusted by"))
    given = run.trust.attributes.drop(columns=run.to_frame().columns)
    canvas.keep_cast(
        Cast(
            ax,
            replace(run.trust, attributes=given),
            xy,
            float(dots.get_sizes()[0]) ** 0.5,
            listed,
            [dots],
        )
    )
    return canvas.figure_of(ax)


def mixing(run: Simulation, *, ax: Axes | None = None) -> Figure:
    """Draw where trust goes, by the performance of those who give and receive it.

    Parameters
    ----------
    run : Simulation
        The result of :func:`stratnet.simulate`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> run = sn.simulate(agents=100, strategies=5, rounds=50, balance=0)
    >>> sn.plot.mixing(run).axes[0].images[0].get_array().shape
    (20, 20)
    """
    ax = canvas.axes(ax, 4.6)
    percent = structure.mixing_matrix(run.influence, run.performance, 2 * _BANDS)
    image = ax.imshow(percent, "Blues", vmin=0, origin="lower", extent=(-1, 1, -1, 1))
    canvas.add_scale(ax, image, "Share of all trust (%)")
    return canvas.finish(
        ax, xlabel="Performance of the agent who trusts", ylabel="Performance of the peer"
    )


def matchups(run: Simulation, *, ax: Axes | None = None) -> Figure:
    """Draw the last matchups, with the strongest strategy first.

    Parameters
    ----------
    run : Simulation
        The result of :func:`stratnet.simulate`.
    ax : Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    Figure
        The figure that holds the axes.

    Examples
    --------
    >>> run = sn.simulate(agents=100, strategies=5, rounds=50, balance=0)
    >>> sn.plot.matchups(run).axes[0].get_ylabel()
    'Strategy, strongest first'
    """
    room = 0.6 + 0.075 * max(len(shorten(name)) for name in run.strategies)  # Inches, for names.
    height = 4.3 + room
    ax = canvas.axes(ax, height, place=(room / 7.5, room / height, 0.95 - room / 7.5, 4 / height))
    who_beats_whom(ax, 100 * run.last_game, run.strategies[~run.banned], 50)
    return canvas.finish(ax, xlabel="Opposing strategy", ylabel="Strategy, strongest first")


def _against(
    run: Simulation, ax: Axes | None, across: tuple[Floats, str], colour: tuple[Floats, str]
) -> Figure:
    if np.isnan(across[0]).any():
        raise InputError("Calibrated players have no peer weight of their own to draw.")
    ax, x = canvas.axes(ax, 4.2), across[0]
    rows = spread_rows(run.performance, run.skill, MOST_MARKS)
    _dots(ax, np.column_stack([x[rows], run.performance[rows]]), colour[0][rows], colour[1])
    band = (x * _BANDS).astype(np.int64).clip(0, _BANDS - 1)
    sizes = np.bincount(band)
    means = (np.bincount(band, each)[sizes > 0] / sizes[sizes > 0] for each in (x, run.performance))
    line = ax.plot(*means, "o-", c=canvas.PALETTE[0], zorder=4, label="mean")
    return canvas.finish(ax, line, xlim=(-0.02, 1.02), xlabel=across[1], ylabel="Performance")


def _dots(ax: Axes, xy: Floats, values: Floats, name: str) -> PathCollection:
    values = np.nan_to_num(values)  # Calibrated players have no peer weight.
    size = float(np.clip(9000 / len(xy), 7, 60))
    dots = ax.scatter(xy[:, 0], xy[:, 1], size, values, lw=0, zorder=3, rasterized=len(xy) > 300)
    if np.ptp(values):
        canvas.add_scale(ax, dots, name)
    return dots


def _by_round(run: Simulation) -> tuple[Floats, Floats]:
    """Return rounds and shares; in a long run, their means over equal stretches."""
    total = len(run.usage)
    starts = np.arange(0, total, -(-total // _MOST_STEPS))
    shares = np.array([part.mean(axis=0) for part in np.split(run.usage, starts[1:])])
    return (starts + 1 + np.append(starts[1:], total)) / 2, shares / len(run.agents)


def _over_rounds(ax: Axes, name: str) -> Figure:
    ax.set_ylim(bottom=0)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return canvas.finish(ax, xlabel="Round", ylabel=name)
