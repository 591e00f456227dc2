"""Annif's REST API, answered by saved models."""

from entitag.serving.application import create_app

__all__ = ["create_app"]
