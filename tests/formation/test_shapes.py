"""Hubs and distant groups, among more actors than brute force can take."""

import signal

import numpy as np
import pytest
from oracles import game
from scipy.optimize import linprog

import stratnet as sn
from stratnet.core.interrupts import between_kernels
from stratnet.formation import turns


def most_gain(ties, i, wants):
    """When closure pays, the linear relaxation of the choice has a 0/1 optimum."""
    size, beta = len(ties), wants[1]
    rows = np.vstack([np.zeros(size), np.eye(size) * (np.arange(size) != i)])
    none, *alone = (game.payoff(moved, i, *wants) for moved in game.with_rows(ties, i, rows))
    links = np.triu(ties + ties.T)
    links[i] = links[:, i] = 0
    ends = np.nonzero(links)
    both = np.vstack([np.hstack([-np.eye(size)[end], np.eye(len(end))]) for end in ends])
    worth = np.append(np.array(alone) - none, beta * links[ends])
    return (
        none
        - linprog(-worth, both, np.zeros(len(both)), bounds=(0, 1)).fun
        - game.payoff(ties, i, *wants)
    )


def scattered(rng, size=36):
    """A sparse network with a hub, and a dense group that few are near."""
    ties = game.random_ties(rng, size, 0.04)
    ties[rng.random(size) < 0.4, 0] = 1
    ties[-8:, -8:] = rng.random((8, 8)) < 0.7
    np.fill_diagonal(ties, 0)
    return ties


@pytest.mark.parametrize("beta", [0.12, 0.2, 0.3, 0.45])
def test_no_distant_group_is_missed(beta):
    ties, wants = scattered(np.random.default_rng(round(100 * beta))), (2.5, beta, 1, 0.3)
    found = sn.best_response(ties, sn.Preferences(*wants))
    assert found.proven.all()
    assert found.gain.tolist() == pytest.approx([most_gain(ties, i, wants) for i in range(36)])


def test_a_group_that_grows_within_a_round_is_seen_by_later_turns():
    ties, wants = scattered(np.random.default_rng(3)), sn.Preferences(2.5, 0.25, 1, 0.3)

    def checked(adj, tastes, ladder, *rest, respond=turns.respond):
        at, found = respond(adj, tastes, ladder, *rest)
        fresh_at, fresh = respond(adj, tastes, turns.ladder_of(adj), *rest)
        assert (at, found.gain) == (fresh_at, pytest.approx(fresh.gain))
        return at, found

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(turns, "respond", checked)
        assert sn.form(start=ties, preferences=wants, rounds=1).history.changes[1] > 100


def test_a_choice_among_hundreds_who_are_alike_is_proven():
    ties = np.zeros((400, 400))
    ties[1:, 0] = 1
    wants = sn.Preferences.from_motives(reciprocity=11, closure=-0.1)
    found = sn.best_response(ties, wants, "1", quadratic_cost=0.05, max_steps=1e7).iloc[0]
    assert (len(found["add"]), found.gain, found.proven) == (100, pytest.approx(500), True)


@pytest.mark.parametrize(("dynamics", "noise"), [("best", 0), ("pairwise", 0), ("logit", 0.1)])
def test_progress_is_told_within_a_round(dynamics, noise):
    told, wants = [], sn.Preferences(0.5, -0.1)
    sn.form(30, wants, dynamics=dynamics, noise=noise, rounds=1, progress=lambda *a: told.append(a))
    counts = [done for stage, done, _ in told if stage == "Turns in round 1"]
    assert counts == sorted(counts)
    assert counts[0] < counts[-1] == 30
    assert told[-1] == ("Rounds", 1, 1)


def test_ctrl_c_waits_for_the_next_report():
    reached, usual = [], signal.signal(signal.SIGINT, signal.default_int_handler)

    def work():
        with between_kernels(None) as report:
            signal.raise_signal(signal.SIGINT)
            reached.append("the kernel's end")
            report("Working", 1, 2)
            reached.append("the next kernel")

    with pytest.raises(KeyboardInterrupt):
        work()
    assert reached == ["the kernel's end"]
    assert signal.signal(signal.SIGINT, usual) is signal.default_int_handler
