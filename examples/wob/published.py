"""What the study published, all of it measured on the Words of Brandon."""

#: Its four models, as entitag names them. On Azure, the deployments must have these names.
MODELS = {
    "Gemini": "gemini:gemini-embedding-001",
    "Cohere": "azure-cohere:Cohere-embed-v3-english",
    "Azure OpenAI": "azure:text-embedding-3-large",
    "Voyage": "voyage:voyage-4",
}

#: Its headings, and the metrics that its code computes under them.
COLUMNS = {
    "Tag F1": "tag_f1",
    "MAP": "map_entry",
    "Threshold": "threshold",
    "Edge F1": "augmented_edge_f1",
    "Novel edges": "augmented_novel_edges",
    "Weight correlation": "augmented_weight_correlation",
}

#: With k-means, in the order of COLUMNS.
FIGURES = {
    "Gemini": (0.460, 0.777, 0.85, 0.302, 771, 0.530),
    "Cohere": (0.401, 0.731, 0.69, 0.398, 886, 0.590),
    "Azure OpenAI": (0.360, 0.728, 0.70, 0.100, 2970, 0.418),
    "Voyage": (0.276, 0.699, 0.70, 0.076, 3992, 0.356),
}

#: Tag F1 with Azure OpenAI.
REPRESENTATIONS = {"kmeans": 0.360, "gmm-diag": 0.042, "gmm-full": 0.012}

#: Entities by their number of tagged entries.
SPARSITY = {"1": 107, "2": 68, "3-5": 119, "6-10": 83, "11+": 245}

BEST_DISAMBIGUATION_F1 = 0.93
