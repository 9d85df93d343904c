"""The round loop, which serves every variant of the model."""

from collections.abc import Mapping, Sized
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.checks import check_memory, spelled
from stratnet.core.errors import InputError
from stratnet.core.parallel import Progress
from stratnet.games.matrix import checked, numbered
from stratnet.learning.calibrated import calibrated_settings
from stratnet.learning.players import Players, players_of
from stratnet.learning.schedule import labelled, schedule, version
from stratnet.learning.settings import SimulationSettings
from stratnet.learning.simulation import Simulation
from stratnet.learning.starts import for_each_agent, starting_shares
from stratnet.learning.trust import influence, of_ties
from stratnet.learning.world import Given, World
from stratnet.network.network import Network, NetworkLike, as_network
from stratnet.network.order import canonical_order


def simulate(
    *,
    network: NetworkLike = None,
    matchups: Any = None,
    patches: Mapping[int, Any] | None = None,
    calibrated: Any = None,
    start: Any = None,
    progress: Progress | None = None,
    agents: int | None = None,
    strategies: int | None = None,
    rounds: int | None = None,
    balance: float = 0.5,
    bandwidth: float = 0.5,
    skill: Any = None,
    peer_weight: Any = None,
    rule: str | None = None,
    temperature: float | None = None,
    rebuild_every: int = 1,
    seed: int = 0,
    preset: str = "default",
    matchup_rule: str | None = None,
    trust: str | None = None,
    evidence: str | None = None,
    peers: str | None = None,
    specialisation: float = 0.0,
    direction: float = 0.0,
    drift: float = 0.0,
    patch_every: int = 0,
    patch_size: float = 0.5,
    ladder: float = 0.0,
    learner: str = "counts",
    exploration: float = 1.0,
    loyalty: float | None = None,
    forgetting: float | None = None,
    pair_counts: bool = False,
) -> Simulation:
    r"""Simulate agents who weigh their own results against what their peers play.

    Each round everyone chooses a strategy at once, is paired, plays and counts the result; then
    trust is rebuilt from performance. An agent with peer weight :math:`\beta` chooses by

    .. math:: P(s) \propto \exp([\beta\,\text{peers}(s) + (1 - \beta)\,\text{evidence}(s)] / T)

    and, with skill :math:`a` against :math:`a'` and matchups :math:`c`, wins with probability
    :math:`a c_{ss'} / (a c_{ss'} + a' c_{s's})`.

    Parameters
    ----------
    network : Network or what ``read`` takes, optional
        A fixed peer graph in place of trust. Actors listen to those they name.
    matchups : Matchups, DataFrame or array, optional
        A square table of win probabilities, in place of a drawn game.
    patches : mapping of int to table, optional
        The matchups that take over at the start of given rounds, counted from 1. The strategies
        that a table lacks are banned until a later one has them.
    calibrated : Calibration or path, optional
        Real players, from :func:`stratnet.calibrate` or its folder. They bring their game, their
        skills, their memories and their rule of choice, whose settings are then refused.
        ``matchups`` may still change the game, or ban strategies by leaving them out.
    start : mapping, Series or path, optional
        Each strategy's share in the first round, on any scale. A file has two columns.
    progress : callable, optional
        Called after each round with a stage's name, the rounds done and the rounds in all.
    agents : int, optional
        4 or more. The default is the size of ``network``, or else 2,500.
    strategies : int, optional
        2 to 10,000. The default is the size of ``matchups``, or else 50.
    rounds : int, optional
        1 or more. The default is one period of a calibration, or else 1,000.
    balance : float
        Of a drawn game: from 0, a strict ranking of strategies, to 1, a fair game.
    bandwidth : float
        The noise in a drawn game's matchups, from 0 to 1.
    skill : float, array, Series or "uniform", optional
        Above 0 and up to 1: one for all, or one for each agent. With ``network``, a Series is
        matched by label. The default is a uniform draw for each agent.
    peer_weight : float, array, Series or "uniform", optional
        From 0 to 1, and given as ``skill`` is.
    rule : {"boltzmann", "greedy"}, optional
        Boltzmann by default. Greedy choice takes the best score, and breaks ties at random.
    temperature : float, optional
        :math:`T`, 0 or more; 0 is greedy. The default is 0.01.
    rebuild_every : int
        The rounds between rebuilds of trust.
    seed : int
        The seed of every random draw. It gives one result on any number of threads.
    preset : {"default", "printed"}
        Follow the source's prose, or its formulas. Of the next four, those left out take their
        first value under "default" and their second under "printed".
    matchup_rule : {"default", "printed"}, optional
        The formula that a game is drawn from.
    trust : {"similarity", "coins"}, optional
        The TMFG of the similarities in performance, or of Bernoulli trials with those chances.
    evidence : {"mean", "max"}, optional
        A strategy's posterior mean win rate, or its best win rate against any one strategy.
    peers : {"share", "count"}, optional
        The share, or the number, of an agent's neighbours who play a strategy.
    specialisation : float
        How far an agent's skill differs by strategy, from 0 to 1.
    direction : float
        How far agents ignore peers who do worse, from 0 to 1.
    drift : float
        The standard deviation of each matchup's step in a round, from 0 to 1.
    patch_every : int
        The rounds between random patches; 0 for none.
    patch_size : float
        How far a random patch moves the matchups towards a new game, from 0 to 1.
    ladder : float
        From 0, random opponents, to 1, the nearest in performance.
    learner : {"counts", "thompson", "ucb"}
        Use the evidence as it is, Thompson sampling, or an upper confidence bound.
    exploration : float
        From 0 to 100: the posterior standard deviations that "ucb" adds, or the multiple of a
        draw's distance from the posterior mean that "thompson" adds.
    loyalty : float, optional
        The log-odds added to an agent's last pick. The default is the calibration's, or else 0.
    forgetting : float, optional
        The share by which an agent's counts fade with each game, from 0 to 1. The default is the
        calibration's, or else 0.
    pair_counts : bool
        Whether to keep each agent's counts against each opposing strategy.

    Returns
    -------
    Simulation
        The state after the last round, each round's use of the strategies, and the metrics.

    Raises
    ------
    InputError
        If a setting is out of range or contradicts the data, or a table is not one of matchups.
    LimitError
        If the run would not fit in free memory.

    Notes
    -----
    Agents start with no record. Every tie between equals is broken at random, and with an odd
    number one agent sits out. With ``start``, choice begins in the second round. Below, u is
    uniform from 0 to 1, r is performance and x is the setting's value.

    - For s before t, the default ``matchup_rule`` is ``c = (1 - balance/2)(1 - w) + w u``, where
      ``w = sin(pi bandwidth/2)**2``. The printed one is ``(1 - balance/2)(1 - bandwidth sin(pi
      u/2)) + balance/2``.
    - Similarity is ``1 - abs(r - r')/2``. The source prints that fraction upside down, where it
      exceeds 1. Trust from ``coins`` grows from four random agents.
    - Mean evidence is ``(wins + 0.5) / (games + 1)``; under ``max``, an unplayed strategy has 0.5.
    - ``specialisation``: skill with a strategy is ``(1 - x) skill + x u``.
    - ``direction``: a neighbour with lower performance counts ``1 - x``.
    - ``drift``: steps are normal, and reflected at 0 and 1.
    - ``patch_size``: matchups move the share x of the way to a new game with shuffled ranks.
    - ``ladder``: agents line up by ``x rank + (1 - x) random place``, and neighbours meet.
    - ``exploration``: of the posterior Beta(wins + 0.5, losses + 0.5), ``ucb`` adds x standard
      deviations, and ``thompson`` x times a fresh draw's distance from the mean.
    - ``forgetting`` does not fade performance, and so not trust.

    A calibrated run draws players in proportion to their games, and starts from their last picks.
    Trusted peers stand in for recent opponents, and pauses are drawn from the log's. A newcomer has
    no memory, but inherits the skill and record of the agent that it replaces. A round stands for
    half the effective number of players, ``1 / sum(activity**2)``, of the log's games.

    References
    ----------
    Yelibi, "Understanding How Agents Learn in Multi-Strategy Games".

    Examples
    --------
    In a lopsided game, most agents come to play the strongest strategy.

    >>> run = sn.simulate(agents=200, strategies=5, rounds=100, balance=0, seed=1)
    >>> run
    <Simulation of 200 agents, 5 strategies and 100 rounds>
    >>> run.shares.round(2).tolist()
    [0.65, 0.0, 0.06, 0.0, 0.28]
    """
    settings = {n: value for n, value in locals().items() if n in SimulationSettings.model_fields}
    net = None if network is None else as_network(network)
    players = None if calibrated is None else players_of(calibrated)
    if players:
        settings = calibrated_settings(settings, players, start)
    whole, table = _games(matchups, players)
    own = _own_values(settings, net)
    config = _resolved(settings | dict.fromkeys(own, "given"), net, whole, own)
    check_memory(config.bytes_needed(calibrated=bool(players)), "agents, strategies or rounds")
    names = numbered(config.strategies) if whole is None else whole.index

    # A network runs in canonical order, so that the order of its file cannot matter.
    order: Any = slice(None) if net is None else canonical_order(net)
    back: Any = slice(None) if net is None else np.argsort(order)
    given = Given(
        game=None if table is None else version(table, names, "The game", "the calibration"),
        patches=schedule(
            patches or {}, names, names if table is None else table.index, config.rounds
        ),
        peers=None if net is None else of_ties(net.take(order).ties),
        players=players,
        start=None if start is None else starting_shares(start, names),
        **{name: values[order] for name, values in own.items()},
    )
    world = World(config, given)
    first = np.bincount(world.strategy[world.strategy >= 0], minlength=config.strategies)
    usage = np.zeros((config.rounds, config.strategies), np.int32)
    for number in range(1, config.rounds + 1):
        world.round(number, usage[number - 1])
        if progress:
            progress("Rounds", number, config.rounds)

    beliefs = world.beliefs
    weights = influence(world.peers, world.performance, config.direction)
    return Simulation(
        settings=config,
        agents=numbered(config.agents) if net is None else net.labels,
        strategies=names,
        skill=world.general_skill[back],
        peer_weight=np.full(config.agents, np.nan) if players else beliefs.peer_weight[back],
        performance=world.performance[back],
        strategy=world.strategy[back],
        wins=beliefs.wins[back],
        games=beliefs.games[back],
        evidence=world.last_evidence()[back],
        usage=usage,
        matchups=world.game,
        influence=weights if net is None else weights[back][:, back].sorted_indices(),
        patch_rounds=tuple(world.patch_rounds),
        pair_counts=beliefs.pairs[back] if config.keeps_pairs else None,
        network=net,
        start_shares=first / max(first.sum(), 1),
        banned=world.banned,
        real_game=table is not None,
        players=players,
    )


def _games(
    matchups: Any, players: Players | None
) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
    """Return the real game that names the strategies, and the one that is played first."""
    if players:
        whole = checked(players.matchups)
        return whole, whole if matchups is None else labelled(matchups, whole.index)
    table = None if matchups is None else checked(matchups)
    return table, table


def _own_values(settings: Mapping[str, Any], net: Network | None) -> dict[str, Any]:
    """Return the settings that hold a value for each agent."""
    own, labels = {}, None if net is None else net.labels
    for name in ("skill", "peer_weight"):
        if (values := for_each_agent(name, settings[name], labels)) is not None:
            own[name] = values
        elif settings[name] == "given":
            raise InputError(f"{spelled(name)} cannot be 'given'. Pass the values themselves.")
    return own


def _resolved(
    settings: dict[str, Any], net: Network | None, game: Sized | None, own: Mapping[str, Sized]
) -> SimulationSettings:
    """Check the settings, with the number of agents or of strategies from the data that fix it."""
    for name, source in (("agents", net), ("strategies", game)):
        if source is not None:
            if settings[name] not in (None, size := len(source)):
                raise InputError(
                    f"{spelled(name)} is {settings[name]}, but the data have {size}. Leave it out."
                )
            settings[name] = size
    for name, values in own.items():
        if settings["agents"] not in (None, len(values)):
            raise InputError(
                f"{name} has {len(values):,} values for {settings['agents']} agents. Give one each."
            )
        settings["agents"] = len(values)
    return SimulationSettings.of(**settings)
