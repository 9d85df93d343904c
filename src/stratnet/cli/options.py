"""Options that several commands share, each declared once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


def _reading(name: str, text: str, metavar: str | None = None) -> Any:
    return Option(name, help=text, metavar=metavar, rich_help_panel="Reading the network")


Data = Annotated[
    Path | None,
    Option("--data", metavar="DIR", help="A folder with the Medici and bank files."),
]
Out = Annotated[Path, Option("-o", "--out", metavar="DIR", help="The folder for the results.")]
Seed = Annotated[int, Option("--seed", min=0, metavar="N", help="The seed of every random draw.")]
NoReport = Annotated[bool, Option("--no-report", help="Leave out report.html.")]
Pseudonyms = Annotated[bool, Option("--pseudonyms", help="Keep real names out of every output.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
MaxTies = Annotated[
    str | None, Option(metavar="M|COLUMN", help="The most ties that an actor could name.")
]


@dataclass(frozen=True)
class NetworkOptions:
    """Which network to read, and how: the arguments of :func:`stratnet.read`."""

    path: Annotated[str, Argument(metavar="NETWORK", help="A file, or dataset:NAME.")]
    layer: Annotated[
        list[str] | None, _reading("--layer", "The layer to use; repeat to merge.", "NAME|N")
    ] = None
    actors: Annotated[
        Path | None, _reading("--actors", "The roster, labels and attributes.", "FILE")
    ] = None
    weights: Annotated[str, _reading("--weights", "auto, binary or scale.", "RULE")] = "auto"
    threshold: Annotated[
        float | None, _reading("--threshold", "Values of at least X are ties.", "X")
    ] = None
    undirected: Annotated[bool, _reading("--undirected", "Read each tie as mutual.")] = False
    format: Annotated[str | None, _reading("--format", "edges or matrix.", "LAYOUT")] = None
    data: Data = None


@dataclass(frozen=True)
class RunOptions:
    """Where and how a command writes its results."""

    out: Out
    seed: Seed = 0
    no_report: NoReport = False
    pseudonyms: Pseudonyms = False


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a command's dataclass parameters as options of their own."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: p.annotation for n, p in own.items() if is_dataclass(p.annotation)}

    @wraps(command)
    def flat(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    spread = [
        part.replace(kind=part.KEYWORD_ONLY)
        for name, whole in own.items()
        for part in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [whole]
        )
    ]
    flat.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    flat.__annotations__ = {part.name: part.annotation for part in spread}
    return flat
