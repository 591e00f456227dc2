"""Judges, which rate how well candidate entities fit an entry: their interface, cache and built-in kinds."""
