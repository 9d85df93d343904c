"""The state of a run, and one round of it."""

from math import ceil
from typing import Any, NamedTuple

import numpy as np

from stratnet.core.arrays import Bools, Floats, Indices, Ints
from stratnet.core.parallel import in_batches
from stratnet.core.seeds import generator
from stratnet.learning.beliefs import ban, final_evidence, posterior_mean, prior_beliefs
from stratnet.learning.choice import choose
from stratnet.learning.habitual import (
    Community,
    Habits,
    choose_by_habit,
    invented_habits,
    remember_round,
)
from stratnet.learning.matches import drawn, drifted, paired, patched, play
from stratnet.learning.orders import fresh_key
from stratnet.learning.players import Players
from stratnet.learning.schedule import Version
from stratnet.learning.settings import SimulationSettings
from stratnet.learning.starts import apportioned
from stratnet.learning.thompson import sample_posteriors
from stratnet.learning.trust import Peers, rebuilt

_GAME, _AGENTS, _SPECIALISTS, _PLAY, _DRIFT, _PATCHES, _THOMPSON, _START = range(8)
"""Separate random streams, so that turning one part on leaves the others' draws as they were."""
_SAMPLED_TOGETHER = 320
"""The agents who share a random stream for Thompson sampling."""
_CHOSEN_TOGETHER = 8192
"""The agents whose choices are worth a thread."""


class Given(NamedTuple):
    """The data of a run. What is None is drawn at random."""

    game: Version | None
    patches: dict[int, Version]
    peers: Peers | None
    players: Players | None
    start: Floats | None
    skill: Floats | None = None
    peer_weight: Floats | None = None


class World:
    """The agents, their game and their trust."""

    def __init__(self, config: SimulationSettings, given: Given) -> None:
        self.config, self.given, size = config, given, config.agents
        self.rng, self.drift_rng, self.patch_rng = (
            generator(config.seed, s) for s in (_PLAY, _DRIFT, _PATCHES)
        )
        self._make_agents()
        self.skill = self.general_skill[:, None]
        if share := config.specialisation:
            aptitude = 1 - generator(config.seed, _SPECIALISTS).random((size, config.strategies))
            self.skill = (1 - share) * self.skill + share * aptitude
        self.record, self.performance = np.zeros((size, 2), np.int64), np.zeros(size)
        self.peers = given.peers or rebuilt(config.trust, self.performance, self.rng)
        self.patch_rounds: list[int] = []
        sampled = size if config.learner == "thompson" and config.exploration else 0
        blocks = range(ceil(sampled / _SAMPLED_TOGETHER))
        self.samplers = [generator(config.seed, _THOMPSON, block) for block in blocks]
        self.banned: Bools = np.zeros(config.strategies, np.bool_)
        self.game = (
            given.game.chances if given.game else drawn(config, generator(config.seed, _GAME))
        )
        if given.game and given.players:
            self.game = given.game.over(np.array(given.players.matchups, order="C"))
            self._ban(given.game.banned)

    def _make_agents(self) -> None:
        config, given, size = self.config, self.given, self.config.agents
        rng, start_rng = generator(config.seed, _AGENTS), generator(config.seed, _START)
        self.general_skill = _each(config.skill, given.skill, size, rng)
        self.beliefs = prior_beliefs(
            _each(config.peer_weight, given.peer_weight, size, rng), config
        )
        self.strategy = rng.integers(config.strategies, size=size, dtype=np.int32)
        if given.start is not None:
            self.strategy = apportioned(given.start, size, start_rng)
        self.habits: Habits | None = None
        self.community = Community(given.players, config, start_rng) if given.players else None
        if self.community:
            self.habits, self.general_skill = self.community.habits, self.community.skill
            self.strategy = self.habits.memory.last.copy()
        elif config.habitual:
            self.habits = invented_habits(config, self.beliefs.peer_weight, self.strategy)

    def round(self, number: int, usage: Indices) -> None:
        """Play a round, and count the agents on each strategy in ``usage``."""
        config, beliefs, performance = self.config, self.beliefs, self.performance
        self._change_game(number)
        if self.samplers:
            in_batches(self._sample, np.arange(len(self.samplers)), stage="Sampling")
            if self.banned.any():
                ban(beliefs, self.banned)
        chosen = self._choices(fresh_key(self.rng))
        if number == 1 and self.given.start is not None:
            chosen = np.where(self.banned[self.strategy], chosen, self.strategy)
        self.strategy = chosen
        order = paired(performance, config.ladder, self.rng)
        table = order, chosen, self.skill, self.game
        met, won = play(beliefs, *table, self.record, performance, usage, fresh_key(self.rng))
        if self.habits:
            remember_round(self.habits, chosen, met, won)
        if self.community:
            self.community.watch(chosen, met, won)
        if not self.given.peers and number % config.rebuild_every == 0:
            self.peers = rebuilt(config.trust, performance, self.rng)

    def last_evidence(self) -> Floats:
        """Return each agent's own estimate of each strategy. No round can follow."""
        if not self.habits:
            return final_evidence(self.beliefs)
        counts: Any = self.habits.memory.wins, self.habits.memory.picks
        return np.asarray(posterior_mean(*counts))

    def _choices(self, key: int) -> Indices:
        config, after = self.config, np.empty_like(self.strategy)
        world = self.peers, self.performance, self.strategy
        listening = config.direction, config.peers == "share"

        def work(starts: Ints) -> None:
            agents = int(starts[0]), min(int(starts[0]) + _CHOSEN_TOGETHER, config.agents)
            if self.habits:
                choose_by_habit(self.habits, *world, *listening, key, agents, after)
            else:
                choose(self.beliefs, *world, *listening, key, agents, after)

        if len(starts := np.arange(0, config.agents, _CHOSEN_TOGETHER)) == 1:
            work(starts)
        else:
            in_batches(work, starts, stage="Choosing", batch=1)
        return after

    def _change_game(self, number: int) -> None:
        config = self.config
        if config.drift:
            self.game = drifted(self.game, config.drift, self.drift_rng)
        if patch := self.given.patches.get(number):
            self.game = patch.over(self.game)
            self._ban(patch.banned)
        elif config.patch_every and number > 1 and (number - 1) % config.patch_every == 0:
            self.game = patched(self.game, config.patch_size, config, self.patch_rng)
        else:
            return
        self.patch_rounds.append(number)

    def _ban(self, banned: Bools) -> None:
        if self.habits:
            self.habits.offsets[:] = np.where(banned, -np.inf, 0.0)
        elif (banned != self.banned).any():
            ban(self.beliefs, banned)
        self.banned = banned

    def _sample(self, blocks: Ints) -> None:
        for block in blocks.tolist():
            first, rng = block * _SAMPLED_TOGETHER, self.samplers[block]
            shape = min(_SAMPLED_TOGETHER, self.config.agents - first), 2 * self.config.strategies
            normals = rng.standard_normal(shape)
            sample_posteriors(self.beliefs, first, self.config.exploration, normals, fresh_key(rng))


def _each(
    setting: float | str, given: Floats | None, size: int, rng: np.random.Generator
) -> Floats:
    values = 1 - rng.random(size)  # Drawn even if unused, so that later draws stay the same.
    if given is not None:
        return given
    return values if isinstance(setting, str) else np.full(size, setting)
