"""The commands that look at a network file or convert it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

import stratnet as sn
from stratnet.cli.options import Json, NetworkOptions, OverwriteFiles, SeveralNetworkOptions, Waves
from stratnet.core.errors import InputError
from stratnet.core.prose import some


def describe(sources: SeveralNetworkOptions, waves: Waves = False, as_json: Json = False) -> None:
    """Check how a file is read, and count its actors and ties."""
    from stratnet.network.description import describe_file

    if waves:
        found = sn.describe(waves=sn.read_waves(**asdict(sources)))
    elif len(sources.paths) == 1:
        found = describe_file(**asdict(sources.each()[0]))
    else:
        raise InputError("If the files are waves, add --waves. Otherwise describe one at a time.")
    print(json.dumps(found.to_dict(), indent=2) if as_json else found.summary())


def convert(
    source: NetworkOptions,
    out: Annotated[Path, Option("-o", "--out", metavar="FILE", help="A .csv or .graphml file.")],
    attributes: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the actors' attributes as CSV.")
    ] = None,
    overwrite: OverwriteFiles = False,
) -> None:
    """Write a network as an edge list or GraphML."""
    from stratnet.io.output import check_files, write_together
    from stratnet.network.writing import files_of, spare_inputs, texts_of

    check_files([*files_of(out), attributes], [source.path, source.actors], overwrite)
    network = sn.read(**asdict(source))
    texts = texts_of(network, out, attributes)
    spare_inputs(texts, network)
    write_together(texts)
    print(*network.origin.notes, f"Wrote {some(list(map(str, texts)))}.", sep="\n")


COMMANDS = describe, convert
