"""From entries to scores: the built-in methods, and finding methods by name."""
