"""The types that every method takes and gives: entries, what is known about their tags, and scores."""
