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
PAGE = """\
# Performance

```sh
make benchmarks                         # every row, in about an hour; writes this page
python benchmarks/run.py infer read     # only these areas
python benchmarks/run.py 'plot\\.|gexf'  # only the rows that match
```

{machine}

A short time is the median of up to three runs after a first, and a long one is a single run. Kernels
are already compiled, except in a first run. A command's time includes starting Python and writing
its report, and its memory is the peak of its largest process. A function's memory, marked `+`, is
what it adds to its own process. Figures are drawn and saved as PNG. The runner needs Linux, and the
rows on research data need `STRATNET_TEST_DATA`.

Unless a row says otherwise, its network is made up: log-normal degrees, a fifth of the ties closing
a triad, a fifth returning a tie, and text labels. Rows that miss a target: {missed}.

| Task | Input | Time | Peak memory | Against a peer | Target |
|---|---|--:|--:|---|---|
{rows}

## The peers

Each is timed in the same run and, unless its name says otherwise, on the same input and cores.

| Peer | What it does |
|---|---|
| pandas, SciPy | Parse the file into a table or matrix, with no network built or checked. |
| NetworkX, igraph | Use their own reader, writer, converter or generator. NetworkX's small world is undirected. For `describe`, igraph gives only reciprocity, transitivity and degrees. |
| NumPy with L-BFGS | Lists all 2^19 rows of each actor and minimises the loss. It gives no ranges or chance tests. |
| ergmx | Fits the same four terms by maximum pseudo-likelihood. |
| HiGHS | Solves one mixed-integer programme for each actor. |
| fast-tmfg | Builds the TMFG of the same matrix. |
| NumPy, Mesa | Run the same model, vectorised or with an object for each agent. Neither rebuilds trust, which `simulate` does every round. |

The losses, coefficients and gains of L-BFGS, ergmx and HiGHS must agree with stratnet's, or the row
fails.
"""  # noqa: E501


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


def render(areas, rows):
    lines = []
    for name, cases in areas.items():
        lines.append(line(f"**{name}**", *[""] * 5))
        lines += [line(*c.key, *rows.get(c.key, ("not measured", "", "", ""))) for c in cases]
    missed = sum(MISS in text for text in lines)
    return PAGE.format(machine=machine(), missed=missed, rows="\n".join(lines))


def _needs(error):
    if isinstance(error, Missing):
        return f"needs {error}"
    return f"needs `{error.name}`: install the `dev` and `bench` extras"


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{1000 * seconds:.3g} ms"
