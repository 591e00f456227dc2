"""Proposals for the vocabulary: names that it lacks, aliases, and entities that are one."""
