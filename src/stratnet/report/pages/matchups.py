"""The page for :func:`stratnet.read_matchups`."""

import pandas as pd

from stratnet.games.result import Matchups
from stratnet.games.selection import RARE
from stratnet.report.pages.blocks import Block, Findings, Page, Table, picture
from stratnet.report.plot import real_game

_MOST_ROWS = 500
_SOURCES = {"chart": "a chart", "counts": "win-loss counts", "log": "a match log"}
_PERCENT = {"chance": "Wins (%)", "low": "From (%)", "high": "To (%)", "raw": "Raw wins (%)"}
_METHOD = (
    "The equilibrium is the mix of strategies against which nothing wins more than half the time. "
    "A strategy is dominated if another, or a mix, does at least as well against every opponent "
    "and better against some; strictly, if better against all. "
    "The cyclic share is the part of the played pairs' squared log-odds that one rating for each "
    "strategy cannot explain."
)
_SHRINKING = (
    "A matchup's log-odds are the gap between two ratings plus a counter of the pair's own. Both "
    "are shrunk towards 0, by as much as the results warrant. Each finding is worked out again in "
    "hundreds of charts that fit the results, and intervals hold 95% of them. Nothing is ranked "
    "unless the results as a whole differ from coin flips, and dominance must hold in 95% of the "
    "charts. Matches are taken as independent, and the game as unchanged throughout."
)
_TIERS = (
    "A strategy is strong or weak if its whole 95% interval is above or below 50%, and rare with "
    f"under {RARE} games. Viable is the chance that the equilibrium uses it."
)
_FIT = (
    "A penalised logistic regression gives each player one skill, the same with every strategy "
    "and over time, and each pair of strategies one lead."
)


def page(game: Matchups) -> Page:
    """Lay out a game: the tiers, the equilibrium, the matchups and, from a log, the players."""
    mix = "The largest shares in the mix." + (
        " Rare strategies are left out." if _some_rare(game) else ""
    )
    chart = "Who beats whom, strongest first. Grey cells are mirror matches or were not played."
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(game.findings())],
        "Tier list": _tiers(game),
        "What was read": [*game.reading()],
        "Equilibrium": [picture(lambda: real_game.equilibrium(game), mix), _strategies(game)],
        "Matchups": [picture(lambda: real_game.chart(game), chart), *_pairs(game)],
        "Over time": [] if game.trends is None else _trends(game, game.trends),
        "Skill": [] if game.skills is None else _skills(game, game.skills),
        "Method": [_METHOD, _SHRINKING] if game.posterior else [_METHOD],
    }
    if game.skills is not None:
        sections["Method"].append(_FIT)
    size = f"{len(game.table)} strategies, from {_SOURCES[game.kind]}"
    return Page("How the game is balanced", size, sections)


def _some_rare(game: Matchups) -> bool:
    return bool(game.rare.any() and not game.rare.all())


def _tiers(game: Matchups) -> list[Block]:
    tiers = game.tiers.dropna(axis=1, how="all")
    names = {
        "pick_rate": "Picked (%)",
        "win_rate": "Wins (%)",
        "low": "From (%)",
        "high": "To (%)",
        "viable": "Viable (%)",
    }
    columns: dict[str, object] = {
        "Strategy": tiers.index,
        "Tier": game.standing,
        **({"Games": tiers["games"].astype(float).round().astype(int)} if game.posterior else {}),
        **{name: (100 * tiers[key]).round(1) for key, name in names.items() if key in tiers},
    }
    if game.dominated:
        columns["Dominated"] = map(game.dominated.get, tiers.index)
    caption = (
        _TIERS if game.posterior else "A chart has no pick rates, so the field is an even mix."
    )
    if len(tiers) > real_game.MOST_BARS:
        which = "most played" if game.posterior else "furthest from even"
        caption = f"The {real_game.MOST_BARS} {which}. {caption}"
    return [picture(lambda: real_game.tiers(game), caption), Table("tiers", columns)]


def _trends(game: Matchups, trends: pd.DataFrame) -> list[Block]:
    most = trends["games"].groupby("strategy").sum().nlargest(20).index
    rows = trends.reset_index()
    rows = rows[rows["strategy"].isin(most) & (rows["games"] > 0)].tail(_MOST_ROWS)
    names = {"pick_rate": "Picked (%)", "win_rate": "Wins (%)", "low": "From (%)", "high": "To (%)"}
    columns = {key.capitalize(): rows[key] for key in ("period", "strategy", "games")}
    columns |= {name: (100 * rows[key]).round(1) for key, name in names.items()}
    wins = "Wins as counted, without mirror matches: not shrunk, and not adjusted for skill."
    return [
        picture(lambda: real_game.trends(game), "The usage of the most played strategies."),
        picture(lambda: real_game.trends(game, measure="win_rate"), wins),
        f"The {len(most)} most played strategies; trends.csv has them all.",
        Table("trends", columns),
    ]


def _strategies(game: Matchups) -> Table:
    mix = game.to_frame()
    names = {"share": "Share (%)", "low": "From (%)", "high": "To (%)"}
    if game.posterior is None:
        mix["wins"] = game.table.to_numpy() @ game.equilibrium.share
        names |= {"share_low": "Least (%)", "share_high": "Most (%)"}
        names["wins"] = "Wins against the mix (%)"
    mix = mix.assign(rare=game.rare).sort_values(["rare", "share"], ascending=[True, False])
    percent = {name: (100 * mix[key]).round(1) for key, name in names.items() if key in mix}
    return Table("strategies", {"Strategy": mix.index, **percent})


def _pairs(game: Matchups) -> list[Block]:
    every = game.pair_frame()
    rank = every["status"].map({"inconsistent": 0, "played": 1, "unplayed": 2})
    top = every.iloc[rank.argsort(kind="stable")].head(_MOST_ROWS)
    columns = {
        "Strategy": top["strategy"],
        "Against": top["versus"],
        **{name: (100 * top[key]).round(1) for key, name in _PERCENT.items() if key in top},
        **({"Matches": top["games"]} if "games" in top else {}),
        **({"Status": top["status"]} if (rank != 1).any() else {}),
    }
    note = f"The first {len(top)} of {len(every):,} pairs; pairs.csv has them all."
    table = Table("pairs", columns)
    return [note, table] if len(top) < len(every) else [table]


def _skills(game: Matchups, skills: pd.DataFrame) -> list[Block]:
    top = skills.head(100)
    names = {"skill": "Skill", "skill_low": "From", "skill_high": "To", "matches": "Matches"}
    columns = {name: top[key].round(2) for key, name in names.items() if top[key].notna().any()}
    return [
        picture(lambda: real_game.adjustment(game), "Each dot is a pair of strategies."),
        f"The {len(top)} highest estimates among {len(skills):,} players. Skill is in log-odds: "
        "a player at 1 beats the average player 73% of the time in an even matchup.",
        Table("players", {"Player": top.index, **columns}),
    ]
