"""What a what-if shows, in plain sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from stratnet.core.options import option
from stratnet.core.prose import count, some
from stratnet.model.terms import PAPER_MOTIVES
from stratnet.report.text.losses import actors, plain_facts

if TYPE_CHECKING:
    from stratnet.scenarios.result import WhatIf, WhatIfSettings

_ENOUGH_DRAWS = 10


def findings(result: WhatIf) -> list[str]:
    """Return the plain losses, what the game implies and any doubt, then what went wrong."""
    facts = plain_facts(result.losses, result.settings.remove, result.network.undirected)
    tellers = _cannot_tell, _totals, _which, _runaway, _drift, _endings
    return [*facts, *(tell(result) for tell in tellers)]


def checks(result: WhatIf) -> list[str]:
    """Return what the game's answer rests on, for the reader who wants more than the findings."""
    tellers = _knife_edge, _habits, _more_habit, _sets, _converged, _left_out
    return [sentence for tell in tellers if (sentence := tell(result))]


def change_text(settings: WhatIfSettings) -> str:
    """Return the change as a phrase, such as ``without Ann and with ties 20% dearer``."""
    way = "dearer" if settings.cost > 1 else "cheaper"
    parts = [f"without {actors(settings.remove)}"] if settings.remove else []
    if settings.cost != 1:
        parts.append(f"with ties {100 * abs(settings.cost - 1):.6g}% {way}")
    return " and ".join(parts)


def _median(values: pd.Series[int]) -> int:
    return int(np.quantile(values, 0.5, method="nearest"))


def _span(values: pd.Series[int]) -> str:
    """Return a range that holds at least nine draws in ten."""
    low = int(np.quantile(values.dropna(), 0.05, method="lower"))
    high = int(np.quantile(values.dropna(), 0.95, method="higher"))
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def _cannot_tell(result: WhatIf) -> str:
    draws = result.draws
    changes = _median(draws["gained"] + draws["lost"])
    if result.fit and result.network.undirected:
        why = "every tie is returned, so the network does not show who chose whom"
    elif result.settled.mean() < 0.5:
        return "The game has no settled answer: the figures below rest on runs that did not settle."
    elif result.fit and _median(draws["drift"]) > result.network.ties.nnz / 4:
        why = "the inferred motives move far from the observed network even when nothing changes"
    elif "knife_edge" in draws and _median(draws["knife_edge"]) > changes / 2:
        why = "the least move of the cost would bring most of the changes below"
    elif "with_more_habit" in draws and _median(draws["with_more_habit"]) < changes / 2:
        why = "most of the changes below vanish if people hold on to their ties a little more"
    else:
        return ""
    how = "the others would react" if result.settings.remove else "much would change"
    return f"These data cannot tell how {how}: {why}."


def _totals(result: WhatIf) -> str:
    draws, change = result.draws, change_text(result.settings)
    lead = f"The best-response game implies, but does not predict, that {change}"
    who, among = ("the others", " among themselves") if result.settings.remove else ("people", "")
    if result.to_frame().empty:
        return f"{lead} {who} change no tie{among}."
    added, dropped = (_median(draws[way]) for way in ("gained", "lost"))
    adding = count(added, "tie") if added else "no ties"
    dropping = f"{dropped:,}" if dropped else "none"
    ranges = [
        f"{verb} between {span.replace(' to ', ' and ')}"
        for way, verb in (("gained", "add"), ("lost", "drop"))
        if " to " in (span := _span(draws[way])) and len(draws) >= _ENOUGH_DRAWS
    ]
    spread = (
        f"; in 90% of {len(draws):,} simulations they {', and '.join(ranges)}" if ranges else ""
    )
    return f"{lead} {who} add {adding} and drop {dropping}{among}{spread}."


def _which(result: WhatIf) -> str:
    ties, runs = result.to_frame(), len(result.draws)
    if ties.empty:
        return ""
    steady, parts = ties[ties["firm"]], []
    for way, verb in (("lost", "drops"), ("gained", "adds")):
        if len(these := steady[steady[way] >= result.FIRM]):
            pairs = (these["source"] + " → " + these["target"]).tolist()
            parts.append(f"{verb} the tie{'s' if len(pairs) > 1 else ''} {some(pairs, 3)}")
    changes = ", and ".join(parts)
    if runs < _ENOUGH_DRAWS:
        few = "one simulation" if runs == 1 else f"only {runs} simulations"
        lead = f"The game {changes}, but this" if changes else "This"
        return f"{lead} rests on {few}, and another seed may change other ties."
    if not changes:
        return (
            f"The game does not settle which ties: of the {len(ties):,} that it ever changes, "
            f"none changes robustly in {result.FIRM:.0%} of simulations."
        )
    rest = len(ties) - len(steady)
    doubt = f"; {count(rest, 'other change is', 'other changes are')} less steady" if rest else ""
    return f"In at least {result.FIRM:.0%} of {runs:,} simulations the game {changes}{doubt}."


def _knife_edge(result: WhatIf) -> str:
    if "knife_edge" not in result.draws or not (ties := _median(result.draws["knife_edge"])):
        return ""
    way = "rise" if result.settings.cost > 1 else "fall"
    return (
        f"In a typical draw, {ties:,} of the changes would follow from any {way} in cost, however "
        "small, because the fit leaves some actors exactly indifferent. They say nothing about "
        f"a {way} of this size."
    )


def _runaway(result: WhatIf) -> str:
    runs = int((result.draws["gained"] > result.network.ties.nnz).sum())
    if not runs or not result.fit or "max_ties" in result.settings.variants:
        return ""
    return (
        f"In {count(runs, 'draw')} the ties more than double: without a cap, each closed triad "
        f"makes the next tie pay. If people can keep only so many ties, give {option('max_ties')}."
    )


def _drift(result: WhatIf) -> str:
    if not (drift := result.draws["drift"]).any():
        return ""
    where = "observed network" if result.fit else "start"
    return (
        f"Even with nothing changed, the game adds or drops {_span(drift)} against the {where}, "
        f"which has {count(result.network.ties.nnz, 'tie')}; the changes above come on top of that."
    )


def _habits(result: WhatIf) -> str:
    draws, ties = result.draws, count(result.network.ties.nnz, "tie")
    if not (held := result.habits[result.habits > 0]).size:
        return ""
    sentence = (
        f"The motives do not explain the ties of {count(len(held), 'actor')}. Each is given a "
        "habit: the least attachment to the observed ties that keeps them (median "
        f"{held.median():.2g} of the cost of a tie)."
    )
    if "drift_without_habit" not in draws:
        without = option("habit", False)
        return f"{sentence} To see how far the motives alone would drift, use {without}."
    return (
        f"{sentence} The motives alone would add or drop {_span(draws['drift_without_habit'])}, "
        f"in a network of {ties}."
    )


def _more_habit(result: WhatIf) -> str:
    draws = result.draws
    if not result.settings.habit or not (changes := _median(draws["gained"] + draws["lost"])):
        return ""
    return (
        "The data cannot rule out that people hold on to their ties more than this. With every "
        f"habit stronger by {result.MORE_HABIT:g} of the cost of a tie, a typical draw keeps "
        f"{_median(draws['with_more_habit']):,} of its {count(changes, 'change')}."
    )


def _sets(result: WhatIf) -> str:
    if not result.fit:
        return ""
    table = result.fit.to_frame().dropna(subset="loss")
    width = np.max([table[f"{m}_high"] - table[f"{m}_low"] for m in PAPER_MOTIVES], axis=0)
    if not (wide := int((width > 0).sum())):
        return "Each actor's motives fit at one point, so draws differ only in the order of moves."
    sentence = (
        f"Many motives fit equally well for {wide:,} of {count(len(table), 'actor')}. Each draw "
        "takes one of them and an order of moves, so shares of draws are not probabilities."
    )
    if endless := int(np.isinf(width).sum()):
        sentence += (
            f" For {count(endless, 'actor')} they go on without limit, and were cut off "
            f"{result.settings.bound:g} past the corners of the set ({option('bound')})."
        )
    return sentence


def _converged(result: WhatIf) -> str:
    if _endings(result):
        return ""
    runs = 2 * len(result.draws)
    return f"All {runs:,} runs converged." if runs > 2 else "Both runs converged."


def _endings(result: WhatIf) -> str:
    tally = pd.concat([result.draws["unchanged"], result.draws["changed"]]).value_counts()
    if "sampled" in tally:
        return "With noise, ties never stop changing, so part of any difference is chance."
    if result.settled.all():
        return ""
    limits = f"{option('rounds')} or a search's step limit"
    ends = {"cycle": "ended in a cycle", "unsettled": f"hit {limits}"}
    parts = [f"{tally[end]:,} {text}" for end, text in ends.items() if end in tally]
    return (
        f"{tally.sum() - tally.get('converged', 0):,} of {tally.sum():,} runs did not converge: "
        f"{some(parts)}. Each is counted as it stood at the end."
    )


def _left_out(result: WhatIf) -> str:
    net, parts = result.network, []
    if result.settings.remove:
        parts.append("The leavers' own ties are not counted among the game's changes.")
    if net.weighted:
        whole = "Weak ties start at full strength" if result.settings.habit else "Strengths vary"
        parts.append(f"{whole}, and only a tie's presence is compared.")
    if silent := int((~net.answered).sum()):
        parts.append(f"{count(silent, 'actor')} did not answer, and cannot change any tie.")
    return " ".join(parts)
