"""Options that several commands share, each declared once."""

import inspect
from collections.abc import Callable, Sized
from dataclasses import asdict, dataclass, fields, is_dataclass, make_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from stratnet.core.errors import InputError
from stratnet.core.prose import count
from stratnet.model.motives import TERMS


def _reading(name: str, text: str, metavar: str | None = None) -> Any:
    return Option(name, help=text, metavar=metavar, rich_help_panel="Reading the network")


def _number(name: str, text: str, topic: str = "Motives") -> Any:
    return Option(name, help=text, metavar="X", rich_help_panel=topic)


def _output(*names: str, **shown: Any) -> Any:
    return Option(*names, **shown, rich_help_panel="Output and seed")


_VARIANTS = "Variants of the payoff"


Data = Annotated[
    Path | None,
    _reading("--data", "Your copy of dataset:medici and dataset:bank.", "DIR"),
]
ColumnsOption = Annotated[
    str | None,
    Option("--columns", metavar="ROLE=COLUMN,...", help="Roles, such as strategy_a=deck,won=3."),
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="The text's encoding, such as cp1250.")
]
Scale = Annotated[
    str | None,
    Option(
        "--scale",
        metavar="SCALE",
        help="A chart's cells are out of 1, 10 or 100, or are counts or payoffs.",
    ),
]
Out = Annotated[Path, _output("-o", "--out", metavar="DIR", help="The folder for the results.")]
Seed = Annotated[int, _output("--seed", min=0, metavar="N", help="The seed of every random draw.")]
NoReport = Annotated[bool, _output("--no-report", help="Leave out report.html.")]
Pseudonyms = Annotated[bool, _output("--pseudonyms", help="Keep real names out of every output.")]
Overwrite = Annotated[bool, _output("--overwrite", help="Replace other results, or edited files.")]
OverwriteFiles = Annotated[bool, Option("--overwrite", help="Replace a file that exists.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
MaxTies = Annotated[
    str | None, Option(metavar="M|COLUMN", help="The most ties that an actor could name.")
]
Remove = Annotated[
    list[str] | None, Option("--remove", metavar="ACTOR", help="An actor who leaves. Repeatable.")
]
Waves = Annotated[
    bool, Option("--waves", help="The files, or one file's layers, are the same people in order.")
]
Rounds = Annotated[int | None, Option("--rounds", metavar="N", help="The most rounds in a run.")]


def whole_or_name(text: str | None) -> int | str | None:
    """Return the value of an option that takes a whole number or a name."""
    return int(text) if text and text.removeprefix("-").isdecimal() else text


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    """How a file's values become ties."""

    layer: Annotated[
        list[str] | None,
        _reading("--layer", "The relation, sheet or wave; repeat to merge.", "NAME|N"),
    ] = None
    weights: Annotated[
        str,
        _reading("--weights", "binary ignores ties' values; scale makes them strengths.", "RULE"),
    ] = "auto"
    threshold: Annotated[
        float | None, _reading("--threshold", "Values of at least X are ties.", "X")
    ] = None
    undirected: Annotated[bool, _reading("--undirected", "Read each tie as mutual.")] = False
    groups: Annotated[
        str | None,
        _reading("--groups", "People choose only within these groups, such as classes.", "COLUMN"),
    ] = None
    missing: Annotated[
        list[str] | None, _reading("--missing", "A value that means unknown.", "CODE")
    ] = None
    fixed_absent: Annotated[
        list[str] | None, _reading("--fixed-absent", "A value for an impossible tie.", "CODE")
    ] = None
    fixed_tie: Annotated[
        list[str] | None, _reading("--fixed-tie", "A value for a tie that is no choice.", "CODE")
    ] = None
    format: Annotated[
        str | None,
        _reading("--format", "edges, matrix, nominations, dl, pajek and so on.", "LAYOUT"),
    ] = None
    columns: Annotated[
        str | None,
        _reading("--columns", "Roles, such as source=from,target=2,wave=year.", "ROLE=COLUMN,..."),
    ] = None
    encoding: Annotated[
        str | None, _reading("--encoding", "The text's encoding, such as cp1250.", "NAME")
    ] = None
    header: Annotated[
        bool | None, _reading("--header/--no-header", "Whether a list of ties has a header.")
    ] = None
    day_first: Annotated[
        bool | None, _reading("--day-first/--no-day-first", "Whether 01/02/2024 is in February.")
    ] = None
    window: Annotated[
        str | None, _reading("--window", "Cut a log into waves: 6h, 30d, 2w, 3mo.", "SPAN")
    ] = None
    min_count: Annotated[
        int | None, _reading("--min-count", "The contacts in a log that a tie needs.", "N")
    ] = None
    data: Data = None


@dataclass(frozen=True)
class NetworkOptions(ReadingOptions):
    """Which network to read, and how: the arguments of :func:`stratnet.read`."""

    path: Annotated[
        str,
        Argument(metavar="NETWORK", help="A file of ties, or a data set such as dataset:sampson."),
    ]
    actors: Annotated[
        Path | None, _reading("--actors", "A table of the people and their attributes.", "FILE")
    ] = None


@dataclass(frozen=True)
class SeveralNetworkOptions(ReadingOptions):
    """Several networks, all read in the same way."""

    paths: Annotated[
        list[str],
        Argument(metavar="NETWORK", help="Files of ties, or a data set such as dataset:sampson."),
    ]
    actors: Annotated[
        list[Path] | None,
        _reading(
            "--actors", "The people and their attributes: one table, or one a network.", "FILE"
        ),
    ] = None

    @property
    def in_windows(self) -> bool:
        """Whether a log is cut, and ``--layer`` does not pick one window by number or date."""
        layers = self.layer or []
        return self.window is not None and not (len(layers) == 1 and layers[0][-1:].isdigit())

    def each(self) -> list[NetworkOptions]:
        """Return the options of each network."""
        rules = {field.name: getattr(self, field.name) for field in fields(ReadingOptions)}
        rosters: list[Any] = self.actors or [None]
        if len(rosters) == 1:
            rosters = rosters * len(self.paths)
        self.need_one_each("--actors", rosters)
        return [NetworkOptions(*two, **rules) for two in zip(self.paths, rosters, strict=True)]

    def need_one_each(self, option: str, given: Sized, networks: int | None = None) -> None:
        """Refuse an option that was not given once for each network, by default each file."""
        networks = networks or len(self.paths)
        if len(given) != networks:
            raise InputError(
                f"{option} was given {count(len(given), 'time')} for "
                f"{count(networks, 'network')}. Give it once for each, in the same order."
            )


@dataclass(frozen=True)
class LogOptions:
    """How to read a match log: arguments of :func:`stratnet.read_matchups`."""

    columns: ColumnsOption = None
    encoding: Encoding = None
    since: Annotated[
        str | None,
        Option("--since", metavar="DATE", help="Use a log from this day, month or year."),
    ] = None
    until: Annotated[
        str | None,
        Option("--until", metavar="DATE", help="Use a log up to this day, month or year."),
    ] = None
    min_games: Annotated[
        int | None,
        Option("--min-games", metavar="N", help="Leave out strategies with fewer games."),
    ] = None


@dataclass(frozen=True)
class GameOptions(LogOptions):
    """The same for any game, which may be a chart."""

    scale: Scale = None


@dataclass(frozen=True)
class RunOptions:
    """Where and how a command writes its results."""

    out: Out
    seed: Seed = 0
    no_report: NoReport = False
    pseudonyms: Pseudonyms = False
    overwrite: Overwrite = False


@dataclass(frozen=True)
class OptionalRunOptions(RunOptions):
    """The same, for a command that can do without a folder."""

    out: Annotated[
        Path | None, _output("-o", "--out", metavar="DIR", help="Also write the results here.")
    ] = None  # type: ignore[assignment]


@dataclass(frozen=True)
class _Weights:
    alpha: Annotated[
        float | None, _number("--alpha", "Or use the paper's weights: that of influence.")
    ] = None
    beta: Annotated[float | None, _number("--beta", "The weight of closed triads.")] = None
    gamma: Annotated[float | None, _number("--gamma", "The cost of a tie. [default: 1]")] = None
    delta: Annotated[
        float | None, _number("--delta", "The discount for each step. [default: 0.5]")
    ] = None


def _motive(name: str, phrase: str) -> tuple[str, Any, None]:
    shown = _number(f"--{name.replace('_', '-')}", f"{phrase.capitalize()}, in costs of a tie.")
    return name, Annotated[float | None, shown], None


_Motives: Any = make_dataclass("_Motives", [_motive(t.name, t.phrase) for t in TERMS], frozen=True)


@dataclass(frozen=True)
class PreferenceOptions(_Weights, _Motives):  # type: ignore[misc]
    """What actors want: the motives, the paper's four weights, or a file of either."""

    preferences: Annotated[
        Path | None,
        Option(
            "--preferences",
            metavar="FILE",
            help="Or a table by actor, such as infer's actors.csv.",
            rich_help_panel="Motives",
        ),
    ] = None


@dataclass(frozen=True)
class VariantOptions:
    """The variants of the payoff. Costs and bonuses are in units of the cost of one tie."""

    max_ties: MaxTies = None
    quadratic_cost: Annotated[
        float | None,
        _number("--quadratic-cost", "A further cost of X times ties squared.", _VARIANTS),
    ] = None
    change_cost: Annotated[
        float | None, _number("--change-cost", "The cost of adding or dropping a tie.", _VARIANTS)
    ] = None
    same: Annotated[
        str | None,
        Option(
            "--same",
            metavar="COLUMN",
            help="The groups for --same-bonus.",
            rich_help_panel=_VARIANTS,
        ),
    ] = None
    same_bonus: Annotated[
        float | None, _number("--same-bonus", "The gain from a tie within one's group.", _VARIANTS)
    ] = None

    def keywords(self) -> dict[str, Any]:
        """Return those that were given, as the library takes them."""
        given = asdict(self) | {"max_ties": whole_or_name(self.max_ties)}
        return {name: value for name, value in given.items() if value is not None}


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
