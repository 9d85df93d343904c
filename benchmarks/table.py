"""Measure a case into a row, and keep the rows in the manual's page."""

import platform
import re
import textwrap
from importlib.metadata import distributions
from pathlib import Path

import psutil
from harness import CORES, Command, Missing, measure

LIBRARIES = "Numba NumPy SciPy pandas PyArrow Matplotlib NetworkX igraph ergmx Mesa fast-tmfg"
MISS, FAILED = "**missed**", "**failed**"
SHAPES = "## Awkward networks"
PAGE = """\
# Performance

```sh
make benchmarks                      # the rows with a target, and the shapes; writes this page
python benchmarks/run.py --all       # also prints every other command, function and format
python benchmarks/run.py infer gexf  # one area, and the rows that match a pattern
```

{machine}

A short time is the median of up to three runs, and a long one is a single run. Only a *first run*
compiles. A command's time includes starting Python and writing its report, and its memory is the
peak of its largest process; a function's, marked `+`, is what it adds. The runner needs Linux, and
research data need `STRATNET_TEST_DATA`. Unnamed networks are made up, with log-normal degrees and
some returned ties and triads.

| Task | Input | Time | Memory | Against a peer | Target |
|---|---|--:|--:|---|---|
{rows}

Each peer is timed in the same run, on the same cores. NumPy with L-BFGS lists all 2^19 sets of ties
of each actor, HiGHS solves a mixed-integer programme for each, and ergmx fits the same MPLE; their
results must agree with ours. NumPy and Mesa run the same simulation without rebuilding trust.
RSiena's times come from a separate run. Bare parsers, which build and check no network, read most
files several times faster than we do.

{shapes}"""


def machine():
    """Describe the hardware and the versions."""
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    found = {package.name.lower(): package.version for package in distributions()}
    versions = [
        f"{name} {found[name.lower()]}" for name in LIBRARIES.split() if name.lower() in found
    ]
    return textwrap.fill(
        f"Measured on {len(CORES)} cores of {model[1] if model else platform.machine()} with "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB of memory, under Python "
        f"{platform.python_version()}, {', '.join(versions)}.",
        100,
    )


def row(case):
    """Measure a case, and return the cells after its key."""
    try:
        ours = measure(case.work, case.given, case.cores, case.patience)
    except (Missing, ModuleNotFoundError) as error:
        return "", "", _needs(error), ""
    if case.check and not case.check(ours.result):
        raise AssertionError("The result is not the one that this row is meant to time.")
    ratios, targets = [], []
    if case.seconds:
        targets.append((f"{case.seconds} s", ours.seconds <= case.seconds))
    if case.converges:
        targets.append(("converged", ours.result.verdict == "fitted"))
    if case.gigabytes:
        targets.append((f"{case.gigabytes} GB", ours.megabytes <= 1024 * case.gigabytes))
    for peer in case.peers:
        try:
            theirs = measure(peer.work, peer.given or case.given, peer.cores or case.cores)
        except (Missing, ModuleNotFoundError) as error:
            ratios.append(_needs(error))
            continue
        if peer.agrees and not peer.agrees(ours.result, theirs.result):
            raise AssertionError(f"The result differs from that of {peer.name}.")
        ratio = theirs.seconds / ours.seconds
        lead = f"{ratio:,.1f}x faster" if ratio >= 1 else f"{1 / ratio:,.1f}x slower"
        ratios.append(f"{lead} than {peer.name} ({duration(theirs.seconds)})")
        if peer.faster:
            targets.append((f"{peer.faster}x faster", ratio >= peer.faster))
        if peer.within:
            targets.append((f"within {peer.within}x", 1 / ratio <= peer.within))
    memory = f"{'' if isinstance(case.work, Command) else '+'}{ours.megabytes:,.0f} MB"
    verdicts = (target if met else f"{target} {MISS}" for target, met in targets)
    return duration(ours.seconds), memory, "; ".join(ratios), "; ".join(verdicts)


def line(*cells):
    return f"| {' | '.join(cells)} |"


def read_rows(page):
    """Return the figures in a page's text, by key."""
    lines = (text[2:-2].split(" | ") for text in page.splitlines() if text.startswith("| `"))
    return {tuple(cells[:2]): tuple(cells[2:]) for cells in lines}


def render(areas, rows, old):
    """Return the page. Its last section, which ``shapes.py`` fills, is kept from the old one."""
    shown = (case for cases in areas.values() for case in cases if case.on_page)
    lines = [line(*c.key, *rows.get(c.key, ("not measured", "", "", ""))) for c in shown]
    shapes = "".join(old.partition(SHAPES)[1:])
    return PAGE.format(machine=machine(), rows="\n".join(lines), shapes=shapes)


def _needs(error):
    if isinstance(error, Missing):
        return f"needs {error}"
    return f"needs `{error.name}`: install the `dev` and `bench` extras"


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"
