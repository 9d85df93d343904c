"""Why a folder's runs were not reused, or were made in an older way."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from stratnet.core.options import option
from stratnet.core.prose import count, some
from stratnet.experiments.spec import Plan, Task
from stratnet.experiments.store import Store
from stratnet.io.output import write_bytes

FIRST_TABLE = "runs-0.2.0.csv"


def notes_on(store: Store, plan: Plan, lacking: Iterator[Task], folder: Path) -> Iterator[str]:
    """Say what sets the stored runs apart from the ``lacking`` ones, before those are run."""
    reasons, ours = Counter[str](), plan.code.record()
    for theirs, runs in store.made_otherwise(lacking):
        reasons[_difference(theirs, ours)] += runs
    for reason, runs in reasons.items():
        yield f"Kept but not reused: {count(runs, 'stored run')}, made {reason}."
    if plan.inputs.refitted and (runs := store.migrated_and_unplanned()):
        if (folder / "runs.csv").exists() and not (folder / FIRST_TABLE).exists():
            write_bytes(folder / FIRST_TABLE, (folder / "runs.csv").read_bytes())
        kept = f" (their table is {FIRST_TABLE})" if (folder / FIRST_TABLE).exists() else ""
        yield (
            f"Kept but not reused: {count(runs, 'stored run')}, made with the chart that 0.2.0 "
            f"fitted to a log, an estimate that is now shrunk{kept}."
        )
    if plan.inputs.unshrunk:
        yield (
            "This folder was begun by 0.2.0, so its runs still take counted win rates as they are: "
            f"for shrunk estimates, give {option('out', flag='-o')} a new folder."
        )


def _difference(theirs: dict[str, Any], ours: dict[str, Any]) -> str:
    for model, rules in ours["rules"].items():
        if (before := theirs["rules"].get(model)) != rules:
            return f"under version {before} of the {model} model's rules, which are now at {rules}"
    if (function := theirs.get("function", {})) != ours.get("function", {}):
        if function["name"] != ours["function"]["name"]:
            return f"by another function, {function['name']}"
        return f"before {function['name']}, or something that it uses, changed"
    old, new = theirs.get("metrics", {}), ours.get("metrics", {})
    if old.keys() != new.keys():
        return f"with other metrics ({some(old)})" if old else "without your metrics"
    changed = [name for name in new if old[name] != new[name]]
    return f"before the metric {some(changed)}, or something that it uses, changed"
