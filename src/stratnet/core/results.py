"""What every analysis returns."""

from importlib import import_module
from types import ModuleType
from typing import ClassVar

from stratnet.core.prose import Caveat

MOST_SENTENCES = 5


class Result:
    """Numbers that can be told in words and shown on a page.

    The sentences are in ``report.text.<topic>`` and the page is in ``report.pages.<topic>``. They
    are found by name, so that no analysis depends on how it is presented. A topic's ``findings``
    gives one sentence at a time, the answer first; an empty one is left out. The answer, each
    :class:`Caveat` and the earliest of the others make the summary. The rest join the topic's
    ``details``, if it has any, lower in the report.
    """

    topic: ClassVar[str]

    def findings(self) -> list[str]:
        """Return what the result shows, in at most five plain sentences, the answer first."""
        return self._divided()[0]

    def details(self) -> list[str]:
        """Return what else there is to say, which a report gives lower down."""
        text = self._text()
        own = text.details(self) if hasattr(text, "details") else ()
        return [*self._divided()[1], *filter(None, own)]

    def summary(self) -> str:
        """Return the text that the command prints: the findings, one on each line."""
        text = self._text()
        return str(text.summary(self)) if hasattr(text, "summary") else "\n".join(self.findings())

    def _divided(self) -> tuple[list[str], list[str]]:
        said = [sentence for sentence in self._text().findings(self) if sentence]
        ranked = sorted(range(len(said)), key=lambda k: k > 0 and not isinstance(said[k], Caveat))
        top, rest = sorted(ranked[:MOST_SENTENCES]), sorted(ranked[MOST_SENTENCES:])
        return [str(said[k]) for k in top], [str(said[k]) for k in rest]

    def _text(self) -> ModuleType:
        return import_module(f"stratnet.report.text.{self.topic}")
