"""Annif's REST API, answered by saved models."""

from entitag.serving.application import create_app
from entitag.serving.batching import MOST_WAITING

__all__ = ["MOST_WAITING", "create_app"]
