"""How a network forms when its actors take turns to revise their ties."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.checks import MOST, amount, whole
from stratnet.core.errors import InputError, LimitError
from stratnet.core.interrupts import between_kernels
from stratnet.core.kernel_plans import prepare
from stratnet.core.options import option
from stratnet.core.parallel import Progress
from stratnet.core.prose import count, some
from stratnet.core.results import Result
from stratnet.core.seeds import generator
from stratnet.formation.starts import starting_network
from stratnet.formation.turns import PASSES, Turns
from stratnet.io.source import Origin
from stratnet.model.game import HasPreferences, Variants, game_of, variants_of
from stratnet.model.preferences import Preferences
from stratnet.network.network import Network, NetworkLike
from stratnet.network.order import canonical_order

Outcome: TypeAlias = Literal["converged", "cycle", "unsettled", "sampled"]

ROUNDS = 100
MOST_TIES = 50_000_000
_MOST_NOISY_ROUNDS = 10_000_000
"""Logit dynamics never end early, and each round's record stays in memory."""


@dataclass(frozen=True, eq=False, repr=False)
class Formation(Result):
    """A run of the dynamics, from ``start`` to ``network``."""

    topic = "formation"

    start: Network
    network: Network
    dynamics: str
    noise: float
    outcome: Outcome
    period: int | None
    """The rounds after which a cycle repeats."""
    history: pd.DataFrame
    """By round, from 0: ``ties``, ``changes``, ``reciprocity`` (the share of ties returned) and
    ``mean_payoff`` (the part that actors control, in units of the cost of a tie)."""
    preferences: Preferences
    variants: Variants
    seed: int

    def to_frame(self) -> pd.DataFrame:
        """Return the final ties: ``source``, ``target`` and ``weight``."""
        ties, labels = self.network.ties.tocoo(), self.network.labels
        return pd.DataFrame(
            {"source": labels[ties.row], "target": labels[ties.col], "weight": ties.data}
        )

    def measures(self) -> pd.DataFrame:
        """Return counts of ties, degrees and isolates, at the ``start`` and at the ``end``."""
        return pd.DataFrame({"start": _measures(self.start), "end": _measures(self.network)})

    def __repr__(self) -> str:
        return f"<Formation: {self.outcome} after {count(len(self.history) - 1, 'round')}>"


def form(
    actors: int | Iterable[Any] | None = None,
    preferences: Preferences | HasPreferences | None = None,
    *,
    start: NetworkLike = None,
    dynamics: Literal["auto", "best", "logit", "pairwise"] = "auto",
    noise: float = 0.0,
    rounds: int | None = None,
    remove: Iterable[object] | object = (),
    groups: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    max_ties: int | str | None = None,
    quadratic_cost: float | None = None,
    change_cost: float | None = None,
    same: str | None = None,
    same_bonus: float | None = None,
    pair_bonus: Any = None,
) -> Formation:
    """Let actors revise their ties in turn, in one seeded order, and see what network results.

    Parameters
    ----------
    actors
        How many there are, their labels, or a table of attributes indexed by label.
    preferences
        What each actor wants, or a fit from :func:`stratnet.infer`.
    start
        A network, or ``random`` (the default), ``empty`` or ``complete`` among ``actors``.
    dynamics
        ``best`` response, ``logit`` choice or ``pairwise`` meetings. ``auto`` is ``logit`` if
        there is noise, and otherwise ``best``.
    noise
        The scale of logit errors, in units of the cost of a tie.
    rounds
        The most rounds to run; 100 by default. Each revises every tie once, on average under logit.
    remove
        Actors who leave before the first round.
    groups
        The attribute within whose values actors can choose each other.
    seed
        Decides the start, the order of turns and the noise.
    progress
        Called with the stage, the work done and the work in all.
    max_ties
        The most ties that an actor may hold, or the attribute that says so.
    quadratic_cost
        ``q``, which makes ``d`` ties cost ``d + q d^2``. Costs and bonuses are in units of the
        cost of one tie.
    change_cost
        The cost of making or dropping a tie.
    same, same_bonus
        An attribute, and what a tie gains when both actors have the same value of it.
    pair_bonus
        What each tie gains, as a matrix, dense or sparse, in the network's order.

    Returns
    -------
    Formation
        The final ``network``, the ``outcome``, and the ``history`` round by round.

    Raises
    ------
    InputError
        If the settings contradict each other, or fewer than 3 actors remain.
    LimitError
        If there are too many actors, or the network grows too dense.

    References
    ----------
    Pagan and Dörfler (2019). Game theoretical inference of human behavior in social networks.
    Nature Communications 10, 5507.

    Examples
    --------
    >>> run = sn.form(6, sn.Preferences.from_motives(reciprocity=1.5), start="complete")
    >>> run.outcome, len(run.to_frame())
    ('converged', 30)
    """
    variants = variants_of(max_ties, quadratic_cost, change_cost, same, same_bonus, pair_bonus)
    kind = _checked(dynamics, noise)
    most = _MOST_NOISY_ROUNDS if kind == "logit" else MOST
    rounds = ROUNDS if rounds is None else whole("rounds", rounds, 1, most)
    if preferences is None:
        raise InputError("Give preferences, such as stratnet.Preferences(alpha=2, beta=0.1).")
    net = starting_network(actors, start, max_ties, seed, groups)
    stays = ~np.isin(np.arange(len(net)), net.positions(() if remove is None else remove))
    if stays.sum() < 3:
        raise InputError("At least 3 actors must remain. Remove fewer.")

    # Keys are dealt before anyone leaves, so runs with and without an actor share their luck.
    keys = np.empty(len(net), np.int64)
    keys[canonical_order(net)] = generator(seed).integers(1 << 62, size=len(net))
    order = np.flatnonzero(stays)[np.argsort(keys[stays])]
    game = game_of(net, preferences, variants, order)
    unknown = game.network.labels[np.isnan(game.tastes.alpha) & game.adj.answered]
    if kind == "pairwise" and len(unknown):
        raise InputError(
            "Pairwise meetings need alpha and delta, which are undefined where reciprocity or "
            f"cycles is 0 ({some(sorted(unknown), 3)}). Give them, or use other dynamics."
        )
    if kind == "best":
        prepare("response")
    turns = Turns(game, keys[order], float(noise))
    with between_kernels(progress) as report:
        outcome, period, history = _run(turns, kind, rounds, report)

    before, back = net.take(np.flatnonzero(stays)), np.argsort(order)
    ties = turns.live.ties()[back][:, back].sorted_indices()
    after = replace(before, ties=ties, log=None, origin=Origin("formed network"))
    return Formation(
        before, after, kind, noise, outcome, period, history, game.preferences, variants, seed
    )


def _checked(dynamics: str, noise: float) -> str:
    amount("noise", noise, 0)
    if dynamics == "auto":
        return "logit" if noise else "best"
    if dynamics not in ("best", "logit", "pairwise"):
        raise InputError(f"There are no dynamics {dynamics!r}. Use best, logit or pairwise.")
    if (dynamics == "logit") != bool(noise):
        raise InputError(
            f"Logit dynamics need {option('noise')} above 0, and the others take no noise."
        )
    return dynamics


def _run(
    turns: Turns, kind: str, rounds: int, progress: Progress
) -> tuple[Outcome, int | None, pd.DataFrame]:
    records = [_record(turns, progress)]
    seen = {_fingerprint(turns.live.ties()): 0}
    outcome: Outcome = "sampled" if kind == "logit" else "unsettled"
    period = None
    for number in range(1, rounds + 1):
        _round(turns, kind, number, progress)
        records.append(_record(turns, progress))
        progress("Rounds", number, rounds)
        if kind == "logit":
            continue
        if not turns.changes:
            outcome = "converged" if turns.proven else "unsettled"
            break
        if (first := seen.setdefault(_fingerprint(turns.live.ties()), number)) < number:
            outcome, period = "cycle", number - first
            break
    history = pd.DataFrame(records, columns=["changes", "ties", "returned", "payoff"])
    history["reciprocity"] = history.returned / history.ties
    history["mean_payoff"] = history.payoff / len(turns.keys)
    shown = ["ties", "changes", "reciprocity", "mean_payoff"]
    return outcome, period, history[shown].rename_axis("round")


def _round(turns: Turns, kind: str, number: int, progress: Progress) -> None:
    passes, movers = PASSES if kind == "logit" else 1, len(turns.movers)
    turns.changes, turns.proven, stage = 0, True, f"Turns in round {number:,}"
    for step in range(passes):
        for done in turns.take(kind, number * passes + step):
            if turns.live.adj.out_ptr[-1] > 8 * MOST_TIES:
                raise LimitError(
                    f"The network grew too dense. Use {option('max_ties')} or less noise."
                )
            progress(stage, (step * movers + done) // passes, movers)


def _record(turns: Turns, progress: Progress) -> tuple[int, int, int, float]:
    totals = np.zeros(3)
    for done in turns.count(totals):
        progress("Adding up payoffs", done, len(turns.keys))
    ties, returned, payoff = totals.tolist()
    return turns.changes, int(ties), int(returned), payoff


def _fingerprint(ties: csr_array[np.float64]) -> bytes:
    return blake2b(ties.indptr.tobytes() + ties.indices.tobytes() + ties.data.tobytes()).digest()


def _measures(net: Network) -> dict[str, int]:
    ties = net.ties.sign()
    sent, received = np.diff(ties.indptr), np.bincount(ties.indices, minlength=len(net))
    return {
        "ties": ties.nnz,
        "returned": int(ties.multiply(ties.T).sum()),
        "most_sent": int(sent.max()),
        "most_received": int(received.max()),
        "isolates": int((sent + received == 0).sum()),
    }
