"""Embedders that run on this machine: their models' files, and the runtimes for them."""
