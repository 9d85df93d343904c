"""Tables with one respondent a row: matrices, roster grids and nomination sheets."""

import csv
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.core.errors import AmbiguousError

EVERYDAY = Path(__file__).parent / "everyday"
NAMES = ["Ana", "Ben", "Cai", "Dev", "Eva", "Fay", "Gus", "Hal"]
CHOICES = [(1, 2), (0, 3), (0, 4), (4, 1), (5, 2), (4, 6), (7, 0), (6, 1)]


def ties(network):
    return set(network.to_networkx().edges)


def expected(labels, absent=None):
    rows = [(i, row) for i, row in enumerate(CHOICES) if i != absent]
    return {(str(labels[i]), str(labels[j])) for i, row in rows for j in row}


def ways(path):
    with pytest.raises(AmbiguousError) as refusal:
        sn.read(path)
    return refusal.value.ways


@pytest.fixture
def save(tmp_path):
    def write(rows, name="survey.csv"):
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows(rows)
        return tmp_path / name

    return write


def grid(header, yes="1", no="0", labels=NAMES):
    rows = [[labels[i], *(yes if j in CHOICES[i] else no for j in range(8))] for i in range(8)]
    return [header, *rows]


def slots(header, labels=NAMES):
    return [header, *([labels[i], labels[j], labels[k]] for i, (j, k) in enumerate(CHOICES))]


@pytest.mark.parametrize(
    ("name", "labels", "layer"),
    [
        ("matrix_totals.csv", NAMES, None),
        ("matrix_with_attrs.csv", NAMES, None),
        ("matrix_r_x.csv", range(101, 109), None),
        ("key_values.csv", range(8), None),
        ("advice_list_cell.csv", NAMES, None),
        ("forms_checkbox.csv", NAMES, None),
        ("forms_grid.csv", NAMES, None),
        ("qualtrics_roster.csv", range(1, 9), None),
        ("like_dislike2.csv", NAMES, "Like"),
    ],
)
def test_one_survey_in_many_layouts(name, labels, layer):
    network = sn.read(EVERYDAY / name, layer=layer)
    assert (len(network), ties(network)) == (8, expected(labels))
    assert not any(label in note for label in NAMES for note in network.origin.notes)


@pytest.mark.parametrize(
    ("name", "options", "actors", "count", "silent"),
    [
        ("qualtrics_roster_absent.csv", {}, 8, 14, 1),
        ("roster_named_absent.csv", {}, 8, 14, 1),
        ("ids_per_class.csv", {}, 16, 32, 0),
        ("like_dislike2.csv", {"layer": "Dislike"}, 8, 16, 0),
        ("merged_header.xlsx", {}, 5, 12, 0),
        ("alter2.csv", {}, 4, 8, 0),
        ("nom.csv", {}, 5, 11, 0),
        ("nom_na.csv", {}, 5, 6, 0),
    ],
)
def test_everyday_sheets(name, options, actors, count, silent):
    network = sn.read(EVERYDAY / name, **options)
    assert (len(network), network.ties.nnz, (~network.answered).sum()) == (actors, count, silent)


@pytest.mark.parametrize("name", ["suffix_23", "counter_23", "counter_attrs"])
def test_waves_in_the_headers_stay_apart(name):
    path = EVERYDAY / f"waves_{name}.csv"
    table = pd.read_csv(path, dtype=str, index_col=0)
    for wave, columns in {"w1": slice(-6, -3), "w2": slice(-3, None)}.items():
        network = sn.read(path, layer=wave)
        assert ties(network) == {
            (i, j) for i, row in table.iloc[:, columns].iterrows() for j in row
        }
        assert network.origin.waves == network.origin.layers == ("w1", "w2")
        assert list(network.attributes) == list(table.columns[:-6])


def test_two_mode_tables_are_refused_by_name(save):
    events = [["", "Fair", "Ball", "Tea"], *([name, 1, k % 2, 0] for k, name in enumerate(NAMES))]
    for path in (EVERYDAY / "two_mode_10x5.txt", save(events)):
        with pytest.raises(sn.InputError, match="two-mode"):
            sn.read(path)


def test_a_column_without_a_row_may_be_a_person_or_an_attribute(save):
    path = save(grid(["", *NAMES])[:-1])
    person, attribute = (sn.read(path, **way) for way in ways(path))
    assert (ties(person), person.answered.sum()) == (expected(NAMES, absent=7), 7)
    assert (len(attribute), list(attribute.attributes)) == (7, ["Hal"])


def test_totals_are_told_by_their_sums_and_sum_may_be_a_name(save):
    pairs = pd.DataFrame(list(expected(NAMES)))
    table = pd.crosstab(pairs[0], pairs[1], margins=True).reset_index()
    assert ties(sn.read(save([["", *table.columns[1:]], *table.to_numpy()]))) == expected(NAMES)
    labels = [*NAMES[:-1], "Sum"]
    assert ties(sn.read(save(grid(["", *labels], labels=labels)))) == expected(labels)


@pytest.mark.parametrize(
    ("yes", "no"), [("Checked", "Unchecked"), ("Friend", ""), ("3 - Often", "0 - Never")]
)
def test_qualtrics_names_people_in_its_second_header(save, yes, no):
    header, *rows = grid(["Q1", *(f"Q2_{k}" for k in range(1, 9))], yes, no)
    wording = ["Your name", *(f"Who is your friend? - {name}" for name in NAMES)]
    imports = [f'{{"ImportId":"{code}"}}' for code in header]
    assert ties(sn.read(save([header, wording, imports, *rows]))) == expected(NAMES)


@pytest.mark.parametrize("mark", [", ", ";", " | ", " and ", " ", "\n"])
def test_names_listed_in_one_cell(save, mark):
    rows = [["2024/03/01 9:10", ego, mark.join(alters)] for ego, *alters in slots([])[1:]]
    assert ties(sn.read(save([["Timestamp", "Name", "Friends"], *rows]))) == expected(NAMES)


def test_a_comma_within_a_name_does_not_split_it(save):
    labels = [f"{name}, J" for name in NAMES]
    rows = [[ego, "; ".join(alters)] for ego, *alters in slots([], labels)[1:]]
    assert ties(sn.read(save([["Name", "Friends"], *rows]))) == expected(labels)


def test_a_respondent_who_misspelled_their_name_is_not_a_new_actor(save):
    rows = grid(["Name", *(f"Who? [{name}]" for name in NAMES)], labels=["Anna", *NAMES[1:]])
    with pytest.raises(sn.InputError, match="row for Anna, and only a column for Ana"):
        sn.read(save(rows))


def test_totals_of_a_matrix_without_row_labels(save):
    rows = csv.reader((EVERYDAY / "matrix_totals.csv").read_text("utf-8").splitlines())
    assert ties(sn.read(save(row[1:] for row in rows))) == expected(NAMES)


def test_listed_numbers_are_not_decimals(save):
    rows = [[ego, "f", f"{a},{b}"] for ego, a, b in slots([], range(1, 9))[1:]]
    assert ties(sn.read(save([["id", "sex", "friends"], *rows]))) == expected(range(1, 9))


@pytest.mark.parametrize(
    "rows", [slots(["who", "best", "next"]), grid(["", *(f"V{k}" for k in range(1, 9))])]
)
def test_headers_that_say_nothing_are_asked_about(save, rows):
    path = save(rows)
    assert ties(sn.read(path, **ways(path)[0])) == expected(NAMES)


def test_stated_columns_win(save):
    path = save([[*row, "x", row[0]] for row in slots(["who", "best", "next"])])
    network = sn.read(path, columns="source=1,target=best,target=next,attribute=x")
    assert (ties(network), list(network.attributes)) == (expected(NAMES), ["x"])
    path = save(slots(["id", "Friend 1", "Friend 2"]))
    assert sn.read(path, columns="source=id,target=Friend 2").ties.nnz == 8


def test_recurring_ids_are_asked_about_and_each_way_is_right(save):
    header, *rows = slots(["id", "pal1", "pal2"])
    second = [[*row[:2], "", "b"] for row in rows[:-1]]
    path = save([[*header, "batch"], *([*row, "a"] for row in rows), *second])
    group, wave, layer = ways(path)
    assert ("b:Ana", "b:Ben") in ties(pooled := sn.read(path, **group))
    assert np.bincount(pooled.groups).tolist() == [8, 8]
    assert ties(sn.read(path, **layer, layer="a")) == expected(NAMES)
    later = sn.read(path, **wave, layer="b")
    assert (later.origin.waves, later.ties.nnz, later.answered.sum()) == (("a", "b"), 7, 7)


def test_the_actors_file_may_have_merged_cells_and_restarting_ids(save):
    edges = save([["from", "to"], ["a", "b"], ["b", "c"]])
    assert sn.read(edges, actors=EVERYDAY / "merged_team.xlsx").attributes.team.tolist() == [*"xxy"]
    pupils = save([["class", "id", "age"], *([c, k, f"{c}{k}"] for c in "BA" for k in range(1, 9))])
    assert sn.read(EVERYDAY / "ids_per_class.csv", actors=pupils).attributes.age["A:3"] == "A3"


@pytest.mark.parametrize("seed", range(60))
def test_shuffled_renamed_and_added_columns_never_give_other_ties(save, seed):
    rng = random.Random(seed)
    labels = rng.choice([NAMES, range(1, 9), range(101, 109)])
    key, stem = rng.choice(["id", "Pupil", "ego"]), rng.choice(["Friend ", "alter", "Q3_"])
    header, *rows = rng.choice(
        [
            slots([key, f"{stem}1", f"{stem}2"], labels),
            grid([key, *(f"Who? [{label}]" for label in labels)], "Yes", "No", labels),
            grid([key, *labels], labels=labels),
        ]
    )
    rng.shuffle(rows)
    columns = list(zip(header, *rows, strict=True))
    for name, values in {"age": range(20, 60), "sex": "fm", "smokes": "01"}.items():
        if rng.random() < 0.5:
            columns.append((name, *rng.choices(values, k=8)))
    rng.shuffle(columns)
    try:
        network = sn.read(save(zip(*columns, strict=True)))
    except AmbiguousError as refusal:
        path = save(zip(*columns, strict=True))
        assert expected(labels) in [ties(sn.read(path, **way)) for way in refusal.ways]
    else:
        assert (len(network), ties(network)) == (8, expected(labels))


def test_a_first_respondent_whom_nobody_names_is_no_header(save):
    network = sn.read(save([["Ana", "Ben, Cai"], ["Ben", "Cai, Dev"], ["Cai", "Dev, Ben"]]))
    assert (len(network), network.ties.nnz) == (4, 6)
    assert not any(name in note for name in NAMES for note in network.origin.notes)


def test_a_blank_first_value_is_no_merged_header(save):
    path = save([["Ana", "Ben", ""], ["Cai", "Dev", 2], ["Dev", "Eva", 3], ["Eva", "Cai", 1]])
    assert ties(sn.read(path, header=False)) == {("Cai", "Dev"), ("Dev", "Eva"), ("Eva", "Cai")}


def test_a_form_that_starts_with_the_time_may_hold_several_choices(save):
    header, *rows = slots(["Your name", "Sit with", "Or else"])
    path = save([["Timestamp", *header], *(["2024/03/01 9:10", *row] for row in rows)])
    assert ties(sn.read(path, **ways(path)[0])) == expected(NAMES)


def test_a_small_grids_last_row_is_not_taken_for_a_header(tmp_path):
    (path := tmp_path / "grid.csv").write_text(
        "Your name,Friend? [Ana],Friend? [Ben],Friend? [Cai]\n"
        "Ana,No,Yes,No\nBen,Yes,No,Yes\nCai,No,Yes,No\n"
    )
    assert ties(sn.read(path)) == {("Ana", "Ben"), ("Ben", "Ana"), ("Ben", "Cai"), ("Cai", "Ben")}
