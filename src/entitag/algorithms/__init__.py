"""General algorithms that methods and the tagger are built from: kernels, regressions and a small network."""
