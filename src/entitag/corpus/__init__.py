"""Entries and vocabularies, and the files that they come in."""
