"""What a fit shows, in plain sentences."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from stratnet.core.options import option
from stratnet.core.prose import Caveat, count, some
from stratnet.report.text.names import actors

if TYPE_CHECKING:
    from stratnet.inference.individual.fit import Fit, InferenceSettings
    from stratnet.network.network import Network

_REASONS = {
    "every tie returned": "with every tie returned (reciprocity alone explains that)",
    "one tie": "with one tie",
    "no ties": "with no ties",
    "no answer": "who did not answer",
}


def findings(fit: Fit) -> list[str]:
    """Lead with the chance tests, since the fit alone gives nearly everyone a leaning."""
    network, settings, table = fit.network, fit.settings, fit.to_frame()
    return [
        _undirected(network),
        _evidence(table),
        Caveat(_caveat(settings, table)),
        _leanings(table),
        Caveat(_fit(settings, table)),
        Caveat(_levels(settings)),
        _unknown(network),
        _nothing_to_find(table),
    ]


def details(fit: Fit) -> Iterator[str]:
    """Say where the leanings and the chance tests part."""
    table = fit.to_frame()
    if fit.network.undirected and not fit.network.weighted:
        yield "Where every tie is returned, a taste for reciprocity alone explains everyone."
    if unmatched := int((table.chance.isin(["more", "fewer"]) & ~table.beyond_chance).sum()):
        yield (
            f"For {count(unmatched, 'actor')}, closed triads differ from chance "
            "but the best-fitting motives do not lean that way."
        )
    if (table.leaning == "brokerage").any() and not (table.chance == "fewer").any():
        yield "Where ties are sparse, brokerage can rarely be told from chance."


def _undirected(network: Network) -> str:
    if not network.undirected:
        return ""
    return (
        "This network is undirected: every tie is returned, so it does not show who chose whom "
        "and cannot tell motives apart."
    )


def _unknown(network: Network) -> str:
    if not network.unknown_pairs:
        return ""
    return (
        f"Ties are unknown for {count(network.unknown_pairs, 'pair')}, which were never varied "
        "and count as absent in the estimates of other actors."
    )


def _rounded(p: pd.Series[float]) -> pd.Series[float]:
    """Keep rounding error from ordering those whose evidence is the same."""
    return p.map("{:.6e}".format).astype(float)


def _evidence(table: pd.DataFrame) -> str:
    found = table[table.beyond_chance].sort_values("closure_p", key=_rounded, kind="stable")
    testable = int((table.chance != "untestable").sum())
    if not testable:
        return "No actor can be tested against chance: shuffling their ties would change nothing."
    if found.empty:
        return (
            "No actor's taste for closure or brokerage can be told from chance "
            f"({testable:,} of {len(table):,} could be tested)."
        )
    sides = [
        f"towards {leaning} ({actors(names, 3)})"
        for leaning in ("closure", "brokerage")
        if len(names := found.index[found.leaning == leaning])
    ]
    verb = "leans" if len(found) == 1 else "lean"
    return (
        f"{len(found):,} of {count(len(table), 'actor')} {verb} {' or '.join(sides)} further than "
        "chance explains, at a 5% false discovery rate."
    )


def _caveat(settings: InferenceSettings, table: pd.DataFrame) -> str:
    if settings.same:
        return f"The chance tests allow for popularity and for shared {some(settings.same)}."
    if (table.chance == "untestable").all():
        return ""
    return (
        "The chance tests allow for popularity only, so a shared class or department can pass "
        f"for closure: name such groups with {option('same')}."
    )


def _leanings(table: pd.DataFrame) -> str:
    closure, brokerage = (int((table.leaning == side).sum()) for side in ("closure", "brokerage"))
    if not closure + brokerage:
        return "No actor's best-fitting motives lean to closure or to brokerage."
    return (
        f"The best-fitting motives lean to closure for {count(closure, 'actor')} and to brokerage "
        f"for {brokerage:,}, but that alone is no evidence: most actors lean in a random network."
    )


def _fit(settings: InferenceSettings, table: pd.DataFrame) -> str:
    noun = "respondent" if table.loss.hasnans else "actor"
    content = f"{int(table.equilibrium.sum()):,} of {count(int(table.loss.count()), noun)}"
    capped = "" if settings.max_ties is None else " within the cap"
    if settings.deviations == "single":
        why = ", since all sets of ties were too many to search" if settings.automatic else ""
        return (
            f"For {content}, some motives leave no single tie worth changing{capped}, which does "
            f"not prove a best response (deviations: single{why})."
        )
    return (
        f"For {content}, some motives make the observed ties a best response, so that no other "
        f"set of ties{capped} pays more (deviations: {settings.deviations})."
    )


def _levels(settings: InferenceSettings) -> str:
    if settings.deviations in ("all", "single"):
        return ""
    return "Negative closure grows with the number of tie strengths tried, so read only its sign."


def _nothing_to_find(table: pd.DataFrame) -> str:
    tally = table.reason.value_counts()
    parts = [
        f"{count(tally[name], 'actor')} {text}" for name, text in _REASONS.items() if name in tally
    ]
    return f"There is little or nothing to find for {some(parts)}." if parts else ""
