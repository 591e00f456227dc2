"""The broader, narrower and related entities that a vocabulary states."""

from collections import defaultdict

from entitag.corpus.vocabulary import RELATIONS, Vocabulary

_INVERSE = {"broader": "narrower", "narrower": "broader", "related": "related"}


def relations(vocabulary: Vocabulary) -> dict[str, dict[str, list[str]]]:
    """Map each entity's name to the names that it is linked to, by relation, whichever side states the link.

    Only names of the vocabulary's entities are keys, but they may be linked to names that it lacks.
    """
    linked = defaultdict[tuple[str, str], dict[str, None]](dict)
    for entity in vocabulary:
        for relation in RELATIONS:
            for other in getattr(entity, relation):
                linked[entity.name, relation][other] = linked[other, _INVERSE[relation]][entity.name] = None
    return {
        name: {relation: list(linked.get((name, relation), ())) for relation in RELATIONS}
        for name in vocabulary.names
    }
