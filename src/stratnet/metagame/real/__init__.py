"""Real games: charts, counts and match logs, and what follows from their matchups."""

from stratnet.metagame.real.reading import read_matchups

__all__ = ["read_matchups"]
