"""Departures against what people really did next. With ``-s``, this prints the manual's figures."""

import numpy as np
import pandas as pd
import pytest

import stratnet as sn

pytestmark = pytest.mark.long


def ties_of(wave, labels):
    ties = pd.DataFrame(wave.ties.toarray() > 0, wave.labels, wave.labels)
    return ties.reindex(index=labels, columns=labels, fill_value=False)


def hits(scores, new, most):
    """Return how many of the ``most`` best scores are new ties. Equal scores share places."""
    first, last = (scores.rank(ascending=False, method=end) for end in ("min", "max"))
    return (((most - first + 1) / (last - first + 1)).clip(0, 1) * new[scores.index]).sum()


def cases(fit, later, leaver, senders):
    """Yield, for each sender who then named someone new, how each way of guessing did."""
    now = ties_of(fit.network, fit.network.labels).drop(index=leaver, columns=leaver)
    new, ties = ties_of(later, now.index) & ~now, now.astype(int)
    table = sn.what_if(fit, remove=leaver).to_frame().dropna(subset="choice_1")
    for i in table.index.intersection(senders):
        if not new.loc[i].any():
            continue
        free = now.columns[~now.loc[i] & (now.columns != i)]
        model = pd.Series([3, 2, 1], table.filter(like="choice").loc[i])
        guesses = {
            "model": model.reindex(free, fill_value=0),
            "popular": ties.sum()[free],
            "neighbours": (ties.loc[i] @ (ties + ties.T))[free],
            "random": pd.Series(0, free),
        }
        yield {
            "sender": i,
            "new": new.loc[i].sum(),
            "promised": table.filter(like="chance").loc[i].sum(),
            **{(way, k): hits(guesses[way], new.loc[i], k) for way in guesses for k in (1, 3)},
        }


def scored(name, rows):
    """Count each sender once, however many ties it lost."""
    table = pd.DataFrame(rows).groupby("sender").mean()
    share = np.mean(table["model", 3] / table["new"])
    print(f"\n{name}: {len(table)} senders, {share:.3f} of new ties in the three\n{table.mean()}")
    return table.mean()


def test_pupil_21_leaves_knechts_class(shared):
    files = sorted(shared.glob("data/formats/klas12b-net-*.dat"))
    *seen, later = (sn.read(file, missing=9, fixed_absent=10) for file in files)
    fit = sn.population(waves=seen)
    found = scored("Pupil 21", cases(fit, later, "21", later.labels[later.answered]))
    assert found["new"] > 0 and 0 < found["promised"] < 1


@pytest.mark.parametrize(("name", "same"), [("glasgow", ["sex"]), ("knecht", ["sex"]), ("s50", [])])
def test_those_who_dropped_a_tie_turned_to_the_likeliest_more_than_by_chance(shared, name, same):
    files = shared / f"data/time/{name}.csv", shared / f"data/time/{name}_actors.csv"
    *seen, later = (sn.read(files[0], actors=files[1], layer=wave) for wave in "123")
    fit = sn.population(waves=seen, same=same)
    dropped = ties_of(seen[-1], later.labels) & ~ties_of(later, later.labels)
    rows = [
        row
        for target in dropped.columns[dropped.any()]
        for row in cases(fit, later, target, dropped.index[dropped[target]])
    ]
    found = scored(name, rows)
    assert found["model", 3] > found["random", 3]
