"""Which notes of a reading may be shown under pseudonyms.

Many notes quote the file: its headers, sheets or layers. Only sentences that are known to hold
nothing but our own words and numbers pass, so a new or reworded note is left out until listed.
"""

import re
from collections.abc import Iterable

from stratnet.core.prose import count

_PLAIN = (
    r"A log of # contacts? was read as who ever contacted whom",
    r"A receiver such as NA, which never sends, was read as an empty slot",
    r"A tie needs # contacts?",
    r"Cells that list several names were split",
    r"Dropped (# (loop|repeated tie|negative tie)s?(, | and )?)+",
    r"Each cell is its row's result against its column",
    r"Each of # columns? stands for the person in its header",
    r"Each tie was read as mutual",
    r"Every positive value \(up to #\) counts as a tie of strength 1",
    r"Kept the matches( (from|to) [-\d/: ]+)+, which leaves out # match(es)?",
    r"Labels that differ only in case are one actor",
    r"Left out # actors? with no possible tie, as absent",
    r"Left out # (contacts? with no time|rows? of totals)",
    r"Left out # strateg(y|ies) with fewer than # games: .*",  # Strategies keep their names.
    r"Left out the totals",
    r"Read # actors? of other waves as absent\. If they only lack ties, list everyone with \S+",
    r"Read # actors? with no tie as present",
    r"Respondents left # pairs? unknown",
    r"Rows send to the columns( with their labels|, taken in the same order)",
    r"Rows that sum up others were left out: #",
    r"Skipped # lines? above the table",
    r"The actors were read from the file that the header names",
    r"The log covers #% of its \w+ window, so that window's # contacts? had to be left out",
    r"The log repeats each row as often as its count says",
    r"The text was read as [-\w]+\. If labels look wrong, set \S+",
    r"The time is blank for # contacts?",
    r"The times were read as Unix \w+, in UTC",
    r"The two sides of a pair differ in their numbers of games, so they were added up",
    r"Took # columns? beside the matrix for attributes",
    r"Took # nominees? without a row to have named nobody",
    r"Values (of at least # count as ties|were divided by the largest, #)",
    r"# actors? did not answer",
    r"# pairs? cannot change, # of them ties",
    r"# ties? between groups were kept, as fixed",
    r"Under pseudonyms, # notes? on the reading (is|are) left out",
)
"""``#`` stands for a number."""
_NOTE = re.compile(
    r"(?P<part>.*?: )??(?P<plain>({})\.)".format("|".join(_PLAIN).replace("#", r"\d[-+\d,.e]*"))
)


def nameless(notes: Iterable[str]) -> tuple[str, ...]:
    """Return the notes that quote nothing from the data, and say how many others there were."""
    found = [_NOTE.fullmatch(note) for note in notes]
    kept = [f"In part of the data: {n['plain']}" if n["part"] else n["plain"] for n in found if n]
    if others := found.count(None):
        verb = "is" if others == 1 else "are"
        kept.append(f"Under pseudonyms, {count(others, 'note')} on the reading {verb} left out.")
    return tuple(kept)
