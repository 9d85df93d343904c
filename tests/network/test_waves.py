import json
from datetime import timedelta
from itertools import combinations, pairwise, permutations

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.network.waves import changes, check_separate, pseudonymised_waves

SIENA = {"missing": 9, "fixed_absent": 10}


def ties_of(network):
    rows, columns = network.ties.nonzero()
    return set(zip(network.labels[rows], network.labels[columns], strict=True))


def a_class(numbering, random):
    """Draw a class whose ties depend on the ids in the same way as every other class's do."""
    ids = np.arange(random.integers(22, 30))
    gap, girls = abs(ids[:, None] - ids), ids < 13
    weights = (gap > 0) * {
        "chance": 1.0,
        "seat": np.exp(-gap / 1.5),
        "table": 0.02 + np.equal.outer(ids // 4, ids // 4),
        "sex": 0.03 + np.equal.outer(girls, girls),
        "rank": 1 / np.outer(1 + ids, 1 + ids),
        "sex and rank": (0.02 + np.equal.outer(girls, girls)) / (1 + ids % 13),
    }[numbering]
    ties = random.random(gap.shape) < weights / weights.sum() * 4 * len(ids)
    return sn.Network.from_matrix(ties | (ties.T & (random.random(gap.shape) < 0.5)))


@pytest.mark.parametrize("numbering", ["chance", "seat", "table", "sex", "rank", "sex and rank"])
def test_among_classes_that_reuse_ids_only_a_second_wave_is_asked_about(numbering):
    random = np.random.default_rng(1)
    school = {f"class {k}": a_class(numbering, random) for k in range(36)}
    check_separate(school)
    if numbering not in ("seat", "table"):  # There the ids explain most of a second wave too.
        before = school["class 7"].ties.toarray()
        later = np.where(random.random(before.shape) < 0.75, before, before[::-1, ::-1])
        with pytest.raises(sn.AmbiguousError, match=r"(?s)class 7 and later.*waves=.*separate="):
            check_separate(school | {"later": sn.Network.from_matrix(later)})


@pytest.mark.parametrize("name", ["s50", "knecht", "glasgow"])
def test_any_two_real_waves_are_asked_about(shared, name):
    for a, b in combinations(sn.read_waves(shared / f"data/time/{name}.csv"), 2):
        with pytest.raises(sn.AmbiguousError):
            check_separate({"a": a, "b": b})


def test_changes_match_a_count_over_the_pairs_known_in_both_waves():
    random = np.random.default_rng(2)
    answers = []
    for labels in ("ABCDEFGH", "JHGFEDCI", "DEFGHIJA"):
        values = random.choice([0, 1, np.nan], (8, 8), p=[0.5, 0.4, 0.1])
        values[random.integers(8)] = np.nan
        answers.append(pd.DataFrame(values, list(labels), list(labels)))
    table = changes([sn.Network.from_matrix(each) for each in answers])
    for (_, row), (old, new) in zip(table.iterrows(), pairwise(answers), strict=True):
        both = set(old) & set(new)
        pairs = [(old.loc[pair], new.loc[pair]) for pair in permutations(both, 2)]
        kept, gained, lost = map(pairs.count, [(1, 1), (0, 1), (1, 0)])
        people = [len(both), len(set(new) - both), len(set(old) - both)]
        unknown = np.isnan(pairs).any(axis=1).sum()
        assert list(row) == [*people, kept, gained, lost, unknown, kept / (kept + gained + lost)]


def test_an_undirected_pair_counts_once_and_is_unknown_if_either_end_leaves_it_so():
    random = np.random.default_rng(3)
    answers, waves = [], []
    for labels in ("ABCDEFGHIJ", "KJHGFEDCIB", "DEFGHIJAKB"):
        upper = np.triu(random.random((10, 10)) < 0.4, 1)
        values = np.where(upper | upper.T, 1, random.choice([0, np.nan], (10, 10), p=[0.9, 0.1]))
        values[random.choice(10, 2, replace=False)] = np.nan
        answers.append(pd.DataFrame(values, list(labels), list(labels)))
        waves.append(sn.Network.from_matrix(answers[-1], undirected=True))
    for (_, row), (old, new) in zip(changes(waves).iterrows(), pairwise(answers), strict=True):
        both = combinations(sorted(set(old) & set(new)), 2)
        pairs = [tuple((w.loc[a, b] + w.loc[b, a]) / 2 for w in (old, new)) for a, b in both]
        expected = [*map(pairs.count, [(1, 1), (0, 1), (1, 0)]), np.isnan(pairs).any(axis=1).sum()]
        assert list(row[["kept", "gained", "lost", "unknown"]]) == expected


def test_ties_that_are_mutual_in_only_one_wave_count_each_way():
    mutual, one_way = [[0, 1, 0], [1, 0, 0], [0, 0, 0]], [[0, 1, 0], [0, 0, 0], [0, 0, 0]]
    assert sn.describe(waves=[mutual, one_way]).changes.iloc[0].tolist()[3:6] == [1, 0, 1]
    assert sn.describe(waves=[mutual, np.zeros((3, 3))]).changes["lost"].tolist() == [1]


def test_sienas_codes_mark_a_leaver_and_non_respondents(shared):
    files = [shared / f"data/formats/klas12b-net-{k}.dat" for k in (1, 2, 3)]
    waves = sn.read_waves(files, **SIENA)
    assert [wave.ties.nnz for wave in waves] == [91, 117, 133]
    assert set(waves[1].labels) - set(waves[2].labels) == {"21"}
    table = sn.describe(waves=[sn.read(file, **SIENA) for file in files]).changes
    assert table["left"].tolist() == [0, 1]
    pd.testing.assert_frame_equal(table, changes(waves))


def panel(*rows):
    return pd.DataFrame([row.split() for row in rows], columns=["source", "target", "wave"])


OAK = panel("A B 10", "B C 10", "A B 2", "C A 2", "A C 1")


def test_one_files_waves_come_in_their_order_or_in_that_asked_for():
    expected = [{("A", "C")}, {("A", "B"), ("C", "A")}, {("A", "B"), ("B", "C")}]
    assert list(map(ties_of, sn.read_waves(OAK))) == expected
    assert list(map(ties_of, sn.read_waves(OAK, layer=["10", "1"]))) == expected[::-2]
    found = json.loads(json.dumps(sn.describe(waves=sn.read_waves(OAK)).to_dict()))
    assert [(row["period"], row["kept"]) for row in found["changes"]] == [
        ("1 to 2", 0),
        ("2 to 10", 1),
    ]


def test_a_row_of_units_is_not_a_wave():
    with pytest.raises(sn.InputError, match="one row has 'years'"):
        sn.read_waves(pd.concat([panel("id id years"), OAK]))


def test_relations_are_not_strung_together_as_waves():
    both = pd.concat([OAK.assign(relation="advice"), OAK.iloc[1:].assign(relation="trust")])
    with pytest.raises(sn.AmbiguousError, match="advice and trust"):
        sn.read_waves(both)
    assert [wave.ties.nnz for wave in sn.read_waves(both, layer="trust")] == [1, 2, 1]


def test_files_that_each_hold_waves_are_groups_who_share_one_roster():
    elm = OAK.replace({"A": "X", "B": "Y", "C": "Z"})
    roster = pd.DataFrame({"id": list("ABCXYZ"), "age": range(6)})
    for wave in sn.read_waves([OAK, elm], actors=roster):
        assert list(wave.labels) == ["1:A", "1:B", "1:C", "2:X", "2:Y", "2:Z"]
        assert wave.groups.tolist() == [0, 0, 0, 1, 1, 1]
    with pytest.raises(sn.InputError, match="different numbers of waves"):
        sn.read_waves([OAK, elm.iloc[:4]])


def test_one_roster_adds_isolates_to_lists_but_no_leaver_to_a_matrix():
    roster = pd.DataFrame({"id": list("ABCD")})
    matrices = [pd.DataFrame(1, list(labels), list(labels)) for labels in ("ABCD", "ABC")]
    assert list(map(len, sn.read_waves(matrices, actors=roster))) == [4, 3]
    lists = [pd.DataFrame(sorted(ties_of(sn.read(m))), columns=["from", "to"]) for m in matrices]
    assert list(map(len, sn.read_waves(lists, actors=roster))) == [4, 4]
    assert "1 actor of other waves as absent" in sn.describe(waves=sn.read_waves(lists)).reading()


def test_a_person_has_one_pseudonym_and_a_value_one_code():
    waves = []
    for labels in ("ABCD", "ECBA", "FECA"):
        ties = pd.DataFrame({"from": list(labels[:-1]), "to": list(labels[1:])})
        team = ["red" if label in "ADE" else "blue" for label in labels]
        waves.append(sn.read(ties, actors=pd.DataFrame({"team": team, "age": 9}, list(labels))))
    hidden, key = pseudonymised_waves(waves, ["team"])
    assert sorted(key) == list("ABCDEF")
    codes = set()
    for real, shown in zip(waves, hidden, strict=True):
        assert {(key[i], key[k]) for i, k in ties_of(shown)} == ties_of(real)
        assert list(shown.attributes) == ["team"]
        codes |= set(zip(shown.column("team"), real.column("team")[key[shown.labels]], strict=True))
    assert len(codes) == 2


START, DAY = 1_704_067_200, 86_400  # 1 January 2024.


@pytest.fixture
def mail():
    """Mail over 100 days among 6 people, and from day 40 with a seventh."""
    random = np.random.default_rng(3)
    seconds = np.append(0, random.integers(100 * DAY, size=600))
    ends = random.integers(6 + (seconds > 40 * DAY), size=(2, 601))
    ends[:, 0] = 0, 1
    log = pd.DataFrame({"from": ends[0].astype(str), "to": ends[1].astype(str), "time": seconds})
    return log[log["from"] != log["to"]].assign(time=lambda log: log["time"] + START)


def frequent(log, least):
    contacts = log.value_counts(["from", "to"])
    return set(contacts.index[contacts >= least])


@pytest.mark.parametrize(
    ("written", "window"),
    [
        (lambda time: time, "30d"),
        (lambda time: time, 30 * DAY),
        (lambda time: time * 1000, "720 hours"),
        (lambda time: pd.to_datetime(time, unit="s").astype(str), timedelta(30)),
    ],
)
def test_windows_hold_the_pairs_with_enough_contacts(mail, written, window):
    log, place = mail.assign(time=written(mail["time"])), (mail["time"] - START) // (30 * DAY)
    waves = sn.read_waves(log, window=window, min_count=4)
    assert list(map(ties_of, waves)) == [frequent(mail[place == k], 4) for k in range(3)]
    assert list(map(len, waves)) == [6, 7, 7]
    assert f"window's {(place == 3).sum()} contacts had to be left out" in waves[0].origin.notes[-2]
    assert ties_of(sn.read(log, window=window, min_count=4, layer=2)) == ties_of(waves[1])


def test_months_keep_to_the_calendar_and_a_thin_first_one_is_left_out(mail):
    waves = sn.read_waves(mail[mail["time"] > START + 20 * DAY], window="month")
    assert [wave.origin.wave for wave in waves] == ["2024-02-01", "2024-03-01"]


def test_a_last_window_that_is_as_full_as_the_others_stays():
    log = pd.concat([OAK.iloc[:, :2].assign(date=f"2024-0{month}-01") for month in (1, 2, 3)])
    assert len(sn.read_waves(log, window="1mo")) == 3


def test_a_least_count_keeps_the_log_of_its_ties(mail):
    network = sn.read(mail, min_count=16)
    assert ties_of(network) == frequent(mail, 16)
    kept = mail[[pair in ties_of(network) for pair in zip(mail["from"], mail["to"], strict=True)]]
    assert network.log["time"].tolist() == sorted(kept["time"])
    both = pd.concat([mail, mail.rename(columns={"from": "to", "to": "from"})])
    assert ties_of(sn.read(mail, min_count=33, undirected=True)) == frequent(both, 33)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"window": 30}, "the limit is 500.*a unit as in 30d"),
        ({"window": "1e-300"}, "takes a span"),
        ({"window": "5m"}, "15min"),
        ({"window": 0}, "above 0"),
        ({"window": "1y"}, "gives one wave"),
        ({"window": "30d", "min_count": 0}, "1 or more"),
        ({"window": "30d", "columns": "source=from,target=to"}, "has no times"),
        ({"min_count": 2, "columns": "source=from,target=to"}, "threshold="),
    ],
)
def test_a_cut_that_cannot_be_made_says_why(mail, options, words):
    with pytest.raises(sn.StratnetError, match=words):
        sn.read_waves(mail, **options)


def test_a_unit_needs_dates_and_dates_need_a_unit(mail):
    with pytest.raises(sn.InputError, match="plain number"):
        sn.read_waves(mail.assign(time=mail["time"] - START), window="30d")
    with pytest.raises(sn.InputError, match="needs a unit"):
        sn.read_waves(mail.assign(time=pd.to_datetime(mail["time"], unit="s")), window=30)


@pytest.mark.parametrize(
    ("name", "ties"), [("manufacturing_mail", 5783), ("college_messages", 20296)]
)
def test_real_logs_keep_every_tie(shared, name, ties):
    network = sn.read(shared / f"data/time/{name}.csv.gz")
    assert network.ties.nnz == len(network.log.drop_duplicates(["source", "target"])) == ties
