"""The commands for games and their learners."""

from dataclasses import asdict, dataclass, fields, make_dataclass, replace
from itertools import starmap
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import stratnet as sn
from stratnet.cli.options import NetworkOptions, RunOptions, Scale, whole_or_name
from stratnet.cli.progress import watching
from stratnet.cli.run import Run
from stratnet.core.errors import InputError

_SETTINGS = (
    ("agents", int, "N", "The number of agents.", 2500),
    ("strategies", int, "N", "The number of strategies.", 50),
    ("rounds", int, "N", "The number of rounds; one period if calibrated.", 1000),
    ("balance", float, "X", "A random game's balance: 0 is lopsided, 1 is fair.", 0.5),
    ("bandwidth", float, "X", "Noise in matchups, 0 to 1.", 0.5),
    ("skill", str, "X|uniform", "Everyone's skill, above 0 and up to 1, or random.", "uniform"),
    ("peer_weight", str, "X|uniform", "0 goes by own results, 1 by peers' picks.", "uniform"),
    ("rule", str, "RULE", "How to pick: boltzmann (noisy) or greedy.", "boltzmann"),
    ("temperature", float, "X", "The noise in boltzmann picks.", 0.01),
    ("rebuild_every", int, "N", "Rounds between trust rebuilds.", 1),
    ("preset", str, "NAME", "printed sets the next four to the source's formulas.", "default"),
    ("matchup_rule", str, "RULE", "How a game is drawn: default or printed.", "default"),
    ("trust", str, "RULE", "How peers are linked: similarity or coins.", "similarity"),
    ("evidence", str, "RULE", "Judge a strategy by its mean or max win rate.", "mean"),
    ("peers", str, "RULE", "Go by the share or count of peers on a strategy.", "share"),
    ("specialisation", float, "X", "How far skill differs by strategy, 0 to 1.", 0),
    ("direction", float, "X", "How far agents ignore peers who do worse, 0 to 1.", 0),
    ("drift", float, "X", "A matchup's step each round, 0 to 1.", 0),
    ("patch_every", int, "N", "Rounds between patches; 0 is none.", 0),
    ("patch_size", float, "X", "The size of a patch, 0 to 1.", 0.5),
    ("ladder", float, "X", "0 is random opponents, 1 the nearest in performance.", 0),
    ("learner", str, "RULE", "counts, thompson or ucb.", "counts"),
    ("exploration", float, "X", "How much thompson and ucb explore.", 1),
    ("loyalty", float, "X", "The pull of the last pick, in log-odds; fitted if calibrated.", 0),
    ("forgetting", float, "X", "The share of memory lost each game; fitted if calibrated.", 0),
)
"""Each setting's name, type, placeholder and help, and the default that the help shows."""


def _setting(name: str, kind: Any, metavar: str, text: str, default: object) -> Any:
    shown = Option(metavar=metavar, help=f"{text} [default: {default}]")
    return name, Annotated[kind | None, shown], None


_Settings: Any = make_dataclass("_Settings", starmap(_setting, _SETTINGS), frozen=True)


@dataclass(frozen=True)
class PeerOptions(NetworkOptions):
    """A real network to use as the peer graph, if any."""

    path: Annotated[
        str,
        Option(
            "--network",
            metavar="NETWORK",
            help="Use these ties as the peers: a file, or dataset:NAME.",
        ),
    ] = ""


@dataclass(frozen=True)
class SettingOptions(_Settings):  # type: ignore[misc]
    """The simulation's settings. The library holds their defaults and checks their ranges."""

    pair_counts: Annotated[
        bool, Option("--pair-counts", help="Also write the counts against each strategy.")
    ] = False


def simulate(
    settings: SettingOptions,
    options: RunOptions,
    source: PeerOptions,
    matchups: Annotated[
        Path | None, Option(metavar="FILE", help="A real game: a chart, counts or a log.")
    ] = None,
    scale: Scale = None,
    calibrated: Annotated[
        Path | None, Option(metavar="DIR", help="Real players: the folder that calibrate wrote.")
    ] = None,
    start: Annotated[
        Path | None, Option(metavar="FILE", help="Starting shares: columns of strategy and share.")
    ] = None,
) -> None:
    """Simulate agents who learn strategies from results and peers."""
    from stratnet.io.output import FORMAT_VERSION, write_csv, write_json
    from stratnet.learning.players import FILE

    names = ["agents.csv", "usage.csv", "trust.csv", "summary.json"]
    if settings.pair_counts:
        names.append("pair_counts.csv")
    if calibrated and calibrated.is_dir():
        calibrated /= FILE
    files = {"calibrated": calibrated, "start": start}
    run = Run("simulate", options, names, [source.path, source.actors, matchups, *files.values()])
    reading: dict[str, Any] = {"scale": whole_or_name(scale)}
    if matchups:
        reading["encoding"] = source.encoding
        reading["columns"], source = _share_reading(source)
    for field in fields(source):
        if not source.path and getattr(source, field.name) != field.default:
            raise InputError(f"--{field.name} is for reading a network. Give one with --network.")
    network = run.read(source) if source.path else None
    given: dict[str, Any] = asdict(settings) | files
    if matchups:
        game = sn.read_matchups(matchups, **reading)
        game = given["matchups"] = game.pseudonymised() if options.pseudonyms else game
        run.record_file("matchups", matchups)
        run.say("\n".join(game.reading()))
    elif scale:
        raise InputError("--scale is for reading a chart. Give one with --matchups.")
    with watching() as progress:
        result = sn.simulate(**given, seed=options.seed, network=network, progress=progress)
        summary = result.summary()
    for role, file in files.items():
        if file:
            run.record_file(role, file)
    used = result.settings_used() if calibrated else result.settings.model_dump()
    used |= {name: value for name, value in reading.items() if value}
    if source.columns and reading.get("columns"):
        used["columns"] = f"{source.columns},{reading['columns']}"
    with run.writing(result, used, summary) as out:
        write_csv(out / "agents.csv", result.to_frame())
        write_csv(out / "usage.csv", result.usage_frame())
        write_csv(out / "trust.csv", result.trust_frame())
        write_json(out / "summary.json", {"format_version": FORMAT_VERSION, **result.metrics()})
        if settings.pair_counts:
            write_csv(out / "pair_counts.csv", result.pair_frame())


def _share_reading(source: PeerOptions) -> tuple[str | None, PeerOptions]:
    """Return the game's part of ``--columns``, and the options that are left for the network."""
    from stratnet.io.games.columns import ROLES

    if not source.path:
        return source.columns, replace(source, columns=None, encoding=None)
    parts = (source.columns or "").split(",")
    own = [part for part in parts if part.partition("=")[0].strip() in ROLES]
    rest = [part for part in parts if part not in own]
    return ",".join(own) or None, replace(source, columns=",".join(rest) or None)


COMMANDS = (simulate,)
