"""The page for :func:`stratnet.balance`."""

from stratnet.core.prose import count
from stratnet.games.balanced import Balance
from stratnet.games.balancing import SMALL
from stratnet.report.pages.blocks import Block, Findings, Page, Table, picture
from stratnet.report.plot.balancing import balance
from stratnet.report.plot.real_game import MOST_BARS
from stratnet.report.text.balance import OPPONENTS, band

_PERCENT = {
    "win_rate_before": "Wins before (%)",
    "win_rate_after": "Wins after (%)",
    "low": "From (%)",
    "high": "To (%)",
    "within_after": "Chance on target (%)",
}
_POINTS = (
    "A change of +3 points turns an even matchup with an unchanged opponent into 53%. A strategy "
    "that is left alone can still win more or less, because its opponents change."
)
_EDGE = (
    "The smallest patch takes a strategy only to the edge of the target, so its true win rate is "
    "at least as likely to be outside as inside. To be safely in a range, ask for a narrower one."
)
_EQUILIBRIUM = (
    "Even win rates do not make every strategy worth picking: against players who counter-pick, "
    "only those in the equilibrium hold their own. Small changes to a nearly even chart can "
    "move it far."
)
_METHOD = (
    "A shift adds to a strategy's log-odds against every other; matchups of exactly 0% or 100% "
    "cannot move. The patch has the least sum of absolute shifts that meets the target, with "
    "mirror matches counted. Of equally small patches, that with the least sum of squares is "
    "taken, and if those tie too, that which changes the first names in alphabetical order most."
)


def page(result: Balance) -> Page:
    """Lay out a patch: the shifts, their uncertainty and the equilibrium."""
    size = len(result.table)
    caption = f"Win rates against {OPPONENTS[result.against]}."
    if size > MOST_BARS:
        caption += f" The {MOST_BARS} largest shifts are shown."
    patch: list[Block] = [picture(lambda: balance(result), caption), _POINTS, _shifts(result)]
    if result.drawn is not None and result.size:
        patch.append(_EDGE)
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(result.findings())],
        "Patch": patch,
        "Equilibrium": [_EQUILIBRIUM, _equilibrium(result)],
        "What was read": [*result.reading()],
        "Method": [_METHOD, _search(result)],
    }
    subtitle = f"{size} strategies, with a target of {band(result)}"
    return Page("The smallest patch", subtitle, sections)


def _shifts(result: Balance) -> Table:
    frame = result.to_frame().sort_values("shift", key=abs, ascending=False, kind="stable")
    columns = {
        "Strategy": [f"{name} (locked)" if name in result.locked else name for name in frame.index],
        "Change (points of win rate)": frame["points"].round(1),
        "Shift (log-odds)": frame["shift"].round(3),
        **{name: (100 * frame[key]).round(1) for key, name in _PERCENT.items() if key in frame},
    }
    return Table("shifts", columns)


def _equilibrium(result: Balance) -> Table:
    frame = result.equilibrium_frame()
    frame = frame.sort_values("viable" if "viable" in frame else "share", ascending=False)
    names = {"share_before": "Share before (%)", "share": "Share after (%)"}
    if "viable" in frame:
        names |= {"low": "From (%)", "high": "To (%)", "viable": "Chance of being in it (%)"}
    elif not result.equilibrium.unique:
        names |= {"share_low": "Least (%)", "share_high": "Most (%)"}
    columns = {name: (100 * frame[key]).round(1) for key, name in names.items()}
    return Table("equilibrium shares", {"Strategy": frame.index, **columns})


def _search(result: Balance) -> str:
    said = f"The shifts add up to {result.size:.3f} in log-odds. The problem is not convex, so "
    if len(result.table) <= SMALL:
        said += "it was searched from many starts."
    else:
        said += "this is a local optimum."
    if result.drawn is not None:
        charts = count(len(result.drawn.after), "chart")
        said += (
            f" The patch was checked on {charts} that fit the results, with the opponents' mix "
            "fixed."
        )
    return said
