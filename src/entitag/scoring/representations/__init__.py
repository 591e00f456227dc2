"""The study's methods: each entity is represented by the vectors of its tagged entries."""

from entitag.scoring.representations.base import EntityRepresentation
from entitag.scoring.representations.gmm import GMMRepresentation
from entitag.scoring.representations.kde import KDERepresentation
from entitag.scoring.representations.kmeans import KMeansRepresentation

__all__ = ["EntityRepresentation", "GMMRepresentation", "KDERepresentation", "KMeansRepresentation"]
