from collections import Counter

import numpy as np
import pandas as pd

import stratnet as sn
from stratnet.io.notes import nameless
from stratnet.network.pooling import pseudonymised
from stratnet.network.waves import pseudonymised_waves

NAMES = [f"p{k:02}" for k in range(40)]


def star(hub, names=NAMES):
    """Return a network in which nothing tells apart all but one of the actors."""
    return pd.DataFrame({"from": [name for name in names if name != hub], "to": hub})


def leaves(hub):
    return [name for name in sn.read(star(hub)).pseudonym_key() if name not in NAMES[:2]]


def test_like_actors_are_ordered_by_neither_their_names_nor_the_roster_alone():
    # The two stars have the same roster, and the same ties once the names are gone.
    one, other = leaves("p00"), leaves("p01")
    assert sorted(one) == sorted(other) == NAMES[2:]
    for order in (other, NAMES[2:]):
        assert abs(np.corrcoef([order.index(name) for name in one], range(38))[0, 1]) < 0.5


def test_every_order_of_like_actors_is_about_as_likely():
    orders = Counter()
    for k in range(240):
        matrix = np.zeros((4, 4))
        matrix[:3, 3] = 1
        key = sn.Network.from_matrix(matrix, ["a", "b", "c", f"hub{k}"]).pseudonym_key()
        orders["".join(name for name in key if len(name) == 1)] += 1
    assert len(orders) == 6
    assert 20 < min(orders.values()) <= max(orders.values()) < 60


def test_the_key_ignores_the_order_of_rows_and_the_format(tmp_path):
    network = sn.read(star("p07"))
    for name in ("ties.csv", "ties.graphml"):
        sn.write(network.take(np.random.default_rng(0).permutation(40)), tmp_path / name)
        assert sn.read(tmp_path / name).pseudonym_key().equals(network.pseudonym_key())


def test_codes_of_groups_do_not_follow_their_names():
    def hidden(teams):
        roster = pd.DataFrame({"id": NAMES, "team": teams * 20})
        return sn.read(star("p00"), actors=roster, groups="team").pseudonymised(["team"])

    one, other = hidden(["a", "z"]), hidden(["z", "a"])
    assert (one.groups == other.groups).all()
    assert one.attributes.equals(other.attributes)


def test_an_earlier_wave_keeps_nothing_of_its_files_order():
    shown = pseudonymised([sn.read(star("p00", NAMES[:20]))], [])["1"]
    earlier = sn.read(star("p01"))
    one, other = (shown.named_alike(earlier.take(np.arange(40)[::step])) for step in (1, -1))
    assert one.labels.equals(other.labels)


def test_the_key_of_waves_is_public():
    waves = [sn.read(star("p00")), sn.read(star("p01", NAMES[:30]))]
    hidden, key = pseudonymised_waves(waves, [])[0], sn.pseudonym_key(waves)
    hubs = [key[wave.labels[wave.ties.sum(axis=0).argmax()]] for wave in hidden]
    assert hubs == ["p00", "p01"]


def test_notes_pass_only_if_they_quote_nothing():
    table = pd.DataFrame([["a", "a", 2], ["a", "b", 3], ["a", "b", 3], ["b", "c", 1]])
    network = sn.read(table.set_axis(["from", "to", "weight"], axis=1))
    assert network.pseudonymised().origin.notes == (
        *network.origin.notes[1:],
        "Under pseudonyms, 1 note on the reading is left out.",
    )
    assert len(network.origin.notes) == 3
    assert nameless(["Ann: Dropped 1 loop."]) == ("In part of the data: Dropped 1 loop.",)
    assert "Ann" not in nameless(["Dropped 1 loop. Ann did not answer."])[0]
