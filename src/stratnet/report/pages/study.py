"""The page for a study and its claims."""

from stratnet.report.pages import blocks
from stratnet.report.pages.blocks import Block, Cell, Findings, Page, Table, Text
from stratnet.report.pages.explorer import explorable
from stratnet.report.study import Study

_TONES = {"holds": "holds", "does not hold": "fails", "not determined": "quiet"}


def page(study: Study) -> Page:
    """Lay out a study: the tally, each claim with its verdict, then the figures and tables."""
    claims = {
        "Claim": [claim.claim for claim in study.claims],
        "Claimed": [claim.source_value for claim in study.claims],
        "Measured": [claim.measured for claim in study.claims],
        "Verdict": [Cell(claim.verdict, tone=_TONES[claim.verdict]) for claim in study.claims],
    }
    tables: list[Block] = []
    for table in study.tables:
        tables += [table.caption, Table(table.name, dict(table.shown))]
    read = [block for network in study.networks for block in blocks.what_was_read(network)]
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(study.findings()), *([blocks.PERSON_NOTICE] if read else [])],
        "Claims": [Table("claims", claims)],
        "Figures": list(map(explorable, study.figures)),
        "Tables": tables,
        "What was read": read,
        "Method": [study.method, Text(study.source, "aside")],
    }
    return Page(study.title, "An analysis, run and checked claim by claim", sections)
