"""Motives, estimated from one observed network."""
