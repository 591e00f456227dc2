"""From texts to vectors: what an embedder promises, the vector cache, and finding embedders by name."""
