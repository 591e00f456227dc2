"""Judges, which rate how well some candidate entities fit an entry: the contract, the cache and our own."""
