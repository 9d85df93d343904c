"""The section that keeps what a summary has no room for."""

from dataclasses import replace

from stratnet.core.results import Result
from stratnet.report.pages.blocks import Page


def with_details(page: Page, result: Result) -> Page:
    """Add the details that the page does not give yet, above the method."""
    sections = list(page.sections.items())
    said = " ".join(block for _, blocks in sections for block in blocks if isinstance(block, str))
    place = [*page.sections, "Method"].index("Method")
    sections.insert(place, ("Further findings", [s for s in result.details() if s not in said]))
    return replace(page, sections=dict(sections))
