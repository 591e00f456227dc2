"""Cross-validation: folds, rounds, and their results with intervals."""
