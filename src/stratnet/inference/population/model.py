"""From networks and settings to a model of whom people choose."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.arrays import Ints
from stratnet.core.checks import amount, any_seed, names
from stratnet.core.errors import InputError, LimitError
from stratnet.core.headers import spare
from stratnet.core.kernel_plans import prepare
from stratnet.core.options import option
from stratnet.core.parallel import Progress
from stratnet.core.prose import some
from stratnet.inference.population.estimation import Specification
from stratnet.inference.population.fitting import Data, fit_choices, fit_ergm
from stratnet.inference.population.given import notes_on, unweighted, waves_given
from stratnet.inference.population.priors import OTHER_TERMS
from stratnet.inference.population.result import Population
from stratnet.inference.population.settings import PopulationSettings
from stratnet.inference.pseudolikelihood.fitting import ERGM_TERMS
from stratnet.model.adjacency import adjacency_of, check_caps
from stratnet.model.covariates import covariates_of, numbers_of
from stratnet.model.terms import MOTIVES
from stratnet.network.cohort import everyone, overlaid
from stratnet.network.network import Network, NetworkLike
from stratnet.network.order import canonical_order

_MOST_VALUES, _MOST_SAME = 20, 5
_LEAST_LEVEL = 1e-9
_OUR_TERMS = *MOTIVES, *(f"{name}_spread" for name in MOTIVES), *ERGM_TERMS, *OTHER_TERMS


def population(
    networks: NetworkLike | Sequence[NetworkLike] | Mapping[str, NetworkLike] | None = None,
    *,
    waves: Sequence[Any] | None = None,
    separate: bool = False,
    same: str | Sequence[str] = (),
    difference: str | Sequence[str] = (),
    covariates: Mapping[str, Any] | None = None,
    receiver: str | Sequence[str] = (),
    terms: str | Sequence[str] | None = None,
    shared: bool = False,
    previous: Any = None,
    max_ties: int | str | None = None,
    kinds: str | None = None,
    level: float = 0.9,
    seed: int = 0,
    progress: Progress | None = None,
) -> Population:
    r"""Estimate why people choose whom they do, on average and one by one, with intervals.

    Ties change one at a time, in an order that only a log shows. Actor :math:`i` picks :math:`k` in
    proportion to

    .. math:: w_k \exp\big(\sum_m \theta_{im} g(c_{mik}) + \beta \cdot x_{ik}\big)

    where :math:`w_k` is popularity, :math:`c_{mik}` counts the ties returned, cycles or triads
    that the tie would complete, and :math:`g` has diminishing returns. Each actor's motives
    :math:`\theta` are drawn round common means. How many ties each actor has is taken as given.

    Parameters
    ----------
    networks
        One network or log, or those of several groups in a list or by name. If every tie is
        returned, the ties are undirected.
    waves
        In place of ``networks``, the same actors at two times or more, in order. Each wave may be
        a list or a mapping of groups.
    separate
        The networks are of different people, however alike they look.
    same
        Attributes for which a shared value may make a tie likelier. Blanks never match.
    difference
        Numeric attributes whose absolute difference may matter.
    covariates
        Terms of your own, as matrices by name.
    receiver
        Attributes that may make an actor likelier to be chosen: numbers, or categories.
    terms
        Some of the motives; by default all. Naming any of ``edges``, ``mutual``, ``ttriple`` and
        ``ctriple`` gives ergm's maximum pseudo-likelihood estimate instead.
    shared
        Give everyone the same motives.
    previous
        An earlier wave of each network, as in ``waves=[previous, networks]``.
    max_ties
        The most ties that an actor could name, or the attribute that says so.
    kinds
        An attribute whose values have mean motives of their own.
    level
        The level of the intervals.
    seed
        Decides the sampler's draws.
    progress
        Called with a stage, the units done and the units in all.

    Returns
    -------
    Population
        The motives in log-odds, the other coefficients, convergence and the goodness of fit.

    Raises
    ------
    InputError
        If a term, an attribute or a covariate does not suit the network.
    LimitError
        If the network has too many ties, or hubs too large, to hold its alternatives.

    References
    ----------
    The motives are those of Pagan and Dörfler (2019), Nature Communications 10, 5507. Ties in a
    latent order follow Christakis, Fowler, Imbens and Kalyanaraman (2010), NBER working paper
    16039, and Fellows (2018), arXiv 1804.04583.

    Examples
    --------
    >>> pop = sn.population(sn.datasets.sampson(), same="group")
    >>> pop
    <Population of 18 actors: fitted>
    >>> bool(pop.terms.low["same_group"] > 0)
    True
    """
    level = amount("level", level, _LEAST_LEVEL, 1 - _LEAST_LEVEL)
    if (networks is None) == (waves is None) or (waves is not None and previous is not None):
        raise InputError("Give either networks, with any previous wave, or waves.")
    if waves is not None and separate:
        raise InputError(f"Use {option('waves')} or {option('separate', True)}, not both.")
    read = waves_given(networks, previous, waves, separate)
    given = [unweighted(wave) for wave in read]
    net = everyone(given)
    undirected = all(wave.undirected or not wave.ties.nnz for wave in given) and any(
        wave.ties.nnz for wave in given
    )
    timed = len(given) == 1 and net.log is not None and net.log["time"].nunique() > 1
    asked = terms.split(",") if isinstance(terms, str) else terms
    settings = PopulationSettings(
        same=names(same),
        difference=names(difference),
        covariates=tuple(covariates or ()),
        receiver=names(receiver),
        terms=names(term.strip() for term in asked) if asked else None,
        shared=shared,
        waves=len(given),
        log=timed and not undirected,
        undirected=undirected,
        max_ties=max_ties,
        kinds=kinds,
        level=level,
        seed=any_seed(seed),
    )
    order = canonical_order(replace(net, ties=overlaid(given, net.labels)))
    ordered = net.take(order)
    receivers = _receivers(ordered, settings.receiver)
    _check_terms(settings)
    taken = [*_OUR_TERMS, *replace(settings, covariates=()).covariate_terms, *receivers]
    settings = replace(settings, covariates=tuple(spare(settings.covariates, taken).values()))
    check_caps(net, adjacency_of(net, max_ties), np.flatnonzero(net.answered))
    codes, kind_names = _categories(ordered, kinds) if kinds else (np.zeros(len(net), int), [""])
    pairs = covariates_of(net, order, settings.same, settings.difference, covariates)
    model = Specification(settings, pairs, receivers, codes)
    data = Data(net, given, order, ordered, model, kind_names, notes_on(read, net, settings))
    if settings.ergm:
        return fit_ergm(data, progress)
    prepare("population")
    return fit_choices(data, progress)


def _check_terms(settings: PopulationSettings) -> None:
    asked = settings.terms or ()
    if gone := [term for term in asked if term in ("cost", "quadratic_cost")]:
        raise InputError(
            f"There is no term {gone[0]!r}, since each actor's number of ties is taken as given. "
            "Leave it out."
        )
    if unknown := [term for term in asked if term not in (*MOTIVES, *ERGM_TERMS)]:
        raise InputError(
            f"There is no term {unknown[0]!r}. The motives are {some(MOTIVES)}, and ergm's terms "
            f"are {some(ERGM_TERMS)}."
        )
    if settings.ergm and settings.motives:
        raise InputError("Motives and ergm's terms belong to two models. Name one kind only.")
    if settings.kinds and (settings.shared or settings.ergm):
        raise InputError(
            f"{option('kinds')} compares actors' own motives, so it cannot go with "
            f"{option('shared', True)} or with ergm's terms."
        )
    if settings.ergm and settings.waves > 2:
        raise InputError("ergm's terms take one wave or two. Use the motives for more.")
    if settings.undirected and not (settings.ergm or settings.motives):
        raise InputError("Every tie is returned, so closure is the only motive. Ask for that.")
    if len(settings.same) > _MOST_SAME:
        raise LimitError(f"At most {_MOST_SAME} columns can be given to {option('same')}.")


def _categories(net: Network, name: str) -> tuple[Ints, list[str]]:
    """Return an attribute as codes in the order met, and the values that they stand for."""
    codes, distinct = pd.factorize(net.codes(name))
    if len(distinct) > _MOST_VALUES:
        raise InputError(
            f"Column {name!r} has {len(distinct)} values. Use one with up to {_MOST_VALUES}."
        )
    values = net.column(name).iloc[np.unique(codes, return_index=True)[1]]
    return codes, [str(v) if c >= 0 else "(blank)" for c, v in zip(distinct, values, strict=True)]


def _receivers(net: Network, columns: Sequence[str]) -> pd.DataFrame:
    """Return a column for each numeric attribute, and for each category but the commonest."""
    terms: dict[str, Any] = {}

    def add(name: str, values: Any) -> None:
        terms[spare([name], terms)[name]] = values

    for name in columns:
        text = net.column(name).dropna().astype(str).str.replace(",", ".")
        if pd.to_numeric(text, errors="coerce").notna().all():
            add(f"receiver_{name}", numbers_of(net, name))
            continue
        codes, values = _categories(net, name)
        for code in np.delete(np.arange(len(values)), np.bincount(codes).argmax()):
            add(f"receiver_{name}_{values[code]}", codes == code)
    return pd.DataFrame(terms, range(len(net)), dtype=float)
