"""A real game in words: what was read, and what follows from it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from stratnet.core.arrays import Floats
from stratnet.core.options import option
from stratnet.core.prose import count, some
from stratnet.games.selection import RARE
from stratnet.io.games.charts import SCALES

if TYPE_CHECKING:
    from stratnet.games.result import Matchups


def summary(game: Matchups) -> str:
    return "\n".join([*reading(game), *game.findings()])


def reading(game: Matchups) -> Iterator[str]:
    """Say what was read, and what was missing or at odds."""
    yield from notes(game)
    guess = "estimated from the ratings" if game.posterior else "taken as even"
    for fault, found in (
        (f"unplayed, and {guess}", game.unplayed),
        ("inconsistent, and averaged", game.inconsistent),
    ):
        if found:
            named = some([f"{a} v {b}" for a, b in found])
            yield f"{count(len(found), 'pair is', 'pairs are')} {fault}: {named}."


def notes(game: Matchups) -> Iterator[str]:
    """Say how the file was understood."""
    first, *rest = {"chart": _chart, "counts": _counts, "log": _log}[game.kind](game)
    yield from (first, *game.source.notes, *rest)


def _chart(game: Matchups) -> Iterator[str]:
    yield f"Read a chart of {len(game.table)} strategies, as {SCALES[game.source.scale]}."
    if (seat := game.source.seat) != 0.5:
        yield (
            f"The row wins {seat:.0%} of an even matchup, as when one seat has an advantage. "
            "The two sides of each pair were averaged."
        )


def _counts(game: Matchups) -> Iterator[str]:
    source = game.source
    yield (
        f"Read {count(source.rows, 'row')} of counts: {len(game.table)} strategies and "
        f"{count(game.played.sum() // 2, 'pair')}. Win rates are not adjusted for skill."
    )
    if source.two_sided:
        yield f"{count(source.two_sided, 'pair')} listed from both sides counted once."
    if source.repeated:
        yield f"Repeated rows of {count(source.repeated, 'pair')} were added up."
    if source.draws:
        yield "Each draw counted as half a win for each side."


def _log(game: Matchups) -> Iterator[str]:
    source = game.source
    players = "" if game.skills is None else f"{count(len(game.skills), 'player')} and "
    yield (
        f"Read {count(source.rows, 'match', 'matches')} among {players}"
        f"{len(game.table)} strategies."
    )
    if source.left_out:
        yield f"Left out {count(source.left_out, 'row')} with an empty player, strategy or winner."
    if source.draws:
        yield f"{count(int(source.draws), 'draw')} counted as half a win for each side."
    if game.skills is None:
        yield "The log names no players, so win rates are not adjusted for skill."
    else:
        yield from _skill(game)


def _skill(game: Matchups) -> Iterator[str]:
    source = game.source
    if source.ladder:
        yield (
            "Players meet only their neighbours in the field, as on a ladder. "
            "Gaps in skill along it are then understated, so skills have no intervals."
        )
    elif source.segregated:
        yield (
            "Players meet in groups, such as events or eras. "
            "Intervals for skill assume that the groups were not formed by skill."
        )
    if not source.switchers:
        yield (
            "No player ever switches strategy, so skill and strategy cannot be told apart. "
            "The matchups and all that follows from them may reflect who plays what."
        )
    elif source.unconnected:
        yield (
            f"No player switches between {some(source.unconnected, 10)} and the other strategies, "
            "so there skill and strategy cannot be told apart."
        )
    else:
        players = count(source.switchers, "player")
        yield f"Skill is told from strategy by the {players} who switched."


def findings(game: Matchups) -> Iterator[str]:
    """Give the tiers, the equilibrium, the dominated strategies and the cycles."""
    if game.posterior is None:
        yield from _exact(game)
    elif game.rare.all():
        yield f"No strategy has {RARE} games against others, which is too few for any finding."
    elif not game.posterior.uneven:
        yield (
            "These results cannot be told from coin flips. Either the game is even or the matches "
            "are too few to show otherwise, so nothing is ranked and no equilibrium is named."
        )
        yield _rare(game)
    else:
        yield from (_tiers(game), _likely_mix(game), _dominance(game), _counters(game), _rare(game))


def _tiers(game: Matchups) -> str:
    tiers, standing = 100 * game.tiers[["win_rate", "low", "high"]], game.standing
    parts = []
    for tier, order in (("strong", 1), ("weak", -1)):
        rows = tiers[standing == tier][::order].iterrows()
        if named := [
            f"{name} {at.win_rate:.1f}% ({at.low:.1f} to {at.high:.1f})" for name, at in rows
        ]:
            parts.append(f"{tier.capitalize()} against the field: {some(named, 3)}.")
    doubt = " These may reflect who plays what." if game.confounded and _mostly_apart(game) else ""
    none = "No strategy is clearly above or below an even win rate against the field."
    return " ".join(parts) + doubt if parts else none


def _mostly_apart(game: Matchups) -> bool:
    """Whether a strategy in a tier is one whose strength cannot be told from skill."""
    ranked = game.standing[list(game.source.unconnected)].isin(["strong", "weak"])
    return not game.source.switchers or bool(ranked.any())


def _likely_mix(game: Matchups) -> str:
    mix = game.to_frame().join(game.tiers["viable"])[~game.rare]
    if (rest := 1 - mix["share"].sum()) > 0.5:
        return (
            f"The equilibrium is open, as {rest:.0%} of it could go to strategies of which little "
            f"is known. To solve the game without them, give {option('min_games', RARE)}."
        )
    mix = mix.sort_values("share", ascending=False, kind="stable")
    likely = mix[mix["viable"] > 0.5].iterrows()
    named = [
        f"{name} {at.share:.0%} ({100 * at.low:.0f} to {100 * at.high:.0f})" for name, at in likely
    ]
    if not named:
        return "The equilibrium is open: no well-played strategy is more likely in it than not."
    return f"Likely in the equilibrium, the mix that nothing beats: {some(named, 3)}."


def _dominance(game: Matchups) -> str:
    losers = some([f"{name} ({way})" for name, way in dominated(game, "a mix").items()])
    return f"Dominated: {losers}." if losers else ""


def _counters(game: Matchups) -> str:
    """Say how much a ranking leaves out, and name the surest cycle."""
    beats, chance = game.beats, game.table.to_numpy()
    closing = beats.T & (1.0 * beats @ beats > 0)
    cycle = ""
    if closing.any():
        a, c = np.unravel_index(np.where(closing, chance.T, 0).argmax(), chance.shape)
        b = np.where(beats[a] & beats[:, c], np.minimum(chance[a], chance[:, c]), 0).argmax()
        first, second, third = game.strategies[np.array([a, b, c])]
        cycle = f"{first} beats {second}, which beats {third}, which beats {first}"
    if game.cyclic_interval is None:
        return f"{cycle}." if cycle else "Nothing beyond chance shows more than a ranking."
    low, high = game.cyclic_interval
    return (
        f"Counters matter: a ranking leaves {game.cycles.share:.0%} of the matchups unexplained "
        f"({100 * low:.0f} to {100 * high:.0f}){', and ' + cycle if cycle else ''}."
    )


def _rare(game: Matchups) -> str:
    if not (rare := int(game.rare.sum())):
        return ""
    return f"{count(rare, 'strategy has', 'strategies have')} under {RARE} games: too few to judge."


def _exact(game: Matchups) -> Iterator[str]:
    """Give the findings of a chart without counts."""
    rates = game.tiers["win_rate"]
    yield (
        f"Against an even field, {rates.index[0]} wins most ({rates.iloc[0]:.1%}) and "
        f"{rates.index[-1]} least ({rates.iloc[-1]:.1%})."
        if np.ptp(rates) > 1e-9
        else "Against an even field, every strategy wins half its games."
    )
    yield from _equilibrium(game)
    yield _dominance(game) or "No strategy is dominated, even by a mix."
    if game.unplayed:
        yield "All this takes unplayed pairs as even; their results could overturn it."
    part, cyclic, triples = game.cycles
    if not np.isnan(part):
        rounds = f", and {cyclic:,} of {count(triples, 'triple')} go round" if triples else ""
        yield f"The game is {part:.0%} cyclic (a ranking explains the rest){rounds}."
    yield "A chart without counts has no sampling error to show, so all this takes it as exact."


def _equilibrium(game: Matchups) -> Iterator[str]:
    share, low, high, unique = game.equilibrium
    if unique:
        yield f"The equilibrium is {_mix(game, share)}."
    else:
        loose = np.flatnonzero(high - low > 1e-7).tolist()
        ranges = [f"{game.strategies[k]} from {low[k]:.0%} to {high[k]:.0%}" for k in loose]
        yield f"The equilibrium is not unique: shares can range, with {some(ranges)}."
        yield f"The most even of the equilibria is {_mix(game, share)}."


def dominated(game: Matchups, any_mix: str = "") -> dict[str, str]:
    """Say what dominates each dominated strategy. ``any_mix`` stands in for a list of shares."""
    found = {}
    for name, (mix, strict) in game.dominators.items():
        single = mix.max() > 1 - 1e-9
        by = game.strategies[int(mix.argmax())] if single else any_mix or _mix(game, mix)
        found[name] = f"{'strictly' if strict else 'weakly'}, by {by}"
    return found


def _mix(game: Matchups, share: Floats) -> str:
    used = np.argsort(-share.round(9), kind="stable")[: (share > 1e-9).sum()]
    return some([f"{share[k]:.1%} {game.strategies[k]}" for k in used], 8)
