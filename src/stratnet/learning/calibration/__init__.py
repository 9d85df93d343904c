"""Fit the choice rule to a match log, and forecast what will be played."""
