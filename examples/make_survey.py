"""Write survey.xlsx, a synthetic staff survey with planted motives. It needs openpyxl."""

from pathlib import Path

import numpy as np
import pandas as pd

import stratnet as sn

DEPARTMENTS = {"Engineering": 18, "Sales": 15, "Support": 15, "Finance": 12}
CAP = 6
SILENT = ["S07", "S41"]

ids = [f"S{number:02}" for number in range(1, sum(DEPARTMENTS.values()) + 1)]
staff = pd.DataFrame({"department": np.repeat([*DEPARTMENTS], [*DEPARTMENTS.values()])}, ids)
graph = sn.form(
    actors=staff,
    start="empty",
    preferences=sn.Preferences.from_motives(reciprocity=0.5, cycles=0, closure=0.1),
    same="department",
    same_bonus=0.6,
    quadratic_cost=0.02,
    max_ties=CAP,
    noise=0.2,
    rounds=30,
).network.to_networkx()

rng = np.random.default_rng(0)
respondents = rng.permutation([actor for actor in ids if actor not in SILENT])
slots = [f"Colleague {slot}" for slot in range(1, CAP + 1)]
named = (rng.permutation(list(graph.successors(actor))) for actor in respondents)
responses = pd.DataFrame([dict(zip(slots, row, strict=False)) for row in named], columns=slots)
minutes = pd.to_timedelta(rng.integers(1, 90, len(respondents)).cumsum(), unit="min")
responses.insert(0, "Your ID", respondents)
responses.insert(0, "Timestamp", pd.Timestamp("2026-03-02 09:00") + minutes)

with pd.ExcelWriter(Path(__file__).with_name("survey.xlsx")) as workbook:
    responses.to_excel(workbook, sheet_name="Responses", index=False)
    staff.to_excel(workbook, sheet_name="Staff", index_label="ID")
    workbook.sheets["Responses"].column_dimensions["A"].width = 20
