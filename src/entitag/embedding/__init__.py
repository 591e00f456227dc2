"""Turning texts into vectors: the embedder interface, the vector cache, and finding embedders by name."""
