"""A real game in words: what was read, and what follows from it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from stratnet.core.arrays import Floats
from stratnet.core.options import option
from stratnet.core.prose import Caveat, count, some
from stratnet.games.selection import RARE
from stratnet.io.games.charts import SCALES
from stratnet.report.text.names import SMALLEST_MOVE, move, named, several

if TYPE_CHECKING:
    from stratnet.games.result import Matchups


def details(game: Matchups) -> list[str]:
    return game.reading()


def reading(game: Matchups) -> Iterator[str]:
    """Say what was read, and what was missing or at odds."""
    yield from notes(game)
    guess = "estimated from the ratings" if game.posterior else "taken as even"
    for fault, found in (
        (f"unplayed, and {guess}", game.unplayed),
        ("inconsistent, and averaged", game.inconsistent),
    ):
        if found:
            pairs = some([f"{named(a)} v {named(b)}" for a, b in found])
            yield f"{count(len(found), 'pair is', 'pairs are')} {fault}: {pairs}."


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
        yield "Each drawn game counted as half a win for each side."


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
        yield f"{count(int(source.draws), 'drawn game')} counted as half a win for each side."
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
        yield f"Win rates allow for skill, as {players} used more than one strategy."


def findings(game: Matchups) -> Iterator[str]:
    """Give the tiers, the equilibrium, the dominated strategies and the cycles."""
    if game.posterior is None:
        yield from _exact(game)
    elif game.rare.all():
        yield f"No strategy has {RARE} games against others, which is too few for any finding."
    elif not game.posterior.uneven:
        yield (
            "These results cannot be told from coin flips, so nothing is ranked and no "
            "equilibrium is named."
        )
        yield "Either the game is even, or the matches are too few to show otherwise."
        yield _rare(game)
    else:
        yield from (*_tiers(game), confounding(game), _likely_mix(game))
        yield from (_counters(game), _dominance(game), _rare(game))


def _tiers(game: Matchups) -> list[str]:
    said: list[str] = []
    for tier, order in (("strong", 1), ("weak", -1)):
        if (own := game.tiers[game.standing == tier][::order]).empty:
            continue
        first, interval = own.iloc[0], "" if said else "95% interval "
        rate = f"{first.win_rate:.1%}{'' if said else ' of games against the field'}"
        members = [f"{named(name)} ({wins:.1%})" for name, wins in own["win_rate"].items()]
        members[0] = (
            f"{named(first.name)} (wins {rate}, {interval}{first.low:.1%} to {first.high:.1%})"
        )
        said.append(f"The {tier} tier is {several(members, 3)}.")
    return said or ["No strategy is clearly above or below an even win rate against the field."]


def confounding(game: Matchups) -> Caveat:
    """Warn if a strategy's strength cannot be told from the skill of those who play it."""
    if not (game.confounded and _mostly_apart(game)):
        return Caveat()
    return Caveat("Skill and strategy cannot be told apart, so this may reflect who plays what.")


def taken_as_exact(game: Matchups | None) -> Caveat:
    """Say that a chart without counts is believed as it stands."""
    unplayed = ""
    if game is not None and game.unplayed:
        unplayed = ", and unplayed pairs as even, though their results could overturn it"
    return Caveat(
        f"A chart without counts has no sampling error to show, so it is taken as exact{unplayed}."
    )


def _mostly_apart(game: Matchups) -> bool:
    """Whether a strategy in a tier is one whose strength cannot be told from skill."""
    ranked = game.standing[list(game.source.unconnected)].isin(["strong", "weak"])
    return not game.source.switchers or bool(ranked.any())


def _likely_mix(game: Matchups) -> str:
    mix = game.to_frame().join(game.tiers["viable"])[~game.rare]
    if (rest := 1 - mix["share"].sum()) > 0.5:
        return (
            f"The equilibrium is open, as {rest:.0%} of it could go to strategies of which little "
            f"is known: to solve the game without them, give {option('min_games', RARE)}."
        )
    mix = mix.sort_values("share", ascending=False, kind="stable")
    if (likely := mix[mix["viable"] > 0.5]).empty:
        return "The equilibrium is open: no well-played strategy is more likely in it than not."
    shares = [
        f"{named(name)} ({at.share:.0%}{'' if place else ' of picks'}{_between(at.low, at.high)})"
        for place, (name, at) in enumerate(likely.iterrows())
    ]
    return f"The equilibrium, the mix that nothing beats, probably includes {several(shares, 2)}."


def _between(low: float, high: float) -> str:
    return "" if f"{low:.0%}" == f"{high:.0%}" else f", between {low:.0%} and {high:.0%}"


def _dominance(game: Matchups) -> str:
    if not (losers := [f"{named(k)} ({way})" for k, way in dominated(game, "a mix").items()]):
        return ""
    which = "strategy is" if len(losers) == 1 else "strategies are"
    return (
        f"The dominated {which} {several(losers, 3)}: something else does at least as well "
        "against every opponent."
    )


def _counters(game: Matchups) -> str:
    """Say how much a ranking leaves out, and name the surest cycle."""
    beats, chance = game.beats, game.table.to_numpy()
    closing = beats.T & (1.0 * beats @ beats > 0)
    cycle = ""
    if closing.any():
        a, c = np.unravel_index(np.where(closing, chance.T, 0).argmax(), chance.shape)
        b = np.where(beats[a] & beats[:, c], np.minimum(chance[a], chance[:, c]), 0).argmax()
        first, second, third = map(named, game.strategies[np.array([a, b, c])])
        cycle = f"{first} beats {second}, which beats {third}, which beats {first}"
    if game.cyclic_interval is None:
        return f"{cycle}." if cycle else "There is no clear sign of counters beyond a ranking."
    low, high = game.cyclic_interval
    return (
        f"Counters matter: a ranking leaves {game.cycles.share:.0%} of the matchups unexplained "
        f"({low:.0%} to {high:.0%}){', and ' + cycle if cycle else ''}."
    )


def _rare(game: Matchups) -> str:
    if not (rare := int(game.rare.sum())):
        return ""
    return f"{count(rare, 'strategy has', 'strategies have')} under {RARE} games: too few to judge."


def _exact(game: Matchups) -> Iterator[str]:
    """Give the findings of a chart without counts."""
    rates = game.tiers["win_rate"]
    yield (
        f"Against an even field, {named(rates.index[0])} wins most ({rates.iloc[0]:.1%}) and "
        f"{named(rates.index[-1])} least ({rates.iloc[-1]:.1%})."
        if np.ptp(rates) > 1e-9
        else "Against an even field, every strategy wins half its games."
    )
    yield from _equilibrium(game)
    yield _dominance(game) or "No strategy is dominated, even by a mix."
    part, cyclic, triples = game.cycles
    if not np.isnan(part):
        rounds = (
            f", and {cyclic:,} of {count(triples, 'trio')} beat each other in a circle"
            if triples
            else ""
        )
        yield f"A ranking leaves {part:.0%} of the matchups unexplained{rounds}."
    yield taken_as_exact(game)


def _equilibrium(game: Matchups) -> Iterator[str]:
    share, low, high, unique = game.equilibrium
    if unique:
        yield f"The equilibrium, the mix that nothing beats, is {_mix(game, share)}."
    else:
        loose = np.flatnonzero(high - low > 1e-7).tolist()
        loose.sort(key=lambda k: round(float(low[k] - high[k]), 9))
        ranges = [
            f"{named(game.strategies[k])} {move(low[k], high[k])}"
            for k in loose
            if high[k] - low[k] >= SMALLEST_MOVE
        ]
        how = f"for {several(ranges, 3)}" if ranges else "by under 0.1 percentage points"
        yield f"The equilibrium, the mix that nothing beats, is not unique: shares range {how}."
        yield f"The most even of the equilibria is {_mix(game, share)}."


def dominated(game: Matchups, any_mix: str = "") -> dict[str, str]:
    """Say what dominates each dominated strategy. ``any_mix`` stands in for a list of shares."""
    found = {}
    for name, (mix, strict) in game.dominators.items():
        single = mix.max() > 1 - 1e-9
        by = named(game.strategies[int(mix.argmax())]) if single else any_mix or _mix(game, mix)
        found[name] = f"{'strictly' if strict else 'weakly'}, by {by}"
    return found


def _mix(game: Matchups, share: Floats) -> str:
    used = np.argsort(-share.round(9), kind="stable")[: (share > 1e-9).sum()]
    return some([f"{_share(share[k])} {named(game.strategies[k])}" for k in used], 8)


def _share(share: float) -> str:
    return f"{share:.1%}" if share >= SMALLEST_MOVE else "under 0.1%"
