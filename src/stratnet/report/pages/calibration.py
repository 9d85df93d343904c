"""The page for :func:`stratnet.calibrate`."""

from collections.abc import Iterable

import pandas as pd

from stratnet.learning.calibration.result import Calibration
from stratnet.learning.habits import TERMS
from stratnet.report import plot
from stratnet.report.pages.blocks import Block, Cell, Findings, Page, Table, picture
from stratnet.report.plot.calibration import MOST_STRATEGIES
from stratnet.report.text import calibration as text
from stratnet.report.text.ranges import number, range_text

_TERMS = {
    **TERMS,
    "forgetting": "the share of a player's memory that fades with each game",
    "span": "the games over which the field's recent picks fade by a factor of e",
}
_OVERLAP = (
    "The parts overlap, so their shares need not add up to 100%. They predict picks, and need not "
    "cause them. Log loss is the mean of \N{MINUS SIGN}log(the chance given to the real pick), "
    "so lower is better. Each rule was fitted to the first 70% of picks and scored on the rest."
)
_WEIGHTS = (
    "A positive weight makes a strategy likelier to be picked: one more unit of the term adds the "
    "weight to its log-odds. Intervals are at 95%, and a weight whose interval holds 0 is grey. "
    "Forgetting and span are settings of the memory, not weights."
)
_MISALLOCATION = (
    "Each period was forecast from the games before it. Misallocation is the share of picks that "
    "would have to move for a forecast to be exact: half the sum of its absolute errors."
)
_METHOD = (
    "Each pick is a conditional logit over the strategies, whose terms use only earlier games. "
    "The weights' intervals are clustered by player. The forecast plays the fitted rule forward "
    "from the players' memories at the end of the log. It assumes that the game stays as it is: "
    "it knows of no coming patch, ban or new strategy."
)


def page(result: Calibration) -> Page:
    """Lay out the forecast, its record, and the rule behind it."""
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(result.findings())],
        "What was read": [*text.details(result)],
        "Forecast": _forecast(result),
        "Backtest": _backtest(result),
        "What drives picks": _parts(result),
        "The rule": [_WEIGHTS, _terms(result.terms)],
        "Method": [_METHOD],
    }
    size = f"{len(result.forecast):,} strategies, {result.games:,} games, by {result.period}"
    return Page("What players pick, and will pick next", size, sections)


def _forecast(result: Calibration) -> list[Block]:
    table = result.forecast.sort_values("share", ascending=False, kind="stable")
    caption = f"Each strategy's share of picks in {text.ahead(result)}, with its 95% interval."
    if len(table) > MOST_STRATEGIES:
        caption += f" These are the {MOST_STRATEGIES} largest."
    columns = {
        "Strategy": table.index,
        f"Last {result.period} (%)": _percents(table["last"]),
        "Forecast (%)": _percents(table["share"]),
        "From (%)": _percents(table["low"]),
        "To (%)": _percents(table["high"]),
    }
    return [picture(lambda: plot.forecast(result), caption), Table("strategies", columns)]


def _backtest(result: Calibration) -> list[Block]:
    tests, verdict = result.backtest, text.against_baseline(result)
    if tests.empty:
        return [verdict]
    columns = {
        result.period.capitalize(): [Cell(str(name), (at,)) for at, name in enumerate(tests.index)],
        "Games": tests["games"],
        "Forecast, misallocated (%)": _percents(tests["calibrated"]),
        "Same as last, misallocated (%)": _percents(tests["same_as_last"]),
        "Intervals that held (%)": _percents(tests["covered"]),
    }
    closer = (tests["calibrated"] < tests["same_as_last"]).sum()
    caption = f"Lower is better. The forecast was the closer in {closer} of {len(tests)}."
    return [
        f"{verdict} {text.coverage(result)}",
        picture(lambda: plot.backtest(result), caption),
        _MISALLOCATION,
        Table("periods", columns),
    ]


def _parts(result: Calibration) -> list[Block]:
    names = {
        "uniform": "A blind guess",
        **{part: f"Only {words}" for part, words in text.PARTS.items()},
        **{f"without_{part}": f"All but {words}" for part, words in text.PARTS.items()},
        "all": "The whole rule",
    }
    table = result.parts.loc[list(names)]
    losses = [Cell(f"{loss:.3f}", (loss,), tone="number") for loss in table["log_loss"]]
    columns = {"Rule": list(names.values()), "Log loss": losses}
    if not text.predictable(result):
        return [result.findings()[0], Table("rules", columns)]
    caption = "How much of the whole rule's gain over a blind guess each part gives."
    return [
        picture(lambda: plot.parts(result), caption),
        _OVERLAP,
        Table("rules", columns | {"Share of the gain (%)": _percents(table["explained"])}),
    ]


def _terms(terms: pd.DataFrame) -> Table:
    shown = terms.loc[list(_TERMS)].round(3)
    estimates = map(_estimate, shown["coefficient"], shown["low"], shown["high"])
    columns = {"Term": shown.index, "Meaning": _TERMS.values()}
    return Table("terms", columns | {"Estimate, with its interval": estimates})


def _estimate(value: float, low: float, high: float) -> Cell:
    if pd.isna(value):
        return Cell("the log cannot tell", tone="number quiet")
    tone = "number quiet" if low <= 0 <= high else "number"
    return Cell(number(value), (value,), range_text(low, high), tone)


def _percents(shares: Iterable[float]) -> list[Cell]:
    texts = ((share, f"{100 * share:z.1f}".replace("-", "\N{MINUS SIGN}")) for share in shares)
    return [Cell("" if pd.isna(x) else shown, (x,), tone="number") for x, shown in texts]
