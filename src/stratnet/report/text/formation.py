"""What :func:`stratnet.form` found, in sentences."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stratnet.core.options import option
from stratnet.core.prose import count

if TYPE_CHECKING:
    from stratnet.formation.dynamics import Formation

_NAMES = {"best": "Best response", "logit": "Logit choice", "pairwise": "Pairwise meetings"}


def findings(run: Formation) -> list[str]:
    """Return how the run ended, and with what."""
    first, last = run.history.iloc[0], run.history.iloc[-1]
    sentences = [
        f"{_NAMES[run.dynamics]} {_ending(run)}",
        f"The {count(len(run.network), 'actor')} went from {count(int(first.ties), 'tie')} to "
        f"{int(last.ties):,}"
        + (f", of which {last.reciprocity:.0%} are returned." if last.ties else "."),
    ]
    linear = run.variants.get("max_ties") is None and not run.variants.get("quadratic_cost")
    if not first.ties and not last.ties and run.dynamics == "best":
        sentences.append("Nobody gains from the first tie alone, so an empty start stays empty.")
    elif linear and not 0 < last.ties < len(run.network) * (len(run.network) - 1) / 2:
        sentences.append(
            "When every tie costs the same, networks tend to end empty or very dense: for degrees "
            f"in between, try stronger tastes with {option('max_ties')} or "
            f"{option('quadratic_cost')}."
        )
    return sentences


def _ending(run: Formation) -> str:
    rounds = count(len(run.history) - 1, "round")
    if run.outcome == "converged":
        kind = "Nash" if run.dynamics == "best" else "pairwise-Nash"
        return f"converged in {rounds}: the final network is {kind} stable."
    if run.outcome == "cycle":
        return f"fell into a cycle of {count(run.period or 0, 'round')}, and never settles."
    if run.outcome == "sampled":
        return f"ran for {rounds} at noise {run.noise:g}, so the final network is partly chance."
    if run.history.changes.iloc[-1]:
        return f"had not settled after {rounds}, though more {option('rounds')} may settle it."
    return f"stopped after {rounds}, but a search hit its step limit: stability is unproven."
