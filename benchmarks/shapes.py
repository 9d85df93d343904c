"""Time each analysis on awkward networks, at two sizes a factor of ten apart."""

import argparse
import multiprocessing
import os
import re
import signal
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import inputs
import numpy as np
import pandas as pd
import table
from harness import Command

import stratnet as sn

MOST_GROWTH = 15
WANTS = sn.Preferences.from_motives(reciprocity=1.2, cycles=0.02, closure=-0.1)
MOTIVES = "--reciprocity 1.2 --cycles 0.02 --closure -0.1 --quadratic-cost {crowding}"


def hub(actors, rng):
    """Everyone names the first actor, who names half of them back."""
    others = np.arange(1, actors)
    return np.append(others, 0 * others[::2]), np.append(0 * others, others[::2])


def core(actors, rng):
    """Half of the pairs in a core are tied, and everyone else names two of its members.

    The core holds about half of the ties at any size.
    """
    members = round(2 * actors**0.5)
    senders, targets = np.nonzero(rng.random((members, members)) < 0.5)
    outside = np.arange(members, actors).repeat(2)
    return np.append(senders, outside), np.append(targets, rng.integers(members, size=len(outside)))


def groups(actors, rng):
    """Groups of five, within which two pairs in five are tied."""
    senders, places = np.nonzero(rng.random((actors, 5)) < 0.4)
    return senders, senders // 5 * 5 + places


def chain(actors, rng):
    """Each names the next, and every third tie is returned."""
    first = np.arange(actors - 1)
    return np.append(first, first[::3] + 1), np.append(first + 1, first[::3])


def weighted(actors, rng):
    """Five ties each, mostly to those nearby, with strengths from 0.2 to 1."""
    senders = np.arange(actors).repeat(5)
    far, near = rng.integers(actors, size=len(senders)), rng.integers(-8, 9, len(senders))
    return senders, (senders + np.where(rng.random(len(senders)) < 0.2, far, near)) % actors


SHAPES = {shape.__name__: shape for shape in (hub, core, groups, chain, weighted)}


@cache
def network(shape, actors):
    rng, labels = np.random.default_rng(inputs.SEED), inputs.names(actors)
    senders, targets = SHAPES[shape](actors, rng)
    ties = pd.DataFrame({"source": labels[senders], "target": labels[targets]})
    ties = ties[senders != targets].drop_duplicates()
    if shape == "weighted":
        ties["weight"] = rng.integers(1, 6, len(ties)) / 5
    roster = pd.DataFrame({"team": np.arange(actors) // 5}, labels)
    return sn.Network.from_pandas(ties, actors=roster, groups="team" if shape == "groups" else None)


def crowding(net):
    """Return the quadratic cost, which only ties of 0 or 1 can have."""
    return 0 if net.weighted else 0.05


def as_file(net):
    return inputs.saved(net, sn.write)


@cache
def fitted(net):
    return sn.population(net)


@dataclass(frozen=True)
class Work:
    """An analysis as a function and as a command, with its larger size."""

    actors: int
    function: Callable
    command: str = ""
    given: Callable = lambda net: net


LEAVER = inputs.names(2)[1]
WORKS = {
    "read": Work(100_000, sn.read, "convert FILE -o ties.graphml", as_file),
    "describe": Work(100_000, lambda net: sn.describe(net).summary(), "describe FILE"),
    "pseudonymised": Work(100_000, sn.Network.pseudonymised),
    "infer": Work(5_000, sn.infer, "infer FILE -o out"),
    "population": Work(500, sn.population, "population FILE -o out"),
    "population(terms)": Work(
        5_000,
        partial(sn.population, shared=True, terms="edges,mutual,ttriple"),
        "population FILE --shared --terms edges,mutual,ttriple -o out",
    ),
    "payoff": Work(5_000, lambda net: sn.payoff(net, WANTS)),
    "stability": Work(
        5_000,
        lambda net: sn.stability(net, WANTS, quadratic_cost=crowding(net)),
        f"stability FILE {MOTIVES} -o out",
    ),
    "form": Work(
        3_000,
        lambda net: sn.form(None, WANTS, start=net, quadratic_cost=crowding(net), rounds=5),
        f"form --start FILE {MOTIVES} --rounds 5 -o out",
    ),
    "what_if": Work(
        500, partial(sn.what_if, cost=1.2, draws=10), "what-if FILE --cost 1.2 --draws 10 -o out"
    ),
    "what_if(population)": Work(500, partial(sn.what_if, remove=LEAVER), given=fitted),
    "simulate": Work(
        50_000,
        lambda net: sn.simulate(network=net, rounds=50),
        "simulate --network FILE --rounds 50 -o out",
    ),
}


def seconds(call, limit):
    """Return how long a call takes in a child process, or None if it passes the limit."""

    def child():
        os.setsid()
        start = time.perf_counter()
        call()
        ours.send(time.perf_counter() - start)

    theirs, ours = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(limit)
    if process.is_alive():
        os.killpg(process.pid, signal.SIGKILL)
        return None
    if process.exitcode:
        raise RuntimeError("The analysis failed.")
    return theirs.recv()


def cell(work, shape, as_command, limit):
    """Return the larger size's time, and how many times the smaller's that is."""
    small, large = (network(shape, work.actors // part) for part in (10, 1))
    command = Command(work.command.format(crowding=crowding(small)))
    run, given = (command.run, as_file) if as_command else (work.function, work.given)
    run(given(small))  # Loads the kernels.
    times = [seconds(partial(run, given(net)), limit) for net in (small, large)]
    if None in times:
        return f"**over {limit:g} s**"
    growth = times[1] / times[0]
    mark = "**" if growth > MOST_GROWTH else ""
    return f"{table.duration(times[1])}, {mark}{growth:.{int(growth < 1)}f}x{mark}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="names of analyses or shapes; all by default")
    parser.add_argument("--commands", action="store_true", help="time commands, not functions")
    parser.add_argument("--limit", type=float, default=60, help="seconds to wait for one run")
    parser.add_argument("--page", type=Path, help="a page whose rows of shapes to rewrite")
    options = parser.parse_args()
    shapes = [name for name in SHAPES if name in options.only] or list(SHAPES)
    page = options.page and options.page.resolve()
    print(table.line("Analysis", "Actors", *shapes))
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name in [name for name in WORKS if name in options.only] or WORKS:
            work = WORKS[name]
            if options.commands and not work.command:
                continue
            cells = (cell(work, shape, options.commands, options.limit) for shape in shapes)
            print(row := table.line(name, f"{work.actors:,}", *cells), flush=True)
            if page and not options.commands and len(shapes) == len(SHAPES):
                old = re.compile(rf"^\| {re.escape(name)} \|.*$", re.MULTILINE)
                page.write_text(old.sub(row, page.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
