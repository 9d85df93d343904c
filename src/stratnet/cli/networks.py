"""The commands that look at a network file or convert it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

import stratnet as sn
from stratnet.cli.options import Json, NetworkOptions, SeveralNetworkOptions, Waves
from stratnet.core.errors import InputError


def describe(sources: SeveralNetworkOptions, waves: Waves = False, as_json: Json = False) -> None:
    """Say what a network holds and how it was read, and what changes between waves."""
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
) -> None:
    """Write a network as an edge list or GraphML."""
    from stratnet.io.output import check_files

    check_files([out, attributes], [source.path, source.actors])
    network = sn.read(**asdict(source))
    sn.write(network, out, attributes=attributes)
    print(*network.origin.notes, f"Wrote {out}.", sep="\n")
    if network.fixed.nnz:
        print("The file does not mark the pairs that cannot change.")


COMMANDS = describe, convert
