"""What people call the columns of a table of ties."""

import re
from collections.abc import Iterable
from functools import lru_cache

ROW_NAMES = r"|Unnamed: 0|\.\.\.1"
"""How R and pandas head the column of row names."""
_ROLES = {
    "source": r"source|from|send(er)?|ego|src|nominator|respondent|tail",
    "target": r"target|to|receiver?|alter|dst|nominee|recipient|head",
    "value": r"weights?|value|strength|rating|tie|count|score",
    "layer": r"layer|relation(ship)?|kind|((tie|edge|link|relation(ship)?) ?)?type",
    "direction": r"direction|directed",
    "wave": r"wave|time ?point",
    "time": r"(.* )?(time|timestamp|date|datetime|year|month|week|day|start|end|period|round)|t|ts",
    "group": r"class(room)?|school|group|team|village|cohort|site|session|network",
}
_RELATION = (
    r"(.* )?(ties?|edge|link(ed)?|friend\w*|advi[cs]\w*|(dis)?lik(es?|ing)|trust\w*|help\w*|knows?"
    r"|support|nominat\w*|close(ness)?|intensity|freq(uency)?|similarity|sign|weights?|strength"
    r"|rating)( .*)?|w|wt|[vx]\d+"
)
_COUNT = r"(.* )?counts?|n|(n|num|number) .*|messages|e ?mails|calls|contacts|interactions"
_IDENTIFIER = r"(.* )?(id|key|index|label|no)|unnamed \d+|x|\d*"


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name[:200].lower()))


@lru_cache(1024)
def role_named(name: str) -> str | None:
    """Return the role that a header suggests, as ``FromNodeId`` suggests ``source``."""
    plain = re.sub(r" ?(node)? ?(id| col)?$", "", _words(name), count=1)
    return next((role for role, words in _ROLES.items() if re.fullmatch(words, plain)), None)


def names_both_ends(names: Iterable[str]) -> bool:
    """Whether these headers name a sender and a receiver."""
    return {"source", "target"} <= set(map(role_named, names))


def names_a_relation(name: str) -> bool:
    """Whether a header says that its numbers are ties, as ``friend`` does and ``age`` does not."""
    return bool(re.fullmatch(_RELATION, _words(name)))


def names_a_count(name: str) -> bool:
    """Whether a header says that its numbers count contacts."""
    return bool(re.fullmatch(_COUNT, _words(name)))


def names_rows(name: str) -> bool:
    """Whether a header is that of row numbers or other ids."""
    return bool(re.fullmatch(_IDENTIFIER, _words(name)))
