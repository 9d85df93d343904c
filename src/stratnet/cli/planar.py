"""The command for the planar filter."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import stratnet as sn
from stratnet.cli.options import Encoding, OverwriteFiles


def _also(what: str) -> Any:
    return Option(metavar="FILE", help=f"Also write the {what}.")


def tmfg(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A matrix, a triangle, a table of pairs, or series.")
    ],
    out: Annotated[Path, Option("-o", "--out", metavar="FILE", help="The CSV file of edges.")],
    correlate: Annotated[
        str | None, Option(metavar="prices|returns", help="Each column is a series of these.")
    ] = None,
    distances: Annotated[
        bool | None,
        Option("--distances/--no-distances", help="The values are distances, or similarities."),
    ] = None,
    columns: Annotated[
        str | None,
        Option(
            metavar="ROLE=COLUMN,...", help="source, target, value; or time, series, value, skip."
        ),
    ] = None,
    encoding: Encoding = None,
    cliques: Annotated[Path | None, _also("cliques")] = None,
    separators: Annotated[Path | None, _also("separators")] = None,
    precision: Annotated[Path | None, _also("sparse inverse covariance")] = None,
    overwrite: OverwriteFiles = False,
) -> None:
    """Filter correlations or distances down to a planar graph."""
    from stratnet.io.output import check_files, write_together
    from stratnet.io.spelling import csv_text

    check_files([out, cliques, separators, precision], [file], overwrite)
    graph = sn.tmfg_graph(
        file, correlate=correlate, distances=distances, columns=columns, encoding=encoding
    )
    tables = {
        out: graph.to_frame,
        cliques: graph.clique_frame,
        separators: graph.separator_frame,
        precision: graph.precision_frame,
    }
    write_together({path: csv_text(table()) for path, table in tables.items() if path})
    kept = f"Kept {len(graph.edges):,} edges among {len(graph.labels):,} vertices."
    print(*graph.notes, kept, f"Edges: {out}", sep="\n")


COMMANDS = (tmfg,)
