"""Every setting of the simulation, with its range."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from stratnet.core.checks import MOST
from stratnet.core.options import option
from stratnet.core.settings import Checked

Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]
_Varied: TypeAlias = Literal["uniform", "given"]
"""``given`` records that each agent had a value of its own."""

PRESETS = {
    "default": {
        "matchup_rule": "default",
        "trust": "similarity",
        "evidence": "mean",
        "peers": "share",
    },
    "printed": {"matchup_rule": "printed", "trust": "coins", "evidence": "max", "peers": "count"},
}
"""The four places where the source's formulas and its prose disagree."""

MOST_ROUNDS = 2**31 - 1


def _field(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class SimulationSettings(Checked):
    """How a simulation runs. The defaults are the source's own experiment."""

    agents: int = _field(2500, "The number of agents, 4 to 100 million.", ge=4, le=10**8)
    strategies: int = _field(50, "The number of strategies, 2 to 10,000.", ge=2, le=10**4)
    rounds: int = _field(1000, "The number of rounds, 1 to 2 billion.", ge=1, le=MOST_ROUNDS)
    balance: Share = _field(0.5, "From 0, a strict ranking of strategies, to 1, a fair game.")
    bandwidth: Share = _field(0.5, "The noise in the matchups, from 0 to 1.")
    skill: Annotated[float, Field(gt=0, le=1)] | _Varied = _field(
        "uniform", "One skill for all, above 0 and up to 1, or uniform."
    )
    peer_weight: Share | _Varied = _field(
        "uniform", "The weight of peers against own results, from 0 to 1, or uniform."
    )
    rule: Literal["boltzmann", "greedy"] = _field("boltzmann", "boltzmann or greedy choice.")
    temperature: float = _field(0.01, "Of Boltzmann choice, 0 or more; 0 is greedy.", ge=0)
    rebuild_every: int = _field(
        1, "The rounds between rebuilds of trust, 1 to 1e18.", ge=1, le=MOST
    )
    seed: int = _field(0, "The seed of every random draw, 0 or more.", ge=0)

    preset: Literal["default", "printed"] = _field(
        "default", "default follows the source's prose, and printed its formulas."
    )
    matchup_rule: Literal["default", "printed"] = _field("default", "default or printed.")
    trust: Literal["similarity", "coins"] = _field("similarity", "similarity or coins.")
    evidence: Literal["mean", "max"] = _field(
        "mean", "The mean win rate, or the max over opponents."
    )
    peers: Literal["share", "count"] = _field("share", "The share or the count of peers.")

    specialisation: Share = _field(0.0, "How far skill differs by strategy, from 0 to 1.")
    direction: Share = _field(0.0, "How far agents ignore peers who do worse, from 0 to 1.")
    drift: Share = _field(0.0, "The standard deviation of a matchup's step each round, 0 to 1.")
    patch_every: int = _field(
        0, "The rounds between random patches, up to 1e18; 0 for none.", ge=0, le=MOST
    )
    patch_size: Share = _field(0.5, "How far a random patch moves the matchups, from 0 to 1.")
    ladder: Share = _field(0.0, "From 0, random opponents, to 1, the nearest in performance.")
    learner: Literal["counts", "thompson", "ucb"] = _field("counts", "counts, thompson or ucb.")
    exploration: float = _field(1.0, "How far thompson and ucb explore, 0 to 100.", ge=0, le=100)
    loyalty: float = _field(0.0, "Log-odds for the last pick, -100 to 100.", ge=-100, le=100)
    forgetting: Share = _field(0.0, "The share by which counts fade with each game, 0 to 1.")
    pair_counts: bool = _field(False, "Whether to keep counts against each opposing strategy.")

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, values: dict[str, Any]) -> dict[str, Any]:
        given = {n: v for n, v in values.items() if v is not None or n not in cls.model_fields}
        return PRESETS.get(str(given.get("preset")), {}) | given

    @model_validator(mode="after")
    def _habits_have_a_meaning(self) -> Self:
        if self.loyalty and self.greedy:
            raise ValueError(
                f"{option('loyalty')} is in log-odds, which greedy choice ignores. Use Boltzmann "
                "choice, with a temperature above 0."
            )
        if self.habitual and (self.evidence == "max" or self.explores):
            name, plain = ("learner", "counts") if self.explores else ("evidence", "mean")
            raise ValueError(
                f"Agents with loyalty or forgetting go by their mean win rates, so they cannot "
                f"have {option(name, getattr(self, name))}. Use {option(name, plain)}."
            )
        return self

    @property
    def greedy(self) -> bool:
        return self.rule == "greedy" or not self.temperature

    @property
    def explores(self) -> bool:
        return self.learner != "counts" and self.exploration > 0

    @property
    def habitual(self) -> bool:
        return bool(self.loyalty or self.forgetting)

    @property
    def keeps_pairs(self) -> bool:
        return self.pair_counts or self.evidence == "max"

    def bytes_needed(self, calibrated: bool = False) -> int:
        """Return about the most memory that the run and its metrics hold at once."""
        each = 48 if self.specialisation else 40
        if calibrated or self.habitual:
            each += 40
        if self.keeps_pairs:
            each += 8 * self.strategies
        tables = 16 * self.rounds * self.strategies + 48 * self.strategies**2
        return self.agents * (self.strategies * each + 600) + tables
