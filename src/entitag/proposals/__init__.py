"""Proposals for the vocabulary: missing entities, aliases, and duplicate entities."""
