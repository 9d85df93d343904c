"""What a sweep is to run, and the identity and seed of each run."""

import hashlib
import json
import tomllib
from collections.abc import Callable, Iterator, Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field

from stratnet import __version__
from stratnet.core.errors import InputError, LimitError
from stratnet.core.headers import spare
from stratnet.core.settings import Checked
from stratnet.experiments import metagame
from stratnet.experiments.defaults import identifying
from stratnet.experiments.functions import Function, arguments, metrics_of, recorded
from stratnet.experiments.hiding import Aliases, digested
from stratnet.experiments.inputs import Inputs
from stratnet.experiments.models import MODELS, OWN, Code
from stratnet.io.files import decode, read_bytes
from stratnet.io.output import PathLike

MOST_RUNS, MOST_POINTS = 100_000_000, 100_000


class Spec(Checked):
    """A grid of settings, each point of which is run ``trials`` times."""

    model: Literal["metagame", "formation"] | Callable[..., Any] = Field(
        description="Use metagame or formation or, from Python, a function."
    )
    trials: int = Field(1, ge=1, description="It is a whole number, 1 or more.")
    seed: int = Field(0, ge=0, description="It is a whole number, 0 or more.")
    fixed: dict[str, Any] = Field({}, description="It is a table of settings.")
    grid: dict[str, list[Any]] = Field(
        {}, description="It gives a list of values for each setting."
    )
    paired: list[str] = Field([], description="It lists the grid's settings that share seeds.")
    metrics: Any = ()

    @property
    def headers(self) -> dict[str, str]:
        """The header of each column that the tables add to the settings and the metrics."""
        return spare(("trial", "seed", "error", "runs"), self.grid)


class Task(NamedTuple):
    """One run. It holds all that a worker needs, so workers need no shared disk."""

    key: str
    seed: int
    code: Code
    settings: dict[str, Any]
    data: dict[str, Any]
    point: int


class Point(NamedTuple):
    """A grid point: its values as written, and the settings and data that they come to."""

    values: tuple[Any, ...]
    identity: dict[str, Any]
    """What its runs' keys are made from, with a hash for each of ``data``."""
    settings: dict[str, Any]
    """Every setting, defaults included."""
    data: dict[str, Any]


class Plan:
    """A spec whose every point has been checked, and whose files have been read."""

    def __init__(
        self,
        source: PathLike | Mapping[str, Any],
        seed: int | None = None,
        metrics: Any = None,
        plain_rates: bool = False,
        pseudonyms: bool = False,
    ) -> None:
        written = dict(source) if isinstance(source, Mapping) else _toml(Path(source))
        if seed is not None and written.setdefault("seed", seed) != seed:
            raise InputError(f"The spec's seed is {written['seed']}, not {seed}. Give it once.")
        if metrics is not None and written.setdefault("metrics", metrics) is not metrics:
            raise InputError("The spec has metrics already. Give them once.")
        self.spec = spec = Spec.of(**written)
        _check(spec)
        points = prod(map(len, spec.grid.values()))
        self.runs = points * spec.trials
        if points > MOST_POINTS or self.runs > MOST_RUNS:
            raise LimitError(
                f"The sweep has {points:,} grid points and {self.runs:,} runs. The limits are "
                f"{MOST_POINTS:,} and {MOST_RUNS:,}. Use fewer trials or values."
            )
        self.code = _code(spec)
        folder = Path() if isinstance(source, Mapping) else Path(source).parent
        self.inputs = Inputs(folder, plain_rates)
        self._recorded: dict[int, tuple[Any, Any]] = {}
        self.points = [self._point(values) for values in product(*spec.grid.values())]
        self.files = self.inputs.files + ([] if isinstance(source, Mapping) else [Path(source)])
        if len({json.dumps(p.identity, sort_keys=True) for p in self.points}) < points:
            raise InputError("The grid lists the same settings twice. Remove the repeated value.")
        self._hidden = pseudonyms and not self.code.function
        if self._hidden:
            self._hide_names()

    def _hide_names(self) -> None:
        """Put aliases in the spec and the grid's values. Runs and their seeds stay as they are."""
        spec, alias = self.spec, Aliases(MODELS[self.code.model].DATA).of
        fixed = {name: alias(name, value) for name, value in spec.fixed.items()}
        grid = {name: [alias(name, value) for value in each] for name, each in spec.grid.items()}
        self.spec = spec.model_copy(update={"fixed": fixed, "grid": grid})
        shown = zip(self.points, product(*grid.values()), strict=True)
        self.points = [point._replace(values=values) for point, values in shown]

    def stored(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Return settings as the folder may keep them."""
        return digested(settings) if self._hidden else settings

    def tasks(self, number: int) -> Iterator[Task]:
        """Yield a point's runs. A seed depends on the master seed, the settings and the trial."""
        point, leader = self.points[number], self._leader(number)
        own, shared = (
            json.dumps([self.code.model, self.spec.seed, self.points[n].identity], sort_keys=True)
            for n in (number, leader)
        )
        # A spreadsheet keeps twelve hex digits exactly, and any library takes eight as a seed.
        digits = 8 if self.code.function else 12
        for trial in range(1, self.spec.trials + 1):
            seeded = _hash(f"{shared} {trial}")
            key = seeded if leader == number else _hash(f"{own} {seeded}")
            yield Task(key, int(seeded[:digits], 16), self.code, point.settings, point.data, number)

    def all_tasks(self) -> Iterator[Task]:
        """Yield every run, in grid order."""
        for number in range(len(self.points)):
            yield from self.tasks(number)

    def origin(self, number: int) -> dict[str, Any]:
        """Return all that produces a point's runs, but for their seeds."""
        point = self.points[number]
        settings = self.stored(point.settings)
        if self.code.function:
            settings = self._as_recorded(arguments(self.code.function, settings))
        inputs = {name: point.identity[name] for name in point.data}
        return self.code.record() | {"version": __version__, "settings": settings, "inputs": inputs}

    def _leader(self, number: int) -> int:
        """Return the point that gives this one its seeds: each paired setting's first."""
        leader, stride = number, 1
        for name, values in reversed(self.spec.grid.items()):
            if name in self.spec.paired:
                leader -= number // stride % len(values) * stride
            stride *= len(values)
        return leader

    def _point(self, values: tuple[Any, ...]) -> Point:
        given = self.spec.fixed | dict(zip(self.spec.grid, values, strict=True))
        if self.code.function:
            arguments(self.code.function, given)
            return Point(values, self._as_recorded(given), given, {})
        model = MODELS[self.code.model]
        data: dict[str, Any] = {}
        digests = {}
        for name in model.DATA:
            value = given.pop(name, None)
            if value is not None and not (isinstance(value, str) and value == "none"):
                data[name], digests[name] = self.inputs.load(name, value, given, data)
        settings = model.resolve(given, data)
        identity = identifying(self.code.model, settings) | digests
        if model is metagame:
            for name, size in metagame.sizes(data).items():
                if name not in given or name not in identity:
                    settings[name] = size
                    identity.pop(name, None)
        return Point(values, identity, settings, data)

    def _as_recorded(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Digest a large value once, however many points share it."""
        for value in settings.values():
            if id(value) not in self._recorded:
                self._recorded[id(value)] = value, recorded(value)
        return {name: self._recorded[id(value)][1] for name, value in settings.items()}


def _check(spec: Spec) -> None:
    given = spec.fixed | spec.grid
    if both := spec.fixed.keys() & spec.grid.keys():
        raise InputError(f"{min(both)} is both fixed and in the grid. Keep one.")
    if "seed" in given:
        raise InputError("Each run gets its own seed. Set seed and trials at the top instead.")
    if empty := [name for name, values in spec.grid.items() if not values]:
        raise InputError(f"The grid lists no value for {empty[0]}. Give at least one.")
    if odd := {*spec.paired} - spec.grid.keys():
        raise InputError(f"{min(odd)} is paired, but is not in the grid. Add it there.")
    if spec.model == "metagame" and "ban" in given and "patch" not in given:
        raise InputError("A ban comes with a patch. Give patch too; it may be the same game.")


def _code(spec: Spec) -> Code:
    metrics = metrics_of(spec.metrics)
    if isinstance(spec.model, str):
        return Code(spec.model, metrics=metrics)
    return Code(OWN, Function(spec.model), metrics)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(read_bytes(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
