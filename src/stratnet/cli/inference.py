"""The commands that estimate motives."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import stratnet as sn
from stratnet.cli.options import (
    MaxTies,
    NetworkOptions,
    Remove,
    RunOptions,
    SeveralNetworkOptions,
    Waves,
    whole_or_name,
)
from stratnet.cli.progress import watching
from stratnet.cli.run import Run
from stratnet.core.errors import InputError

_SETS_UNASKED = 5_000
_TABLES = [
    f"{name}.csv"
    for name in ("terms", "actors", "motives", "differences", "goodness", "forecast", "backtest")
]


def infer(
    source: NetworkOptions,
    options: RunOptions,
    deviations: Annotated[
        str,
        Option(
            metavar="SET",
            help="Compare with all other sets of ties, single changes, or grid:M for M strengths.",
        ),
    ] = "auto",
    max_ties: MaxTies = None,
    same: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Groups, such as teams, for the chance tests. Repeatable."),
    ] = None,
    correct: Annotated[
        bool, Option("--correct", help="Add bias-corrected estimates and intervals.")
    ] = False,
    solution_sets: Annotated[
        bool, Option("--solution-sets", help="Write solution_sets.json above 5,000 actors too.")
    ] = False,
    graphml: Annotated[bool, Option("--graphml", help="Write network.graphml for Gephi.")] = False,
) -> None:
    """Estimate each actor's motives alone, as in the paper.

    This is the estimator of Pagan and Dörfler (2019), with tests against chance. One actor has few
    ties, so expect ranges. For the motives of the whole group, use population.
    """
    from stratnet.inference.individual.fit import write_solution_sets
    from stratnet.io.output import write_csv

    files = ["actors.csv", "solution_sets.json", "network.graphml"]
    run = Run("infer", options, files, [source.path, source.actors])
    settings: dict[str, Any] = {
        "deviations": deviations,
        "max_ties": whole_or_name(max_ties),
        "same": same or [],
        "correct": correct,
    }
    settings = run.using(settings)
    network = run.read(source)
    with watching() as progress:
        fit = sn.infer(network, **settings, seed=options.seed, progress=progress)
        with run.writing(fit, settings, deviations=fit.settings.deviations) as out:
            write_csv(out / "actors.csv", fit.to_frame())
            if graphml:
                sn.write(fit, out / "network.graphml")
            if solution_sets or len(network) <= _SETS_UNASKED:
                write_solution_sets(fit, out / "solution_sets.json", progress)


def _several(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=f"{text} Repeatable.")


def population(
    sources: SeveralNetworkOptions,
    options: RunOptions,
    same: Annotated[
        list[str] | None, _several("COLUMN", "Allow for sharing this attribute, such as a team.")
    ] = None,
    difference: Annotated[
        list[str] | None, _several("COLUMN", "Allow for the gap in a number, such as age.")
    ] = None,
    receiver: Annotated[
        list[str] | None, _several("COLUMN", "Allow for an attribute of the person chosen.")
    ] = None,
    covariate: Annotated[
        list[str] | None,
        _several("NAME=FILE", "Allow for a value of each pair: an edge list or matrix."),
    ] = None,
    terms: Annotated[
        str | None,
        Option(metavar="A,B", help="Only these motives, or ergm's terms such as edges,mutual."),
    ] = None,
    shared: Annotated[bool, Option("--shared", help="Give every actor the same motives.")] = False,
    waves: Waves = False,
    separate: Annotated[
        bool, Option("--separate", help="The files are different people, whatever their ids.")
    ] = False,
    previous: Annotated[
        list[str] | None, Option(metavar="FILE", help="An earlier wave, once for each network.")
    ] = None,
    previous_layer: Annotated[
        list[str] | None, Option(metavar="NAME|N", help="Its layer, if not that of --layer.")
    ] = None,
    max_ties: MaxTies = None,
    kinds: Annotated[
        str | None, Option(metavar="COLUMN", help="Compare mean motives by this attribute.")
    ] = None,
    level: Annotated[float, Option(metavar="X", help="The level of the intervals.")] = 0.9,
    remove: Remove = None,
) -> None:
    """Estimate what makes a tie likelier, and who differs.

    It measures the taste for returned ties (reciprocity), friends of friends (closure) and cycles,
    with intervals. It takes one network, several, waves or a log of contacts.
    """
    from stratnet.cli.several import Several, SeveralWaves
    from stratnet.io.output import write_csv

    own = _covariate_files(covariate or [])
    inputs = [*sources.paths, *(sources.actors or []), *(previous or [])]
    inputs += [file for files in own.values() for file in files]
    run = Run("population", options, [*_TABLES, *(["departure.csv"] if remove else [])], inputs)
    if previous_layer and not previous:
        raise InputError("--previous-layer needs --previous. Give the file that holds the layer.")
    waves = waves or sources.in_windows
    if waves and previous:
        raise InputError("--previous is for two waves only. Leave it out, and list every wave.")
    settings: dict[str, Any] = {
        "same": same or [],
        "difference": difference or [],
        "receiver": receiver or [],
        "terms": None if terms is None else [term.strip() for term in terms.split(",")],
        "shared": shared,
        "max_ties": whole_or_name(max_ties),
        "kinds": kinds,
        "level": level,
    }
    settings = run.using(settings)
    reader = SeveralWaves if waves else Several
    data = reader(run, sources, hidden=options.pseudonyms, ask=not (separate or previous))
    covariates = {name: data.covariate(name, files) for name, files in own.items()}
    given, leavers = data.arguments(), data.labels(remove or [])
    if previous and isinstance(data, Several):
        given["previous"] = data.previous(previous, previous_layer)
    with watching() as progress:
        result = sn.population(
            **given, covariates=covariates, **settings, seed=options.seed, progress=progress
        )
        tables = _population_tables(result, progress)
        shown: Any = result
        for note in result.notes:
            run.say(note)
        if leavers:
            shown = sn.what_if(result, remove=leavers, progress=progress)
            tables["departure.csv"] = shown.to_frame()
        settings |= {"covariates": list(own), "previous_layer": previous_layer}
        settings |= {"waves": waves, "separate": separate, "remove": leavers}
        sampling = asdict(result.sampling) if result.sampling else None
        fits = result.goodness.fits if result.goodness else None
        facts: dict[str, Any] = {"verdict": result.verdict, "sampling": sampling, "fits": fits}
        with run.writing(shown, settings, shown.summary(), **facts) as out:
            for name, frame in tables.items():
                write_csv(out / name, frame)


def _population_tables(result: "sn.Population", progress: Any) -> dict[str, Any]:
    """Return the tables to write. An unchecked goodness of fit has its columns and no rows."""
    import pandas as pd

    unchecked = pd.DataFrame(columns=["statistic", "observed", "low", "high", "fits"])
    goodness = result.goodness.to_frame() if result.goodness else unchecked
    forecast = result.forecast(progress) if result.forecasts else None
    backtest = result.backtest(progress)
    frames = result.terms, result.to_frame(), result.motives, result.differences, goodness
    tables = zip(_TABLES, [*frames, forecast, backtest and backtest.to_frame()], strict=True)
    return {name: frame for name, frame in tables if frame is not None}


def _covariate_files(given: list[str]) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {}
    for text in given:
        name, _, file = (part.strip() for part in text.partition("="))
        if not name or not file:
            raise InputError(f"--covariate takes NAME=FILE, such as near=desks.csv, not {text!r}.")
        files.setdefault(name, []).append(Path(file))
    return files


COMMANDS = infer, population
