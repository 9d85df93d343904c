"""Run the benchmarks, print their figures, and write the main ones to the manual."""

# ruff: noqa: E402
import argparse
import gc
import inspect
import os
import re
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import chdir
from pathlib import Path

# Before the libraries load, since they count the cores once.
os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])

import peers
import table
import typer
from cases import AREAS
from harness import forget

import stratnet as sn
from stratnet.cli import app
from stratnet.io.reading import FORMATS
from stratnet.studies import NAMES as STUDIES


def public():
    """Yield every command, study, public function and file format, as its rows name it."""
    yield from (f"stratnet {name}" for name in ("--help", *typer.main.get_command(app).commands))
    yield from (f"stratnet reproduce {name}" for name in STUDIES)
    for name in sn.__all__:
        if inspect.isfunction(found := getattr(sn, name)):
            yield name
        elif inspect.ismodule(found):
            yield from (f"{name}.{k}" for k in found.__all__ if callable(getattr(found, k)))
    yield from (f"Network.{name}" for name in vars(sn.Network) if name.startswith(("from_", "to_")))
    yield "Simulation.metrics"
    yield from FORMATS


def faults(areas):
    """Return what has no row, and the rows that the page could not tell apart."""
    keys = Counter(" ".join(case.key) for cases in areas.values() for case in cases)
    text = "\n".join(keys)
    absent = [name for name in public() if not re.search(rf"`{re.escape(name)}[`( ]", text)]
    twice = [f"Two rows are named {key}." for key, count in keys.items() if count > 1]
    return [f"{name} has no row in benchmarks/cases.py." for name in absent] + twice


def chosen(words, everything):
    """Return the cases, by area, that a word names or matches; by default those with a target."""

    def named(word, area, case):
        return word == area if word in AREAS else re.search(word, " ".join(case.key))

    def wanted(area, case):
        if words:
            return any(named(word, area, case) for word in words)
        return everything or case.has_target

    return {area: [case for case in cases if wanted(area, case)] for area, cases in AREAS.items()}


def measured(areas):
    """Yield each case's key and cells. A failure is shown, and the other cases still run."""
    for cases in areas.values():
        for case in cases:
            try:
                yield case.key, table.row(case)
            except Exception:
                traceback.print_exc()
                yield case.key, (table.FAILED, "", "", "")
        forget()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"a pattern for rows, or one of {', '.join(AREAS)}")
    parser.add_argument("--all", action="store_true", help="also the rows without a target")
    default = Path(__file__).parents[1] / "docs" / "performance.md"
    parser.add_argument("--page", type=Path, default=default, help="the page to write")
    options = parser.parse_args()
    if found := faults(AREAS):
        sys.exit("\n".join(found))
    if not any((areas := chosen(options.only, options.all)).values()):
        parser.error("No row matches.")
    page = options.page.resolve()
    old = page.read_text("utf-8") if page.exists() else ""
    same_machine = table.machine() in old
    if not (write := same_machine or not old or not options.only):
        print(f"{page} has figures from other hardware or versions, so only a full run changes it.")
    if data := os.environ.get("STRATNET_TEST_DATA"):
        os.environ["STRATNET_TEST_DATA"] = str(Path(data).resolve())
    rows, failed = table.read_rows(old if same_machine else ""), 0
    peers.load()
    gc.freeze()  # Or each collection between runs would search all the libraries.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for key, cells in measured(areas):
            print(table.line(*key, *cells), flush=True)
            rows[key] = cells
            failed += table.FAILED in cells
            if write:
                page.write_text(table.render(AREAS, rows, old), "utf-8")
    sys.exit(f"Rows that failed: {failed}." if failed else 0)


if __name__ == "__main__":
    main()
