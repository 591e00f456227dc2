"""From entries to scores: the methods, and the matrix that they all yield."""
