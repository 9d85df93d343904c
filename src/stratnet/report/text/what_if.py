"""What a what-if shows, in plain sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from stratnet.core.options import option
from stratnet.core.prose import Caveat, count, some
from stratnet.report.text.losses import plain_facts
from stratnet.report.text.names import actors, several, tie

if TYPE_CHECKING:
    from stratnet.scenarios.result import WhatIf, WhatIfSettings

_ENOUGH_DRAWS = 10


def findings(result: WhatIf) -> list[str]:
    """Return the plain losses, what the game implies and any doubt, then what went wrong."""
    facts = plain_facts(result.losses, result.settings.remove, result.network.undirected)
    answers = [Caveat(tell(result)) for tell in (_cannot_tell, _totals, _runaway)]
    return [*facts, *answers, _which(result), _drift(result), Caveat(_endings(result))]


def details(result: WhatIf) -> list[str]:
    """Say how the run with the change ended, if there is only one."""
    return result.changed.findings() if len(result.draws) == 1 else []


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
    """Return a range that holds at least 90% of the simulations."""
    low = int(np.quantile(values.dropna(), 0.05, method="lower"))
    high = int(np.quantile(values.dropna(), 0.95, method="higher"))
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def _ties(values: pd.Series[int]) -> str:
    span = _span(values)
    return "1 tie" if span == "1" else f"{span} ties"


def _cannot_tell(result: WhatIf) -> str:
    draws = result.draws
    changes = _median(draws["gained"] + draws["lost"])
    if result.fit and result.network.undirected:
        why = "every tie is returned, so the network does not show who chose whom"
    elif result.settled.mean() < 0.5:
        return "The game has no settled answer: most of its simulations did not settle."
    elif result.fit and _median(draws["drift"]) > result.network.ties.nnz / 4:
        why = "the inferred motives move far from the observed network even when nothing changes"
    elif "knife_edge" in draws and _median(draws["knife_edge"]) > changes / 2:
        why = "the least move of the cost would bring most of the game's changes"
    elif "with_more_habit" in draws and _median(draws["with_more_habit"]) < changes / 2:
        why = "most of the game's changes vanish if people hold on to their ties a little more"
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
    parts = [count(added, "tie") if added else "no ties", f"{dropped:,}" if dropped else "none"]
    within = f" in 90% of {len(draws):,} simulations"
    for place, way in enumerate(("gained", "lost")):
        if " to " in (span := _span(draws[way])) and len(draws) >= _ENOUGH_DRAWS:
            parts[place], within = f"{parts[place]} ({span}{within})", ""
    return f"{lead} {who} add {parts[0]} and drop {parts[1]}{among}."


def _which(result: WhatIf) -> str:
    ties, runs = result.to_frame(), len(result.draws)
    if ties.empty:
        return ""
    steady, parts = ties[ties["firm"]], []
    for way, verb in (("lost", "drops"), ("gained", "adds")):
        if len(these := steady[steady[way] >= result.FIRM]):
            pairs = [*map(tie, these["source"], these["target"])]
            parts.append(
                f"{verb} the tie{'s' if len(pairs) > 1 else ''} {several(pairs, 2, 'other ties')}"
            )
    changes = ", and ".join(parts)
    if runs < _ENOUGH_DRAWS:
        few = "one simulation" if runs == 1 else f"only {runs} simulations"
        lead = f"The game {changes}, but this" if changes else "This"
        return f"{lead} rests on {few}, and another seed may change other ties."
    if not changes:
        return (
            f"The game does not settle which ties: of the {len(ties):,} that it ever changes, "
            f"none changes in {result.FIRM:.0%} of simulations and also under slightly different "
            "assumptions."
        )
    rest = len(ties) - len(steady)
    doubt = (
        f", while {count(rest, 'other change is', 'other changes are')} less sure" if rest else ""
    )
    return f"In at least {result.FIRM:.0%} of {runs:,} simulations the game {changes}{doubt}."


def _knife_edge(result: WhatIf) -> str:
    if "knife_edge" not in result.draws or not (ties := _median(result.draws["knife_edge"])):
        return ""
    way = "rise" if result.settings.cost > 1 else "fall"
    return (
        f"In a typical simulation, {ties:,} of the changes would follow from any {way} in cost, "
        "however small, because the fit leaves some actors exactly indifferent. They say "
        f"nothing about a {way} of this size."
    )


def _runaway(result: WhatIf) -> str:
    runs = int((result.draws["gained"] > result.network.ties.nnz).sum())
    if not runs or not result.fit or "max_ties" in result.settings.variants:
        return ""
    return (
        f"In {count(runs, 'simulation')} the ties more than double, as each closed triad makes the "
        f"next tie pay: if people can keep only so many, give {option('max_ties')}."
    )


def _drift(result: WhatIf) -> str:
    if not (drift := result.draws["drift"]).any():
        return ""
    where = "observed network" if result.fit else "starting network"
    return (
        f"That does not count the {_ties(drift)} that the game adds or drops even with nothing "
        f"changed (the {where} has {result.network.ties.nnz:,})."
    )


def _habits(result: WhatIf) -> str:
    draws, ties = result.draws, count(result.network.ties.nnz, "tie")
    if not (held := result.habits[result.habits > 0]).size:
        return ""
    sentence = (
        f"The motives do not explain the ties of {count(len(held), 'actor')}. Each is given a "
        "habit, that is, a reluctance to change any tie, just strong enough to keep the observed "
        f"ones (at the median, {held.median():.2g} times the cost of a tie)."
    )
    if "drift_without_habit" not in draws:
        without = option("habit", False)
        return f"{sentence} To see how far the motives alone would drift, use {without}."
    return (
        f"{sentence} The motives alone would add or drop {_ties(draws['drift_without_habit'])}, "
        f"in a network of {ties}."
    )


def _more_habit(result: WhatIf) -> str:
    draws = result.draws
    if not result.settings.habit or not (changes := _median(draws["gained"] + draws["lost"])):
        return ""
    return (
        "The data cannot rule out that people hold on to their ties more than this. With every "
        f"habit stronger by {result.MORE_HABIT:g} times the cost of a tie, a typical "
        f"simulation keeps {_median(draws['with_more_habit']):,} of its {count(changes, 'change')}."
    )


def _sets(result: WhatIf) -> str:
    if not result.fit:
        return ""
    width = result.widths
    if not (wide := int((width > 0).sum())):
        return (
            "One set of motives fits each actor best, so simulations differ only in who moves when."
        )
    sentence = (
        f"Many motives fit equally well for {wide:,} of {count(len(width), 'actor')}. Each "
        "simulation picks among them, so a share of simulations is not a probability."
    )
    if endless := int(np.isinf(width).sum()):
        sentence += (
            f" For {count(endless, 'actor')} the ties put no limit on some motive. Simulations let "
            f"it exceed what their ties call for by at most {result.settings.bound:g}, in units of "
            f"the cost of a tie ({option('bound')})."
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
        f"{tally.sum() - tally.get('converged', 0):,} of {tally.sum():,} runs did not converge "
        f"({some(parts)}), and are counted as they stood at the end."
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
