"""The cross-encoder: it reads an entity's card and a passage together, and gives one score."""

import hashlib
import json
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import expit

from entitag._util.arrays import Bools, Floats
from entitag.corpus.languages import AUTO
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.cache import VectorCache
from entitag.embedding.local import torch_models
from entitag.embedding.local.sources import Repository, model_source
from entitag.errors import ModelFileError
from entitag.judges.judge import Judge, Question, Ratings
from entitag.judges.passages import PASSAGE_WORDS, Pair, Passages
from entitag.scoring.matrix import tag_matrix
from entitag.storable import model_part
from entitag.terminal import progress
from entitag.words.detection import Languages
from entitag.words.text_reader import TextReader

# Training runs for one epoch only, so the learning rate is high. The lowest layers are frozen, since they
# hold general language and cost most to train.
BATCH, LEARNING_RATE, FROZEN_SHARE = 32, 1e-4, 1 / 3
RELEVANT_LABELS = ("entailment", "relevant")


@model_part("pair-scorer")
class CrossEncoderJudge(Judge):
    """A cross-encoder at a fixed revision, with the weights that training changed. Its scores are cached.

    Args:
        model: A folder, or a repository on the model hub. Its own code is never run.
    """

    provider = "cross-encoder"
    default_model = "cross-encoder/ms-marco-MiniLM-L6-v2"
    reads_examples = gives_probabilities = False

    model: str
    identity: str
    weights: dict[str, Floats]

    def __init__(self, model: str | None = None) -> None:
        source = model_source(model or self.default_model)
        self.model = source.identity if isinstance(source, Repository) else source.name
        self.identity = source.identity
        self.weights = {}

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"{self.provider}:{self.model.partition('@')[0]}"

    @classmethod
    def needs(cls) -> list[str]:
        return torch_models.needs()

    def settings(self) -> dict[str, object]:
        return {"weights": self._fingerprint}

    def rate(self, questions: list[Question]) -> list[Ratings]:
        return [expit(self.scores(_pairs(question))).tolist() for question in questions]

    def scores(self, pairs: list[Pair]) -> Floats:
        """Return the log-odds that each passage is about its entity. Only uncached pairs are computed."""
        cache, keys = VectorCache(self._fingerprint, unit_length=False), [json.dumps(pair) for pair in pairs]
        distinct = dict(zip(keys, pairs, strict=True))
        known = cache.read(list(distinct))
        if missing := [key for key in distinct if key not in known]:
            with torch_models.import_torch().no_grad():
                fresh = (
                    _log_odds(self._encoder, [distinct[key] for key in missing], 32).cpu().numpy()[:, None]
                )
            cache.write(f"rerank:{self.model.partition('@')[0]}", missing, fresh)
            known.update(zip(missing, fresh, strict=True))
        return np.array([known[key][0] for key in keys], np.float32)

    def train(self, pairs: list[Pair], correct: Bools) -> None:
        """Train for one epoch on the pairs, in the order given. Call this before any scoring."""
        if not pairs:
            return
        torch, encoder = torch_models.import_torch(), self._encoder
        torch_models.make_trainable(encoder, FROZEN_SHARE)
        starts = range(0, len(pairs), BATCH)
        take_step = torch_models.optimiser(encoder, LEARNING_RATE, len(starts))
        targets = torch.tensor(correct, dtype=torch.float32, device=encoder.device)
        for start in progress(starts, "Training the reranker", unit="batch"):
            log_odds = _log_odds(encoder, pairs[start : start + BATCH], 16)
            take_step(
                torch.nn.functional.binary_cross_entropy_with_logits(log_odds, targets[start : start + BATCH])
            )
        changed = ((name, weight) for name, weight in encoder.named_parameters() if weight.requires_grad)
        self.weights = {name: weight.detach().half().cpu().numpy() for name, weight in changed}
        del self._encoder  # it is built again from the weights as they are saved

    @cached_property
    def _fingerprint(self) -> str:
        digest = hashlib.sha256(f"pair scores of {self.identity}".encode())
        for weight in self.weights.values():
            digest.update(weight.tobytes())
        return digest.hexdigest()[:32]

    @cached_property
    def _encoder(self) -> Any:
        torch, source = torch_models.import_torch(), model_source(self.model)
        if source.identity != self.identity:
            raise ModelFileError(f"The cross-encoder {self.model} has changed since this model was fitted.")
        encoder = torch_models.load("CrossEncoder", source, activation_fn=torch.nn.Identity())
        encoder.load_state_dict(
            {name: torch.tensor(array) for name, array in self.weights.items()}, strict=False
        )
        return encoder


def _pairs(question: Question) -> list[Pair]:
    """Return the card of each candidate, with the passage of the entry that bears on it."""
    vocabulary = Vocabulary(question.candidates)
    reader = TextReader.current(vocabulary, Languages.of(AUTO, [question.text]))
    return Passages(reader, PASSAGE_WORDS).pairs(
        [question.text], tag_matrix([vocabulary.names], vocabulary.names)
    )


def _log_odds(encoder: Any, pairs: list[Pair], batch_size: int) -> Any:
    """Return each pair's log-odds. Of several labels, the one that means relevant is used, or the last."""
    logits = torch_models.forward(encoder, pairs, "scores", batch_size).reshape(len(pairs), -1)
    if (n_labels := logits.shape[1]) == 1:
        return logits[:, 0]
    labels = encoder.config.id2label.items()
    label = next((at for at, name in labels if name.lower() in RELEVANT_LABELS), n_labels - 1)
    return logits[:, label] - logits[:, np.delete(np.arange(n_labels), label)].logsumexp(dim=1)
