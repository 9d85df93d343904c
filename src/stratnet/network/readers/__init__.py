"""Read a network from a file. A reader finds raw layers, and ``building`` does the rest."""

import re
from dataclasses import replace
from pathlib import Path

from stratnet.core.errors import InputError
from stratnet.core.output import PathLike, sha256
from stratnet.core.prose import some
from stratnet.core.tables import read_text, split_cells
from stratnet.network.building import LayerChoice, Source, build
from stratnet.network.convert import with_actors
from stratnet.network.datasets.sources import load
from stratnet.network.network import Network
from stratnet.network.readers.actors import read_actors
from stratnet.network.readers.edges import header_row, read_edges
from stratnet.network.readers.matrices import looks_like_matrix, read_matrix

_READERS = {"edges": read_edges, "matrix": read_matrix}
_OTHER_FORMATS = {
    "Pajek": r"^\*(vertices|network)\b",
    "UCINET DL": r"\A\s*dl\s+(n|nr|nm|format)\b",
    "XML": r"\A\s*<(\?xml|graphml|gexf|!doctype|html)",
    "GML": r"^\s*graph\s*\[",
    "Matrix Market": r"\A%%MatrixMarket",
    "KONECT": r"\A% *(sym|bip)\b",
    "JSON": r'\A\s*(\[\s*[\[{]|\{\s*")',
    "DOT": r"\A\s*(strict )?(di)?graph\b.*\{",
}


def read(
    path: PathLike,
    *,
    layer: LayerChoice = None,
    actors: PathLike | None = None,
    weights: str = "auto",
    threshold: float | None = None,
    undirected: bool = False,
    format: str | None = None,
    data: PathLike | None = None,
) -> Network:
    """Return the network in an edge list, a matrix or ``dataset:NAME``.

    ``layer`` is a name, a number from 1, or several to merge by maximum. ``actors`` is a file with
    the roster and attributes. Values of at least ``threshold`` become 1. ``weights`` is ``auto``
    (values that all lie in [0, 1] are strengths, otherwise any positive value is 1), ``binary`` or
    ``scale`` (divide by the largest). ``data`` is a folder that holds the fetched data sets.
    """
    source = read_source(path, actors=actors, format=format, data=data)
    return build(source, layer=layer, weights=weights, threshold=threshold, undirected=undirected)


def read_source(
    path: PathLike,
    *,
    actors: PathLike | None = None,
    format: str | None = None,
    data: PathLike | None = None,
) -> Source:
    """Return every layer of a file or data set, joined to its actors."""
    if format is not None and format not in _READERS:
        raise InputError(f"--format must be {' or '.join(_READERS)}, not {format!r}.")
    if str(path).startswith("dataset:"):
        source = load(str(path).removeprefix("dataset:"), data)
    else:
        source = _read_file(Path(path), format)
    if actors:
        return with_actors(source, read_actors(Path(actors), source))
    labels = source.actors.index
    plain = labels.str.lower().str.rstrip(".")
    if plain.has_duplicates:
        alike = some(labels[plain == plain[plain.duplicated()][0]])
        raise InputError(
            f"{path}: The labels {alike} may be one actor. Spell them alike or, if they are "
            "different actors, list everyone with --actors."
        )
    return source


def _read_file(path: Path, format: str | None) -> Source:
    text = read_text(path)
    try:
        for name, pattern in _OTHER_FORMATS.items():
            if re.search(pattern, text[:4096], re.IGNORECASE | re.MULTILINE):
                raise InputError(f"{name} files cannot be read. Export a CSV edge list or matrix.")
        cells = split_cells(text)
        del text
        if format is None:
            format = "matrix" if header_row(cells) is None and looks_like_matrix(cells) else "edges"
        source = _READERS[format](cells)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    origin = replace(source.origin, name=path.name, sha256=sha256(path), format=format)
    return replace(source, origin=origin)
