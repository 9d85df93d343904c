"""What :func:`stratnet.stability` found, in sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from stratnet.core.prose import Caveat, count, some
from stratnet.report.text.names import actor, actors, tie
from stratnet.report.text.ranges import number

if TYPE_CHECKING:
    from stratnet.formation.verdict import Stability


def findings(verdict: Stability) -> list[str]:
    """Return the verdicts and their reasons."""
    said = [say(verdict) for say in (_nash, _no_promise, _example, _pairwise, _first_order)]
    return [*said, Caveat(_unknown(verdict))]


def checks(verdict: Stability) -> list[str]:
    """Return what qualifies the verdicts, for the reader who wants more than the findings."""
    sentences = []
    if verdict.pairwise_nash is False and verdict.undetermined:
        sentences.append(f"Not every joint move could be checked: {_undetermined(verdict)}.")
    if verdict.network.undirected:
        sentences.append(
            "Every tie is mutual. Each is taken as two choices, either of which can be undone."
        )
    return sentences


def personal_motives(verdict: Stability) -> bool:
    """Return whether each actor has motives of its own, as a fit and its actors.csv give them."""
    return isinstance(verdict.preferences.given.get("reciprocity"), pd.Series)


def _nash(verdict: Stability) -> str:
    if verdict.nash and personal_motives(verdict):
        return "These motives explain every actor's ties, so the network is Nash stable under them."
    if verdict.nash:
        return "Nash stable: no actor gains by changing any of its own ties."
    unsettled = int(verdict.to_frame().content[verdict.network.answered].isna().sum())
    if verdict.nash is None:
        return (
            "Nash stability is not settled: no gain was found, but the search reached its step "
            f"limit for {count(unsettled, 'actor')}."
        )
    everyone = count(int(verdict.network.answered.sum()), "actor")
    who = f"{'at least ' if unsettled else ''}{len(verdict.gaining()):,} of {everyone}"
    if personal_motives(verdict):
        return (
            f"These motives do not explain the ties of {who}: with inferred motives, that is all "
            "that “not Nash stable” means, and it is no forecast that ties will change."
        )
    return f"Not Nash stable: under these preferences, {who} would be better off with other ties."


def _no_promise(verdict: Stability) -> str:
    if not (verdict.nash and personal_motives(verdict)):
        return ""
    return Caveat(
        "If they were inferred from it, that shows a good fit and not that ties will last."
    )


def _example(verdict: Stability) -> str:
    if verdict.nash is not False:
        return ""
    top = verdict.gaining().iloc[0]
    changes = [
        f"{verb} {count(len(top[key]), 'tie')} (to {actors(top[key], 3)})"
        for verb, key in (("dropping", "drop"), ("adding", "add"))
        if top[key]
    ]
    cost = verdict.preferences.to_frame(verdict.network.labels, verdict.network.answered)["gamma"]
    return (
        f"The one with most to gain is {actor(top.name)}, for whom {' and '.join(changes)} would "
        f"be worth {number(top.gain / cost[str(top.name)])} times the cost of one tie."
    )


def _undetermined(verdict: Stability) -> str:
    return (
        f"the worth of being named is undefined for {actors(verdict.undetermined, 3)}, "
        "whose taste for reciprocity or cycles is 0"
    )


def _pairwise(verdict: Stability) -> str:
    if verdict.pairwise_nash:
        return "Pairwise-Nash stable: no single tie pays to change, and no pair would agree to."
    if verdict.pairwise_nash is None:
        why = _undetermined(verdict)
        return f"Pairwise-Nash stability cannot be judged: no single change pays, but {why}."
    if not verdict.first_order:
        lone = count(int(verdict.pairs.partner_gain.isna().sum()), "actor")
        return f"Nor is it pairwise-Nash stable: changing just one tie would pay for {lone}."
    move = verdict.pairs.iloc[0]
    changes = [
        f"{_verb(old, new)} the tie {ends}"
        for ends, old, new in (
            (tie(move.actor, move.partner), move.tie, move.new_tie),
            (tie(move.partner, move.actor), move.tie_back, move.new_tie_back),
        )
        if old != new
    ]
    if not (move.tie or move.tie_back) and move.new_tie == move.new_tie_back == 1:
        changes = ["name each other"]
    pair = actors((move.actor, move.partner))
    return f"Not pairwise-Nash stable: for example, {pair} would agree to {some(changes)}."


def _verb(old: float, new: float) -> str:
    if new > old:
        return "strengthen" if old else "add"
    return "weaken" if new else "drop"


def _first_order(verdict: Stability) -> str:
    if verdict.first_order and verdict.nash is False:
        return "No single tie pays to change (the first-order condition): only several at once do."
    return ""


def _unknown(verdict: Stability) -> str:
    silent, pairs = int((~verdict.network.answered).sum()), verdict.network.unknown.nnz
    found = {"non-respondent": silent, "unknown pair": pairs}
    parts = [count(total, noun) for noun, total in found.items() if total]
    if not parts:
        return ""
    return f"The verdicts take the ties of {some(parts)} as absent, and do not vary them."
