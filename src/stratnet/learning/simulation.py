"""The result of a simulation."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from stratnet.core.arrays import Bools, Floats, Indices, Ints
from stratnet.core.errors import InputError
from stratnet.core.results import Result
from stratnet.io.source import Origin
from stratnet.learning.beliefs import GAMES
from stratnet.learning.calibrated import OF_DRAWN_GAMES, REPLACED
from stratnet.learning.habitual import games_per_round
from stratnet.learning.metrics import clusters, modes, outcomes, structure
from stratnet.learning.players import Players
from stratnet.learning.settings import SimulationSettings
from stratnet.network.network import Network
from stratnet.network.surveys import with_columns


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Result):
    """One run of N agents and S strategies, as it stood after the last round."""

    topic = "simulation"

    settings: SimulationSettings
    agents: pd.Index[str]
    strategies: pd.Index[str]
    skill: Floats
    peer_weight: Floats
    """NaN for calibrated players, whose rule has other weights."""
    performance: Floats
    """Wins less losses, over games."""
    strategy: Indices
    """What each agent played in the last round."""
    wins: NDArray[np.uint32]
    """N x S, as are ``games`` and ``evidence``."""
    games: NDArray[np.uint32]
    evidence: Floats
    """Each agent's own estimate of each strategy."""
    usage: Indices
    """Rounds x S: the agents on each strategy."""
    matchups: Floats
    """S x S: the chance that the row beats the column at equal skill."""
    influence: csr_array[np.float64]
    """N x N: row i holds the weights that i gives its peers."""
    patch_rounds: tuple[int, ...]
    pair_counts: NDArray[np.uint32] | None
    """N x S x S x 2: wins and games against each strategy, if they were kept."""
    network: Network | None
    """The real peer graph, if one was given."""
    start_shares: Floats
    """Each strategy's share of the agents before the first round."""
    banned: Bools
    """Which strategies were banned in the last round."""
    real_game: bool
    """Whether the matchups were given, and not drawn."""
    players: Players | None
    """The real players that the agents were drawn from, if any."""

    @property
    def calibrated(self) -> bool:
        """Whether the agents were drawn from real players."""
        return self.players is not None

    @property
    def periods(self) -> float:
        """How many of the calibration's periods the run stands for; NaN without one."""
        if self.players is None:
            return np.nan
        return len(self.usage) * games_per_round(self.players) / self.players.period_games

    @property
    def last_game(self) -> Floats:
        """The last matchups, without the banned strategies."""
        return self.matchups[self._allowed][:, self._allowed]

    def settings_used(self) -> dict[str, Any]:
        """Return the settings, without those that a real game or real players replaced."""
        unused = {*REPLACED} if self.calibrated else set()
        if self.real_game and not self.settings.patch_every:
            unused.update(OF_DRAWN_GAMES)
        return self.settings.model_dump(exclude=unused)

    @cached_property
    def ndcg(self) -> Floats:
        """How well each agent ranks the strategies; NaN if they are all equally strong."""
        return outcomes.ndcg(self.evidence[:, self._allowed], self.last_game)

    @cached_property
    def total_wins(self) -> Ints:
        """Each agent's wins with any strategy."""
        return np.asarray(self.wins.sum(axis=1, dtype=np.int64))

    @cached_property
    def shares(self) -> Floats:
        """Each strategy's mean share over the second half of the rounds."""
        return np.asarray(self.usage[len(self.usage) // 2 :].mean(axis=0) / len(self.agents))

    @property
    def end_shares(self) -> Floats:
        """Each strategy's share in the last round."""
        return np.asarray(self.usage[-1] / len(self.agents))

    @property
    def top_share(self) -> float:
        """The largest of :attr:`shares`."""
        return float(self.shares.max())

    @cached_property
    def embedding(self) -> clusters.Embedding:
        """Agents in two dimensions, split in two."""
        return clusters.embed(self.skill, self.performance, self.evidence, len(self.usage))

    @cached_property
    def trust(self) -> Network:
        """The last trust graph, with the columns of :meth:`to_frame` as attributes."""
        ties, own = self._ties(), self.to_frame().set_axis(self.agents)
        if (real := self.network) is not None:
            origin = Origin(f"simulated trust on {real.origin.name}")
            return replace(
                real, ties=ties, attributes=with_columns(real.attributes, own), origin=origin
            )
        size = len(self.agents)
        none = csr_array((size, size), dtype=np.bool_)
        everyone, group = np.ones(size, np.bool_), np.zeros(size, np.int64)
        origin = Origin("simulated trust")
        return Network(self.agents, ties, own, none, none, everyone, group, origin)

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each agent."""
        columns = {
            "skill": self.skill,
            "peer_weight": self.peer_weight,
            "performance": self.performance,
            "strategy": self.strategies[self.strategy],
            "ndcg": self.ndcg,
        }
        return pd.DataFrame(columns, self.agents.rename("agent"))

    def usage_frame(self) -> pd.DataFrame:
        """Return each strategy's share of the agents in each round, counted from 1."""
        rounds = pd.RangeIndex(1, len(self.usage) + 1, name="round")
        return pd.DataFrame(self.usage / len(self.agents), rounds, self.strategies)

    def trust_frame(self) -> pd.DataFrame:
        """Return each edge once or, if trust is directed or weighted, each tie and its weight."""
        ties = self._ties()
        plain = (ties.data == 1).all() and not (ties - ties.T).count_nonzero()
        pairs = ties.tocoo()
        shown = pairs.row < pairs.col if plain else slice(None)
        ends = {"source": self.agents[pairs.row[shown]], "target": self.agents[pairs.col[shown]]}
        return pd.DataFrame(ends) if plain else pd.DataFrame(ends).assign(weight=pairs.data)

    def pair_frame(self) -> pd.DataFrame:
        """Return the wins and games of each agent in each matchup that it played."""
        if self.pair_counts is None:
            raise InputError("This run kept no counts by opponent. Run it with pair_counts=True.")
        agent, own, other = np.nonzero(self.pair_counts[..., GAMES])
        wins, games = self.pair_counts[agent, own, other].T
        names = {"strategy": self.strategies[own], "against": self.strategies[other]}
        return pd.DataFrame({"agent": self.agents[agent], **names, "wins": wins, "games": games})

    def metrics(self) -> dict[str, float | bool]:
        """Return every metric of the run. One that is undefined is NaN.

        Modes: an exact binomial test looks for a bin of wins that is less likely than one on each
        side, at up to 6, 12, 24 and 48 bins, with Bonferroni's correction. Each bin spans equally
        many whole numbers. Herding leaves small bumps, so 5% of the agents must rise above the
        valley on each side. The test is conservative, and the depth is noise when p is large.

        NDCG: each agent ranks the strategies by its own evidence. A strategy's gain is its mean
        chance of winning in the last matchups less the smallest, place k counts 1 / log2(k + 1),
        and ties score the mean over their orders. It is undefined if all are equally strong. Banned
        strategies count neither here nor in ``top_strength``.

        Clusters: ``embedding`` holds the first two principal components of skill, performance and
        three components of evidence, for up to 2,500 agents (500 past 500 strategies). It is linear
        because t-SNE can draw gaps in a smooth cloud. Two-means gives the centres.

        Core: the correlation between being linked and being in the core, over pairs within the core
        or the periphery. Each degree is tried as the core's least; directions and weights are
        ignored. Assortativity counts ties by weight.
        """
        return dict(self._metrics)

    @property
    def size(self) -> str:
        """The agents, strategies and rounds, in words."""
        return str(self._text().size(self))

    def __repr__(self) -> str:
        return f"<Simulation of {self.size}>"

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=10, float_format="{:.3f}".format)

    @property
    def _allowed(self) -> Bools | slice:
        return ~self.banned if self.banned.any() else slice(None)

    def _ties(self) -> csr_array[np.float64]:
        ties = self.influence.astype(np.float64).sorted_indices()
        ties.eliminate_zeros()
        return ties

    @cached_property
    def _metrics(self) -> dict[str, float | bool]:
        dip, gap = modes.valley(self.total_wins), self.embedding.valley
        return {
            **outcomes.dominance(self.shares, self.usage[-1], self.matchups[:, self._allowed]),
            **outcomes.performance(self.performance, self.skill, self.peer_weight),
            "two_modes": dip.clear,
            "modes_p": dip.p,
            "modes_depth": dip.depth,
            "ndcg": float(self.ndcg.mean()),
            "ndcg_chance": outcomes.chance_ndcg(self.last_game),
            "strategies_tried": float(np.count_nonzero(self.games) / len(self.agents)),
            "clusters_distinct": gap.clear,
            "clusters_p": gap.p,
            "clusters_depth": gap.depth,
            **structure.mixing(self.influence, self.performance, self.skill, self.strategy),
            **structure.core_periphery(self.influence, self.performance),
        }
