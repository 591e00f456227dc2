"""Hosted services: the clients that embedders and judges share, and each provider's embedder."""
