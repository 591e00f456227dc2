"""The screen that proposes a new entity, an alias or a merge, with the evidence for each side."""

import numpy as np

from entitag.proposals.finder import Proposal
from entitag.review.decisions import NameSubject
from entitag.review_page.answers import subject_question
from entitag.review_page.cards import marked
from entitag.review_page.controls import Controls
from entitag.review_page.requests import Json
from entitag.review_page.session import Session

N_PASSAGES = 3


def names_screen(session: Session, controls: Controls) -> Json:
    """Show the next proposal of `discover` that is neither decided nor obsolete."""
    journal, entities = session.journal, session.journal.entities.by_name
    # A proposal is overtaken once its name has become an entity or an alias, or its entity was merged away.
    proposals = {
        NameSubject(p.name, p.same_as): p
        for p in session.proposals
        if journal.spelled(p.name) == p.name
        and not journal.entities.left_out(p.name)
        and (p.same_as in entities if p.same_as else p.name not in entities)
    }
    left = journal.undecided(proposals)
    return {"left": len(left), "cards": [_card(session, subject, proposals[subject]) for subject in left[:1]]}


def _card(session: Session, subject: NameSubject, proposal: Proposal) -> Json:
    entities = session.journal.entities.by_name
    if is_entity := proposal.name in entities:
        own = _side(session, proposal.name)
    else:
        passages = [
            {"id": id, "pieces": marked(session, text, [subject.name])} for id, text in proposal.passages
        ]
        own = {"name": proposal.name, "n_naming": proposal.n_entries, "n_tags": 0, "passages": passages}
    return {
        "question": subject_question(session.journal, subject),
        "spellings": proposal.spellings,
        "is_entity": is_entity,
        "nearest": [name for name in proposal.nearest if name in entities],
        "sides": [own, *([_side(session, proposal.same_as)] if proposal.same_as else [])],
    }


def _side(session: Session, name: str) -> Json:
    """Return an entity's counts and a few passages, preferring entries that have its tag and name it."""
    corpus, tagged = session.journal.corpus, list(session.entries.by_tag.get(name, ()))
    is_naming = session.search.naming(session.names_of(name))
    preference = is_naming.astype(int)
    preference[tagged] += 2
    best = [at for at in np.argsort(-preference, kind="stable")[:N_PASSAGES].tolist() if preference[at]]
    return {
        "name": name,
        "about": session.entity(name).description,
        "n_naming": int(is_naming.sum()),
        "n_tags": len(tagged),
        "passages": [
            {"id": corpus.ids[at], "pieces": marked(session, corpus.texts[at], [name], whole=False)}
            for at in best
        ],
    }
