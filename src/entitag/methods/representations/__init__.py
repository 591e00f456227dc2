"""The study's methods: each entity is represented by the vectors of its tagged entries."""

from entitag.methods.representations.base import EntityRepresentation
from entitag.methods.representations.gmm import GMMRepresentation
from entitag.methods.representations.kde import KDERepresentation
from entitag.methods.representations.kmeans import KMeansRepresentation

__all__ = ["EntityRepresentation", "GMMRepresentation", "KDERepresentation", "KMeansRepresentation"]
