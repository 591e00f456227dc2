"""Embedders behind an HTTP API: what they share, and a module per provider."""
