from review_fixtures import corpus_path, suggest  # noqa: F401
