"""From scores to tags: thresholds, probabilities, evidence, and the `Tagger` that joins them."""
