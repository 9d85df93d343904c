"""What a network holds, and how it was read, in words."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stratnet.core.prose import count, some

if TYPE_CHECKING:
    import pandas as pd

    from stratnet.network.description import Description

_MOST_SHOWN = 20


def findings(found: Description) -> list[str]:
    """Return what was read."""
    ties = count(found.ties, "weighted tie" if found.weighted else "tie")
    said = [f"Read {count(found.actors, 'actor')} and {ties} from {found.name}."]
    if found.wave_ties:
        sizes = some([f"{ties:,}" for ties in found.wave_ties], _MOST_SHOWN)
        waves = f"{len(found.waves)} waves of {count(found.actors, 'actor')}"
        said = [f"Read {waves} from {found.name}, with {sizes} ties."]
    if found.sample:
        said.append(f"One label reads {found.sample!r}.")
    if found.contacts is not None:
        span = f", from {found.span[0]} to {found.span[1]}" if found.span else ""
        said.append(f"The log keeps {count(found.contacts, 'contact')}{span}.")
    if found.undirected:
        said.append("Every tie is mutual, so the data cannot tell who chose whom.")
    return said


def details(found: Description) -> list[str]:
    """Return how the file was understood, and what was dropped."""
    if not found.wave_ties or not (more := len(found.notes[_MOST_SHOWN:])):
        return list(found.notes)
    return [*found.notes[:_MOST_SHOWN], f"The description's JSON has {count(more, 'more note')}."]


def summary(found: Description) -> str:
    """Return the findings, and then list the layers, attributes, source and notes."""
    sizes = dict(zip(found.layers, found.layer_ties, strict=False))
    layers = [
        f"{name} ({count(sizes[name], 'tie')})" if name in sizes else name for name in found.layers
    ]
    facts = {
        "Layers": some(layers, 50),
        "Waves, in order": some(found.waves, 50),
        "Attributes": some(found.attributes, 50),
        "Collected by": found.citation,
    }
    lines = [" ".join(findings(found)), *(f"{k}: {v}" for k, v in facts.items() if v)]
    if notes := details(found):
        lines += ["How it was read:", *(f"  {note}" for note in notes)]
    return "\n".join(lines if found.changes is None else [*lines, "", *_changes(found.changes)])


def _changes(table: pd.DataFrame) -> list[str]:
    shown = table.reset_index().to_string(index=False, float_format="{:.3f}".format, na_rep="-")
    return [
        shown,
        "Ties are counted over the pairs known in both waves, and jaccard is the share kept.",
    ]
