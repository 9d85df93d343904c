"""Where each data set's files are, and who collected them."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.core.prose import some
from stratnet.io.ends import of_edges
from stratnet.io.output import PathLike, sha256
from stratnet.io.rostering import with_actors
from stratnet.io.source import Layer, Origin, Source, roster

ADDRESS = (
    "https://raw.githubusercontent.com/paganick/learning_strategic_behavior/"
    "aa4879bcc0f50fda5a7be8762ba3cae11164cd5d/data-sets/"
)
CITATIONS = {
    "sampson": "Sampson (1968), through the R package ergm",
    "coleman": "Coleman (1964), through the R package sna",
    "medici": "Padgett and Ansell (1993)",
    "bank": "Pattison, Wasserman, Robins and Kanfer (2000)",
}
_FETCHED = {
    "medici": ("Medici", ("combined", "marriage", "business"), "combined"),
    "bank": ("Australian_Bank", ("advice", "satisfying", "confiding", "friend"), "confiding"),
}
"""Each one's remote folder, layers and default layer."""
_HASHES = {
    "medici": {
        "Medici_combined_legend.dat": (
            "ddbb3569848b9c817a123917fcf53862e6c3a1c914f038a0c2cb60e28a20315e"
        ),
        "Medici_combined.dat": "238e39da82cf8633bf7298cebc8da764eba3d081ce8a26ce88620cf82c4618be",
        "Medici_marriage_directed.dat": (
            "3b8fdec0ca5364e934e8954c03a26f5625563ebe3d32cba7aafe4ef0f770f0fb"
        ),
        "Medici_business_directed.dat": (
            "61ea6d87f4e7679de4eee617008d31f4b5601e2d0e659f4c6a076102622a6c11"
        ),
    },
    "bank": {
        "Australian_bank_legend.dat": (
            "42fab0f65f8f111fe3e08ac048f1bc3a1163b42b8f92e576184eb68a123073a5"
        ),
        "Australian_bank.dat": "3cf0a818ade8d71c9e60b1e0b32c0651e50d1683f330178b7effff057d85c74d",
    },
}
"""The legend, then the matrices in the order of the layers."""


def load(name: str, data: PathLike | None = None) -> Source:
    """Return a data set's raw layers."""
    if name not in CITATIONS:
        raise InputError(f"There is no data set {name!r}. The data sets are {some(CITATIONS)}.")
    if name in _FETCHED:
        files = [_locate(name, file, data) for file in _HASHES[name]]
        _, names, default = _FETCHED[name]
        stack = np.vstack([np.loadtxt(file) for file in files[1:]]).clip(max=1)
        layers = dict(zip(names, map(Layer.of_matrix, np.split(stack, len(names))), strict=True))
        labels = [line.strip() for line in files[0].read_text("utf-8").strip().splitlines()]
        source = Source(roster(labels), layers, default_layer=default)
    else:
        files = [Path(__file__).with_name(f"{name}_{part}.csv") for part in ("ties", "actors")]
        ties, actors = (pd.read_csv(file, dtype=str) for file in files)
        source = of_edges(ties.iloc[:, 0], ties.iloc[:, 1], np.ones(len(ties)))
        source = with_actors(source, actors.set_index(actors.columns[0]).rename_axis(None))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return replace(source, origin=Origin(f"dataset:{name}", digest, citation=CITATIONS[name]))


def _locate(name: str, file: str, data: PathLike | None) -> Path:
    address = f"{ADDRESS}{_FETCHED[name][0]}/"
    if folder := data or os.environ.get("STRATNET_DATA"):
        path = Path(folder, file)
        if not path.is_file() or sha256(path) != _HASHES[name][file]:
            raise InputError(f"{path} is missing or altered. Save it there from {address}{file}")
        return path
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        cache = pooch.os_cache("stratnet")
        return Path(pooch.retrieve(address + file, _HASHES[name][file], file, cache))
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not download the {name} data ({type(error).__name__}). Save "
            f"{some(_HASHES[name])} from {address} in a folder, and name it with "
            f"{option('data')} or STRATNET_DATA."
        ) from error
