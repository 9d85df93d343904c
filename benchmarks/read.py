"""Reading: ten million ties, a wide matrix, and Slashdot against NetworkX."""

import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import pyarrow as pa
from harness import Row, command, data, show, timed
from pyarrow import csv

import stratnet as sn


def rows(folder):
    rng = np.random.default_rng(0)
    ends = rng.integers(1_000_000, size=(2, 10_000_000))
    csv.write_csv(pa.table(list(ends), ["source", "target"]), path := folder / "ties.csv")
    yield command("Describe ten million ties", "describe", path, target="10 s, 2 GB", repeats=0)

    np.savetxt(path := folder / "matrix.csv", rng.random((2500, 2500)) < 0.01, "%d", ",")
    yield Row("Read a 2,500 x 2,500 matrix", timed(lambda: sn.read(path), 1, warm=False))

    slashdot = data("large/soc-Slashdot0902.txt.gz")
    peer = timed(lambda: nx.read_edgelist(slashdot, create_using=nx.DiGraph), 1, warm=False)
    yield Row("Read Slashdot", timed(lambda: sn.read(slashdot)), "5x", "NetworkX", peer)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        show(rows(Path(scratch)))
