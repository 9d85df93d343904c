"""The source's 500-run design, on two cores and on one."""

from harness import Row, show, timed

import stratnet as sn

LEVELS = [0, 0.25, 0.5, 0.75, 1]
GRID = {"balance": LEVELS, "peer_weight": LEVELS, "rule": ["greedy", "boltzmann"]}


def design(workers):
    spec = {"model": "metagame", "trials": 10, "grid": GRID}
    return timed(lambda: sn.sweep(spec, workers=workers), 1, warm=False)


def rows():
    sn.simulate(rounds=2).metrics()
    yield Row("`sweep`, 500 runs, two workers", design(2), "150 s; 1.8x", "one worker", design(1))


if __name__ == "__main__":
    show(rows())
