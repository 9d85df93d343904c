"""A study's verdicts, in sentences."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from stratnet.core.prose import Caveat, count, some

if TYPE_CHECKING:
    from stratnet.report.study import Claim, Study


def findings(study: Study) -> Iterator[str]:
    """Tally the verdicts, then give the remarks. Under presets, too many claims fail to list."""
    for preset in study.presets:
        own = [claim for claim in study.claims if claim.claim.endswith(f"({preset})")]
        yield Caveat(f"Under the {preset} preset, {_tally(own)}.")
    if not study.presets:
        yield f"In “{study.title}”, {_tally(study.claims)}."
        for claim in study.claims:
            if claim.verdict == "does not hold":
                yield f"The claim “{claim.claim}” does not hold (measured: {claim.measured})."
    yield from study.remarks


def _tally(claims: Sequence[Claim]) -> str:
    tally = Counter(claim.verdict for claim in claims)
    held, failed, open_ = (tally[key] for key in ("holds", "does not hold", "not determined"))
    parts = [f"{held} of {count(len(claims), 'claim')} {'holds' if held == 1 else 'hold'}"]
    if failed:
        parts.append(count(failed, "does not", "do not"))
    if open_:
        parts.append(f"the data cannot decide {open_}")
    return some(parts)
