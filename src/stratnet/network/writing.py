"""Networks as files that :func:`stratnet.read` and other programs open."""

from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from stratnet.core.errors import InputError, StratnetError
from stratnet.core.headers import spare
from stratnet.io.companion import companion_of, companion_text, header_for, joined
from stratnet.io.delimited import split_cells
from stratnet.io.files import decode
from stratnet.io.formats.graphml import graphml_text
from stratnet.io.labels import is_blank, look_alikes
from stratnet.io.layouts.choosing import read_table
from stratnet.io.output import check_files, sha256, write_together, writing_to
from stratnet.io.source import Hints, Layer, Stated
from stratnet.io.spelling import csv_text
from stratnet.network.network import Network, build
from stratnet.network.surveys import with_columns


class Estimates(Protocol):
    """A result with a row for each actor, such as a fit."""

    @property
    def network(self) -> Network: ...

    def to_frame(self) -> pd.DataFrame: ...


def write(
    subject: Network | Estimates,
    path: str | Path,
    *,
    table: pd.DataFrame | None = None,
    attributes: str | Path | None = None,
    overwrite: bool = True,
) -> Path:
    """Write a network as an edge list or as GraphML, which :func:`stratnet.read` gives back.

    Parameters
    ----------
    subject : Network or Fit
        A fit's estimates join the actors' attributes.
    path : path
        Ends in ``.graphml``, or in ``.csv`` for an edge list. What an edge list cannot hold, such
        as attributes, isolates and unknown pairs, goes beside it in ``NAME.actors.json``.
    table : DataFrame, optional
        More attributes, indexed by actor.
    attributes : path, optional
        A CSV file for the attributes.
    overwrite : bool
        Whether to replace files that exist. One that the network was read from is never changed.

    Returns
    -------
    Path
        The network's file.

    Raises
    ------
    InputError
        If the name has another ending, or a file cannot be written. Then none is.

    Examples
    --------
    >>> sn.read(sn.write(sn.datasets.sampson(), "monks.graphml"))
    <Network of 18 actors and 88 ties>
    """
    path, sheet = Path(path), Path(attributes) if attributes else None
    check_files([*files_of(path), sheet], [], overwrite)
    network = subject if isinstance(subject, Network) else subject.network
    actors = network.attributes
    for more in (None if isinstance(subject, Network) else subject.to_frame(), table):
        if more is not None:
            actors = with_columns(actors, more.rename(index=str))
    texts = texts_of(replace(network, attributes=actors), path, sheet)
    spare_inputs(texts, network)
    write_together(texts)
    return path


def files_of(path: Path) -> list[Path]:
    """Return the files that a network written to ``path`` may take."""
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".graphml"):
        raise InputError(f"Cannot tell the format of {path}. End its name in .csv or .graphml.")
    return [path, companion_of(path)] if suffix == ".csv" else [path]


def texts_of(network: Network, path: Path, sheet: Path | None = None) -> dict[Path, str]:
    """Return the text of each file, with a table of the attributes in ``sheet``."""
    texts = _csv(network, path) if path.suffix.lower() == ".csv" else {path: _graphml(network)}
    if sheet:
        own = network.attributes.rename(columns=spare(network.attributes.columns, ["actor"]))
        texts[sheet] = csv_text(own.rename_axis("actor"))
    return texts


def spare_inputs(texts: dict[Path, str], network: Network) -> None:
    """Refuse to change a file that the network was read from, which its content tells."""
    inputs = network.origin.hashes
    for file, text in texts.items():
        with writing_to(file):
            if file.is_file() and sha256(file) in inputs and file.read_bytes() != text.encode():
                raise InputError(f"The network was read from {file}. Choose another name.")


def _graphml(network: Network) -> str:
    ties, times = network.ties.tocoo(), None
    if network.log is not None:
        contacts = _rows(network).dropna(subset="contact")
        lists = contacts["time"].astype(object).groupby(contacts["tie"]).agg(" ".join)
        times = lists.reindex(range(ties.nnz), fill_value="").tolist()
    layer = Layer(ties.row, ties.col, ties.data)  # type: ignore[arg-type]
    return graphml_text(network.attributes, _stated(network), layer, times)


def _stated(network: Network) -> Stated:
    tied, groups = network.ties.astype(bool), network.groups.astype(float)
    forced = network.fixed * tied
    if network.log is not None:  # ``fixed`` leaves out a fixed tie between groups.
        ends = network.log["source"].to_numpy(), network.log["target"].to_numpy()
        forced += tied > csr_array((np.ones(len(network.log), bool), ends), shape=tied.shape)
    pairs = network.unknown, network.fixed > tied, forced
    return Stated(
        network.labels,
        groups if groups.any() else np.full(len(groups), np.nan),
        network.answered,
        *(np.array(each.nonzero(), np.int64) for each in pairs),
    )


def _rows(network: Network) -> pd.DataFrame:
    """Return a row for each tie or, in a log, for each contact and each tie that has none."""
    ties = network.ties.tocoo()
    rows = pd.DataFrame({"source": ties.row, "target": ties.col, "weight": ties.data})
    if network.log is None:
        return rows
    times = network.log["time"]
    log = network.log.assign(
        time=times.astype("str").str.replace(" ", "T").where(times.notna(), "NA")
    )
    log = log.assign(contact=np.arange(len(log)))
    return rows.assign(tie=rows.index).merge(log, "left").sort_values("contact", kind="stable")


def _csv(network: Network, path: Path) -> dict[Path, str]:
    """Return the files of a list that has a row for nothing but ties."""
    rows = _rows(network).filter(["source", "target", "weight", "time"])
    ends = {end: network.labels[rows[end]] for end in ("source", "target")}
    return csv_texts(network, rows.assign(**ends), path)


def csv_texts(network: Network, rows: pd.DataFrame, path: Path) -> dict[Path, str]:
    """Return these rows of a network, and their companion if they do not give it back."""
    if not len(network.attributes.columns) and _is_enough(text := csv_text(rows), network):
        return {path: text}
    file, rest = companion_of(path), companion_text(network.attributes, _stated(network))
    text = csv_text(rows.assign(**{header_for(file, rest): np.nan}))
    if not _same(network, build(joined(split_cells(decode(text.encode(), "utf-8")), rest))):
        raise InputError("CSV cannot hold this network exactly. Write a .graphml file.")
    return {path: text, file: rest}


def _is_enough(text: str, network: Network) -> bool:
    """Whether an edge list, read with no options, is this network."""
    try:
        found = read_table(split_cells(decode(text.encode())), Hints())
        clear = not (found.vacant or found.respondents or look_alikes(network.labels))
        return clear and _same(network, build(found.source))
    except StratnetError:
        return False


def _same(network: Network, copy: Network) -> bool:
    """Whether two networks differ at most in their attributes and in the order of their actors."""
    rows = copy.labels.get_indexer(network.labels)
    if len(copy) != len(network) or (rows < 0).any():
        return False
    copy = copy.take(rows)
    if network.log is None or copy.log is None:
        logs = network.log is copy.log
    else:
        logs = network.log.equals(copy.log.astype(network.log.dtypes))
    pairs = ((getattr(network, k) != getattr(copy, k)).nnz for k in ("ties", "unknown", "fixed"))
    actors = (np.array_equal(getattr(network, k), getattr(copy, k)) for k in ("groups", "answered"))
    return logs and not any(pairs) and all(actors)


def edge_list(network: Network) -> pd.DataFrame:
    """Return ``source, target, weight``.

    An unknown pair has a blank weight, and an actor who is in no other row has a blank target.
    So has one who only receives and is called ``NA`` or the like, lest it read as an empty slot.
    """
    n, ties, unknown = len(network), network.ties.tocoo(), network.unknown.tocoo()
    silent = np.flatnonzero(~network.answered)
    i = np.concatenate([ties.row, unknown.row, np.repeat(silent, n)])
    j = np.concatenate([ties.col, unknown.col, np.tile(np.arange(n), len(silent))])
    weight = np.concatenate([ties.data, np.full(len(i) - ties.nnz, np.nan)])
    pairs = pd.DataFrame({"source": network.labels[i], "target": network.labels[j]})
    unseen = ~np.isin(np.arange(n), j) | is_blank(network.labels)
    alone = pd.DataFrame({"source": network.labels[unseen & ~np.isin(np.arange(n), i)]})
    return pd.concat([pairs.assign(weight=weight)[i != j], alone], ignore_index=True)
