"""The commands that work forward from motives to networks."""

import json
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import stratnet as sn
from stratnet.cli.options import (
    Json,
    NetworkOptions,
    OptionalRunOptions,
    PreferenceOptions,
    Remove,
    Rounds,
    RunOptions,
    VariantOptions,
    whole_or_name,
)
from stratnet.cli.progress import watching
from stratnet.cli.run import Run
from stratnet.core.errors import InputError


def stability(
    source: NetworkOptions,
    wants: PreferenceOptions,
    variants: VariantOptions,
    options: OptionalRunOptions,
    as_json: Json = False,
) -> None:
    """Say who would change which ties, under motives you give."""
    from stratnet.formation.verdict import tie_by_tie
    from stratnet.io.output import FORMAT_VERSION, write_csv, write_json

    names = ["verdict.json", "deviations.csv", "pairs.csv"]
    inputs = [source.path, source.actors, wants.preferences]
    run = Run("stability", options, names, inputs, quiet=as_json)
    keywords = run.using(variants.keywords())
    network = run.read(source)
    preferences = run.preferences(wants)
    with watching() as progress:
        verdict = sn.stability(network, preferences, **keywords, progress=progress)
    if not (options.out or as_json):
        run.sum_up(verdict.summary())
        return
    content = {"format_version": FORMAT_VERSION, **verdict.to_dict()}
    if options.out:
        with run.writing(verdict, keywords) as out:
            write_json(out / "verdict.json", content, indent=None)
            write_csv(out / "deviations.csv", tie_by_tie(verdict.to_frame()))
            write_csv(out / "pairs.csv", verdict.pairs)
    if as_json:
        print(json.dumps(content, indent=2, allow_nan=False))


_SHAPES = ("empty", "complete", "random")


@dataclass(frozen=True)
class StartOptions(NetworkOptions):
    """Where a run starts: a network to read, or a shape among so many or such actors."""

    path: Annotated[
        str,
        Option("--start", metavar="NETWORK", help="A network, or random, empty or complete."),
    ] = "random"
    actors: Annotated[
        Path | None,
        Option("--actors", metavar="N|FILE", help="How many actors, or their roster."),
    ] = None


def form(
    start: StartOptions,
    options: RunOptions,
    wants: PreferenceOptions,
    variants: VariantOptions,
    dynamics: Annotated[
        str,
        Option(
            metavar="RULE",
            help="best (best responses), logit (noisy) or pairwise (mutual consent).",
        ),
    ] = "auto",
    noise: Annotated[
        float, Option(metavar="X", help="The noise in choices; above 0 means logit.")
    ] = 0.0,
    rounds: Rounds = None,
    remove: Remove = None,
) -> None:
    """Let actors change their ties, and say what network forms."""
    from stratnet.io.output import write_csv

    observed = start.path not in _SHAPES
    compare = bool(observed and remove)
    names = ["ties.csv", "ties.actors.json", "history.csv", *(["changes.csv"] if compare else [])]
    run = Run("form", options, names, [start.path, start.actors, wants.preferences])
    keywords = run.using(variants.keywords() | {"groups": start.groups})
    groups = keywords.pop("groups")
    network = _network(run, start)
    preferences = run.preferences(wants)
    settings: dict[str, Any] = {"dynamics": dynamics, "noise": noise, "rounds": rounds}
    settings |= {"remove": run.labels(remove), **keywords}
    with watching() as progress:
        game = {**settings, "preferences": preferences, "seed": options.seed, "progress": progress}
        comparison = sn.what_if(network, draws=1, **game) if compare else None
        if comparison:
            formed = comparison.changed
        elif observed:
            formed = sn.form(start=network, **game)
        else:
            formed = sn.form(network.attributes, start=start.path, groups=groups, **game)
    if not observed:
        settings |= {"start": start.path, "actors": len(network), "groups": start.groups}
    facts: dict[str, Any] = {key: getattr(formed, key) for key in ("dynamics", "outcome", "period")}
    with run.writing(comparison or formed, settings, **facts) as out:
        _write_ties(run, formed.network, out / "ties.csv")
        write_csv(out / "history.csv", formed.history)
        if comparison:
            write_csv(out / "changes.csv", comparison.to_frame().drop(columns=["robust", "firm"]))


def _write_ties(run: Run, network: "sn.Network", path: Path) -> None:
    """Write the list with its companion. Labels that CSV cannot hold must not cost the run."""
    from stratnet.io.output import write_csv, write_together
    from stratnet.network.writing import csv_texts, edge_list

    rows = edge_list(network)
    try:
        texts = csv_texts(network, rows, path)
    except InputError:
        run.say(f"CSV cannot hold this network exactly, so {path.name} will not read back as it.")
        write_csv(path, rows)
    else:
        write_together(texts)


def _network(run: Run, start: StartOptions) -> "sn.Network":
    """Return the network to start from or, for a shape, its actors without ties."""
    from stratnet.formation.starts import starting_network
    from stratnet.network.reading import read_roster

    number = whole_or_name(str(start.actors))
    if start.path not in _SHAPES:
        if isinstance(number, int):
            raise InputError("--start already says who the actors are. Leave out --actors N.")
        return run.read(start)
    if start.actors is None:
        raise InputError("Say who takes part: --actors N, --actors FILE or --start NETWORK.")
    for field in fields(start):
        given = getattr(start, field.name) != field.default
        if given and field.name not in ("path", "actors", "groups"):
            raise InputError(f"--{field.name.replace('_', '-')} needs a network: give --start.")
    if isinstance(number, int):
        return run.adopt(starting_network(number, "empty", None, 0), role=None)
    return run.adopt(read_roster(start.actors), role="actors")


def what_if(
    source: NetworkOptions,
    options: RunOptions,
    variants: VariantOptions,
    remove: Remove = None,
    cost: Annotated[
        float, Option(metavar="X", help="The new cost of a tie, as a multiple of the present one.")
    ] = 1.0,
    draws: Annotated[
        int | None,
        Option(
            metavar="N", help="How many sets of motives to try. [default: 50; 20 above 200 actors]"
        ),
    ] = None,
    bound: Annotated[
        float, Option(metavar="X", help="Where a motive has no limit, how far out to try it.")
    ] = 1.0,
    no_habit: Annotated[
        bool,
        Option(
            "--no-habit",
            help="Give no bonus for keeping observed ties, even if they then change unprompted.",
        ),
    ] = False,
    rounds: Rounds = None,
) -> None:
    """Say which ties change if someone leaves or ties cost more.

    It infers each actor's motives, and lets everyone respond. The answer is what that game implies.
    For whom people would name next in real data, use population with --remove.
    """
    from stratnet.io.output import write_csv

    run = Run("what-if", options, ["changes.csv", "draws.csv"], [source.path, source.actors])
    keywords = run.using(variants.keywords())
    network = run.read(source)
    settings: dict[str, Any] = {
        "remove": run.labels(remove),
        "cost": cost,
        "draws": draws,
        "bound": bound,
        "habit": not no_habit,
        "rounds": rounds,
        **keywords,
    }
    with watching() as progress:
        result = sn.what_if(network, **settings, seed=options.seed, progress=progress)
    assert result.fit
    settings["draws"], used = result.settings.draws, result.fit.settings.deviations
    with run.writing(result, settings, deviations=used) as out:
        write_csv(out / "changes.csv", result.to_frame())
        write_csv(out / "draws.csv", result.draws)


def phases(
    options: RunOptions,
    size: Annotated[int, Option(metavar="N", help="The number of actors.")] = 50,
    delta: Annotated[
        float, Option(metavar="D", help="The decay of influence with each step, from 0 to 1.")
    ] = 0.5,
) -> None:
    """Map the motives that keep stars and other motifs stable."""
    from stratnet.io.output import write_csv
    from stratnet.report.export import FORMATS
    from stratnet.report.pages.phases import figures

    found = sn.phases(size, delta)
    drawn = figures(found)
    names = [f"{figure.name}.{kind}" for figure in drawn for kind in FORMATS]
    run = Run("phases", options, ["regions.csv", "overlaps.csv", *names])
    with run.writing(found, {"size": size, "delta": delta}) as out:
        write_csv(out / "regions.csv", found.to_frame())
        write_csv(out / "overlaps.csv", found.overlaps())
        for figure in drawn:
            figure.save(out)


COMMANDS = stability, form, what_if, phases
