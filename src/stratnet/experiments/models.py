"""What a sweep runs: one of stratnet's models or the user's own, and the user's metrics."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from stratnet.core.headers import spare
from stratnet.experiments import formation, metagame
from stratnet.experiments.functions import Function, Measures, measures_of

MODELS: dict[str, Any] = {"metagame": metagame, "formation": formation}
"""Each module has ``RULES``, ``DATA``, ``resolve``, ``seconds`` and ``run``."""
OWN = "function"
_DIGITS = 10


class Code(NamedTuple):
    """All that makes a run's results, apart from its settings, data and seed."""

    model: str
    function: Function | None = None
    metrics: tuple[Function, ...] = ()

    @property
    def functions(self) -> tuple[Function, ...]:
        """The user's functions."""
        return (self.function, *self.metrics) if self.function else self.metrics

    def record(self) -> dict[str, Any]:
        """Return what tells this code from any other. A user's function may call either model."""
        rules = {n: model.RULES for n, model in MODELS.items() if self.model in (n, OWN)}
        record: dict[str, Any] = {"model": self.model, "rules": rules}
        if self.function:
            record["function"] = self.function.record()
        if self.metrics:
            record["metrics"] = {m.name: m.record()["digest"] for m in self.metrics}
        return record

    def run(self, settings: Mapping[str, Any], data: Mapping[str, Any], seed: int) -> Measures:
        """Return one run's measures, with the user's metrics first."""
        if self.function:
            result = self.function(seed=seed, **settings)
            measures = {} if self.metrics else measures_of(result, "value")
        else:
            result, measures = MODELS[self.model].run(settings, data, seed)
            # Linear algebra's last digits depend on the machine and its threads.
            measures = {
                name: round(value, _DIGITS) + 0.0 if isinstance(value, float) else value
                for name, value in measures.items()
            }
        for metric in reversed(self.metrics):
            own = measures_of(metric(result), metric.name)
            headers = spare(own, measures, "_result")
            measures = {headers[name]: value for name, value in own.items()} | measures
        return measures
