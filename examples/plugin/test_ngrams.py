from entitag import check_embedder


def test_contract():
    check_embedder("ngrams")
