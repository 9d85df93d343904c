"""The page for :func:`stratnet.infer`."""

import numpy as np
import pandas as pd

from stratnet.inference.individual.fit import Fit, InferenceSettings
from stratnet.model.terms import PAPER_MOTIVES
from stratnet.report import plot
from stratnet.report.pages import blocks
from stratnet.report.pages.blocks import Block, Facts, Findings, Page, Table, picture
from stratnet.report.pages.explorer import network_picture, too_large
from stratnet.report.pages.fit_tables import actors_table, corrections_table
from stratnet.report.text.ranges import TOLERANCE, range_text, undetermined

MOST_ACTORS = 300
"""Past this, the page shows distributions and lists only the most notable actors."""

MOTIVE_TERMS = {
    "Reciprocity": "What a tie gains by being returned. All three motives are in units of the "
    "cost of one tie, so at 1 being named back just pays for the tie.",
    "Cycles": "What a tie gains from paths that lead back to the actor in two steps.",
    "Closure": "What the actor gains from each closed triad: naming two people of whom one names "
    "the other. Below 0 it is brokerage, a taste for contacts who are not tied to each other.",
}
_TERMS = MOTIVE_TERMS | {
    "Range": "All the values that fit the actor's ties equally well. “Not determined” means that "
    "every value does. The three ranges are linked, so not every combination of them fits.",
    "Leaning": "Closure or brokerage, when the whole range of closure is on that side of 0. It "
    "describes the fit and is no evidence: actors in random networks have leanings too.",
    "Beyond chance": "The actor has more closed triads (or fewer) than choosing at random among "
    "similar people would give, and leans the same way. “Untestable” means that the actor's ties "
    "leave too little to compare with.",
    "Distance": "How much the alternatives would gain over the actor's real ties, as a root mean "
    "square. At 0, none of those compared does better.",
}


def page(fit: Fit) -> Page:
    """Lay out a fit: the findings, the evidence, each actor, then how it was done."""
    frame, net = fit.to_frame(), fit.network
    listed = _notable(frame)
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(fit.findings()), blocks.PERSON_NOTICE],
        "Network": _network(fit, frame),
        "Against chance": _chance(fit, frame),
        "Motives": _motives(fit, frame),
        "Actors": _actors(fit, listed, len(frame)),
        "Best deviations": _deviations(fit, listed),
        "Corrected estimates": _corrections(listed) if fit.settings.correct else [],
        "What was read": blocks.what_was_read(net),
        "Terms": [Facts(_TERMS)],
        "Method": [method(fit.settings), blocks.CITATION],
    }
    return Page("Motives behind the ties", blocks.subtitle(net), sections)


def _notable(frame: pd.DataFrame) -> pd.DataFrame:
    """Return all rows of a small fit; of a large one, those furthest from chance."""
    if len(frame) <= MOST_ACTORS:
        return frame
    expected = frame["expected_triads"].to_numpy(float)
    surprise = np.abs(frame["triads"].to_numpy(float) - expected) / np.sqrt(1 + expected)
    return frame.iloc[np.lexsort((-surprise, ~frame["beyond_chance"].isin([True])))[:MOST_ACTORS]]


def _network(fit: Fit, frame: pd.DataFrame) -> list[Block]:
    if refusal := too_large(fit.network):
        return refusal
    facts = actors_table(fit, frame).columns
    for title in ("Leaning", "Ties sent", "Ties received"):
        del facts[title]
    caption = f"Actors stand near those they are tied to. {_colours(frame)}"
    return [network_picture(lambda: plot.network(fit), caption, facts)]


def _colours(frame: pd.DataFrame) -> str:
    if frame["beyond_chance"].isin([True]).any():
        return "Strong colour marks a leaning beyond chance; a pale one could be chance."
    return "Every colour is pale because no leaning is beyond chance."


def _chance(fit: Fit, frame: pd.DataFrame) -> list[Block]:
    if not frame["chance"].isin(["more", "fewer", "consistent"]).any():
        return []
    caption = (
        "Each mark is an actor. Above the dashed line, an actor's contacts are tied to each other "
        "more often than chance would have it; below the line, less often. " + _colours(frame)
    )
    return [picture(lambda: plot.triads(fit), caption)]


def _motives(fit: Fit, frame: pd.DataFrame) -> list[Block]:
    if (frame["reason"] != "").all():
        return []
    if len(frame) > MOST_ACTORS:
        caption = f"Leanings by the number of ties sent. {_colours(frame)}"
        lead = "How far the ties narrow down each motive, in numbers of actors:"
        return [picture(lambda: plot.leanings(fit), caption), lead, _precision(fit, frame)]
    caption = (
        "What best explains each actor's ties, in units of the cost of one tie. Above 0 is a taste "
        "for closure, and below it for brokerage. A line spans the values that fit equally well, "
        "and an arrow means that they go on without limit. In a shaded band the ties say nothing "
        "about that motive. Names that have no room are left to the table. " + _colours(frame)
    )
    return [picture(lambda: plot.preferences(fit), caption)]


def _precision(fit: Fit, frame: pd.DataFrame) -> Table:
    rows = {}
    for name in PAPER_MOTIVES:
        width = frame[f"{name}_high"] - frame[f"{name}_low"]
        whole, exact = undetermined(fit, frame, name), width <= TOLERANCE
        rows[name.capitalize()] = {
            "One value": exact.sum(),
            "A bounded range": (np.isfinite(width) & ~exact & ~whole).sum(),
            "An open range": (np.isinf(width) & ~whole).sum(),
            "Not determined": whole.sum(),
            "Median, where one value": frame.loc[exact, name].median(),
        }
    return Table("motives", {"Motive": rows, **pd.DataFrame(rows).T})


def _actors(fit: Fit, listed: pd.DataFrame, total: int) -> list[Block]:
    lead = "Each motive is given as the range of values that fit equally well."
    if len(listed) < total:
        lead = (
            f"These are the {len(listed)} of {total:,} actors whose closed triads are furthest "
            f"from chance. Everyone is in actors.csv, or fit.to_frame() in Python. {lead}"
        )
    return [lead, actors_table(fit, listed)]


def _deviations(fit: Fit, listed: pd.DataFrame) -> list[Block]:
    if (estimated := listed["loss"].dropna().index).empty:
        return []
    best = fit.best_deviations(estimated)
    gaining = best[best["gain"] > 0].sort_values("gain", ascending=False, kind="stable")
    if gaining.empty:
        return ["No listed actor would gain from any of the alternatives compared."]
    lead = (
        "The change of ties that would pay most, in units of the cost of one tie, taking the "
        f"{fit.settings.point} motives that fit best. It shows where the model and the real ties "
        "disagree; it is not advice."
    )
    if content := len(best) - len(gaining):
        lead += f" Actors who would gain nothing ({content} of {len(best)}) are left out."
    return [lead, blocks.deviations_table(gaining)]


def _corrections(listed: pd.DataFrame) -> list[Block]:
    lead = (
        "The paper's bias correction, with its 95% intervals, for actors whose distance is above "
        "0. It starts from one point of each range and counts alternatives as if they were "
        "independent observations, so its intervals are too sure. No finding rests on it."
    )
    return [lead, corrections_table(listed[listed["loss"] > 0])]


def method(settings: InferenceSettings) -> str:
    """Return a methods paragraph that can be quoted."""
    alike = "".join(f", in “{column}”" for column in settings.same)
    sentences = [
        "Motives were estimated with the method of Pagan and Dörfler (2019). Each actor is taken "
        "to choose ties for reciprocity, cycles and closure, at a cost for each tie. With everyone "
        "else's ties held fixed, the estimate minimises the sum of the squared gains that the "
        "actor would make from alternative ties; each range spans all the minimisers.",
        _alternatives(settings),
        *(
            f"{name.capitalize()} was restricted to {range_text(*ends)}."
            for name, ends in zip(PAPER_MOTIVES, settings.bounds, strict=True)
            if tuple(ends) != (-np.inf if name == "closure" else 0, np.inf)
        ),
        "The test against chance is not part of that paper. It compares an actor's closed triads "
        f"with those from shuffling the actor's ties among people alike in popularity{alike} and "
        "in whether they name the actor. It is two-sided, at a false discovery rate of 5% "
        f"(seed {settings.seed}).",
    ]
    if not settings.same:
        sentences.append("No shared group was allowed for, so one could explain a finding.")
    return " ".join(sentences)


def _alternatives(settings: InferenceSettings) -> str:
    kind, _, levels = settings.deviations.partition(":")
    meaning = {
        "all": "every set of ties that the actor could have sent",
        "single": "every change of one tie, so a distance of 0 does not rule out a gain from "
        "changing several",
        "grid": f"every set of ties at {levels} levels of strength; negative closure grows with "
        "the number of levels, so its size is not to be read",
    }[kind]
    chosen = ", chosen automatically" if settings.automatic else ""
    text = f"The alternatives (deviation set “{settings.deviations}”{chosen}) were {meaning}."
    return " ".join([text, *blocks.cap_used(settings.max_ties)])
