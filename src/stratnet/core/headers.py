"""Keep the names that users choose apart from those of our columns."""

from collections.abc import Hashable, Iterable


def spare(wanted: Iterable[str], taken: Iterable[Hashable], suffix: str = "_") -> dict[str, str]:
    """Return a header for each wanted name: itself if it is free, or else with enough suffixes.

    A name that is free always keeps its header, whatever becomes of the others.
    """
    headers, used = {name: name for name in wanted}, set(taken)
    clashes = sorted(used.intersection(headers), key=str)
    used.update(headers)
    for name in map(str, clashes):
        while headers[name] in used:
            headers[name] += suffix
        used.add(headers[name])
    return headers


def with_intervals(names: Iterable[str], taken: Iterable[Hashable]) -> dict[str, list[str]]:
    """Return each name's three headers: ``X``, ``X_low`` and ``X_high``, unless those are taken."""
    ends = {name: (f"{name}_low", f"{name}_high") for name in names}
    headers = spare((end for both in ends.values() for end in both), [*ends, *taken])
    return {name: [name, headers[low], headers[high]] for name, (low, high) in ends.items()}
