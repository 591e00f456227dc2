"""The plugin that offers entitag's own methods."""

from entitag.plugins import hookimpl


@hookimpl
def entitag_methods() -> list[object]:
    # Imported here, because every plugin is loaded whenever an embedder is chosen.
    from entitag.methods.hybrid import Hybrid
    from entitag.methods.keyword import Keyword
    from entitag.methods.learned import Learned
    from entitag.methods.representations import GMMRepresentation, KDERepresentation, KMeansRepresentation
    from entitag.methods.rerank import Rerank

    gmms = GMMRepresentation("diag"), GMMRepresentation("full")
    return [Learned, KMeansRepresentation, *gmms, KDERepresentation, Keyword, Hybrid, Rerank]
