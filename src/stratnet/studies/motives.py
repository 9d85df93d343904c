"""What the studies of Pagan and Dörfler's estimates share: how a claim meets a range."""

import math
from dataclasses import dataclass

import pandas as pd

import stratnet as sn
from stratnet.core.prose import Caveat
from stratnet.model.terms import PAPER_MOTIVES
from stratnet.report.export import Drawing
from stratnet.report.pages.blocks import PAPER, cells
from stratnet.report.pages.fit_tables import corrected_cells, range_cells
from stratnet.report.study import Claim, Listing, Study, Verdict
from stratnet.report.text.ranges import TOLERANCE, number, range_texts
from stratnet.studies.study import verdict

_METHOD = (
    "Each estimate minimises the paper's loss over every set of ties that the actor could have "
    "sent (deviation set “all”). Many values often fit equally well, so a claim holds when it is "
    "true of the whole range, does not hold when it is true of none of it, and is otherwise not "
    "determined. The paper gives no threshold for “high” and “low”; here the line is 1, the cost "
    "of one tie. The paper's bias correction is shown, but no verdict rests on it."
)
_NO_NUMBERS = (
    "The paper's printed estimates were not available, so the claims are those of its text and "
    "every number here is recomputed."
)
BOX = ((0.0, 2.0), (0.0, 0.0), (-2.0, 2.0))
"""The paper's limits on reciprocity, cycles and closure for its random networks."""


@dataclass(frozen=True, slots=True)
class Region:
    """The values that a claim allows."""

    words: str
    low: float = -math.inf
    high: float = math.inf

    def judge(self, low: float, high: float) -> Verdict:
        """Judge the claim that a value known to lie in this range is in the region."""
        inside = self.low <= low and high <= self.high
        return verdict(inside, possible=low <= self.high and self.low <= high)


NEGATIVE = Region("below 0", high=-TOLERANCE)
POSITIVE = Region("above 0", low=TOLERANCE)
ZERO = Region("of 0", -TOLERANCE, TOLERANCE)
LOW = Region("low (read as below 1)", high=1 - TOLERANCE)
HIGH = Region("high (read as at least 1)", low=1 - TOLERANCE)


def estimate(network: sn.Network, seed: int, actors: list[str] | None = None) -> sn.Fit:
    """Fit as the authors did: against every alternative, with their correction."""
    return sn.infer(network, deviations="all", correct=True, actors=actors, seed=seed)


def claim_about(text: str, fit: sn.Fit, actor: str, motive: str, region: Region) -> Claim:
    """Check that one of an actor's motives lies in a region."""
    row = fit.to_frame().loc[[actor]]
    low, high, corrected = (row[f"{motive}_{x}"].iloc[0] for x in ("low", "high", "corrected"))
    measured = f"{motive} {range_texts(fit, row, motive)[0]}"
    outcome = region.judge(low, high)
    if outcome == "does not hold" and region.judge(corrected, corrected) == "holds":
        measured += f"; only the paper's correction makes it {number(corrected)}"
    return Claim(text, f"{motive} {region.words}", measured, outcome)


def estimates(fit: sn.Fit) -> pd.DataFrame:
    """Return a fit's ranges and corrected estimates as cells for a page."""
    frame = fit.to_frame()
    columns = {"Actor": cells(frame.index), "Loss": cells(frame["loss"])}
    for name in PAPER_MOTIVES:
        columns[name.capitalize()] = range_cells(fit, frame, name)
    for name in PAPER_MOTIVES:
        columns[f"Corrected {name}"] = corrected_cells(frame, name)
    return pd.DataFrame(columns)


def study(
    title: str, claims: list[Claim], figures: list[Drawing], table: Listing, *networks: sn.Network
) -> Study:
    """Return a study of the estimates in ``table``, which says how many can be told from chance."""
    beyond = table.frame["beyond_chance"]
    remark = Caveat(
        f"In a test that the paper did not make, {beyond.sum() or 'none'} of these {len(beyond)} "
        "estimates of closure can be told from chance, and a claim that holds is by itself no "
        "evidence of a motive."
    )
    return Study(title, PAPER, _METHOD, claims, [remark, _NO_NUMBERS], figures, [table], networks)
