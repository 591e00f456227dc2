"""Fine-tuning in several runs, each holding out a block of entries. The runs' weights are averaged."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from entitag._util.arrays import Floats, Ints, row_blocks
from entitag._util.files import StrPath, atomic_path, check_writable
from entitag.corpus.corpus import Corpus
from entitag.corpus.vocabulary import Vocabulary
from entitag.embedding.local import seen, torch_models
from entitag.embedding.local.held_out import write_held_out
from entitag.embedding.local.torch_embedder import SentenceTransformerEmbedder
from entitag.errors import EmbeddingError, InputError
from entitag.finetuning.loss import ContrastiveLoss
from entitag.finetuning.tuned_embedder import FineTuned
from entitag.finetuning.whitening import add_whitening_layer
from entitag.metrics import map_entry
from entitag.scoring.entries import Examples
from entitag.scoring.matrix import from_dense, stack
from entitag.terminal import progress

RUNS, BATCH, FROZEN_SHARE = 3, 32, 1 / 3
EPOCHS, LEARNING_RATE = 3, 2e-4


@dataclass(frozen=True)
class Tuning:
    """The result of fine-tuning.

    Its figures are `map_entry` on held-out entries, with the entities ranked by the vectors of their names.

    Attributes:
        folder: The tuned model, which works as an embedder.
        before: The base model's figure.
        after: The figure of the runs that make up the tuned model.
        epochs: The epoch that each run kept.
    """

    folder: Path
    before: float
    after: float
    epochs: list[int]


class _Checkpoint(NamedTuple):
    quality: float
    epoch: int
    weights: list[Any]
    vectors: Floats


def finetune(
    corpus: Corpus,
    folder: StrPath,
    base: str | None = None,
    *,
    vocabulary: Vocabulary | Iterable[str] | None = None,
    language: str = "auto",
    epochs: int = EPOCHS,
    learning_rate: float = LEARNING_RATE,
    random_state: int = 0,
) -> Tuning:
    """Tune a sentence-transformers model on a corpus's tags. This needs the `sentence-transformers` extra.

    Args:
        corpus: The entries; those without tags are left out.
        folder: Where the model goes. It must be new or empty. Its path then works as an embedder.
        base: The model to start from: a folder, or a repository on the model hub. The default is MiniLM.
        vocabulary: The entities' aliases and descriptions, which training uses, and those to exclude.
        language: The language of the texts. Outside English, the default base is multilingual.
        epochs: The most passes over the entries. Training stops once held-out entries no longer gain.
        learning_rate: The highest rate of the schedule. Models larger than MiniLM need a lower one.
        random_state: Seeds the held-out blocks and the order of the entries.
    """
    if not isinstance(corpus, Corpus):
        raise InputError(f"finetune takes a Corpus, not {type(corpus).__name__}. Use entitag.read_corpus.")
    folder = Path(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists, and will not be replaced. Choose a new folder.")
    check_writable(folder)
    examples, _ = Examples.from_corpus(corpus, None, vocabulary, language, random_state)
    return tune(
        FineTuned(base or FineTuned.model_for(examples.language)).model,
        examples.tagged(),
        folder,
        epochs,
        learning_rate,
    )


def tune(
    base: str, examples: Examples, folder: Path, epochs: int = EPOCHS, learning_rate: float = LEARNING_RATE
) -> Tuning:
    """Fine-tune the base model on the examples, and write it to a folder atomically."""
    embedder, blocks = SentenceTransformerEmbedder(base), examples.blocks(RUNS)
    if epochs < 1 or not learning_rate > 0:
        raise InputError(
            f"The epochs and the learning rate must be above 0, not {epochs} and {learning_rate}."
        )
    if len(blocks) < RUNS:
        raise InputError(
            f"Fine-tuning needs at least {RUNS} different tagged texts, and does well from hundreds."
        )
    if seen.FILE in embedder.source.files:
        raise InputError(
            f"{base} is fine-tuned already. Start from the original model, with all the entries."
        )

    bar: Any = progress(None, "Fine-tuning", epochs * (RUNS - 1) * len(examples), "entry")
    with bar, atomic_path(folder) as draft:
        torch_models.make_trainable(embedder.encoder, FROZEN_SHARE)
        trainer = _Trainer(embedder, examples, epochs, learning_rate)
        before, start = trainer.measure(np.arange(len(examples)))[0], trainer.weights()
        runs = []
        for block in blocks:
            trainer.restore(start)
            runs.append(trainer.run(block, bar.update))
        trainer.restore([sum(same) / RUNS for same in zip(*(run.weights for run in runs), strict=True)])
        vectors = np.concatenate([run.vectors for run in runs])[np.argsort(np.concatenate(blocks))]
        vectors = add_whitening_layer(embedder.encoder, vectors, examples.tags)

        embedder.encoder.save(str(draft), create_model_card=False)
        seen.write_seen(draft, examples.entries.texts)
        write_held_out(draft, examples.entries.texts, vectors)
    after = np.average([run.quality for run in runs], weights=[len(block) for block in blocks])
    return Tuning(folder, before, float(after), [run.epoch for run in runs])


@dataclass(frozen=True)
class _Trainer:
    embedder: SentenceTransformerEmbedder
    examples: Examples
    epochs: int
    learning_rate: float

    def run(self, held_out: Ints, advance: Callable[[int], object]) -> _Checkpoint:
        """Train on all entries but `held_out`, stop early on those, and return the best checkpoint."""
        model, rng = self.embedder.encoder, np.random.default_rng(self.examples.random_state)
        training = self.examples.select(np.delete(np.arange(len(self.examples)), held_out))
        loss, n_batches = ContrastiveLoss(model, training), -(-len(training) // BATCH)
        take_step = torch_models.optimiser(model, self.learning_rate, self.epochs * n_batches)
        best = None
        for epoch in range(1, self.epochs + 1):
            for rows in np.array_split(rng.permutation(len(training)), n_batches):
                take_step(loss(rows))
                advance(len(rows))
            quality, vectors = self.measure(held_out)
            if best is not None and quality <= best.quality:
                advance((self.epochs - epoch) * len(training))
                break
            best = _Checkpoint(quality, epoch, self.weights(), vectors)
        assert best is not None
        return best

    def measure(self, rows: Ints) -> tuple[float, Floats]:
        """Return these entries' `map_entry` when entities are ranked by name, and the entries' vectors."""
        examples = self.examples.select(rows)
        vectors = self._embed(list(examples.entries.texts))
        names = self._embed(examples.reader.described.cards)
        columns = np.arange(len(names))
        blocks = (vectors[block] @ names.T for block in row_blocks(len(rows), len(names)))
        scores = stack((from_dense(block, columns, len(names)) for block in blocks), len(names))
        return map_entry(examples.tags, scores), vectors

    def weights(self) -> list[Any]:
        """Return a copy of the weights that training changes."""
        return [weight.detach().clone() for weight in torch_models.trainable(self.embedder.encoder)]

    def restore(self, weights: list[Any]) -> None:
        """Set the trainable weights to a copy that `weights` returned."""
        for weight, saved in zip(torch_models.trainable(self.embedder.encoder), weights, strict=True):
            weight.data.copy_(saved)

    def _embed(self, texts: list[str]) -> Floats:
        """Embed texts with the current weights. The cache is bypassed, since the weights keep changing."""
        with torch_models.mixed_precision(self.embedder.encoder):
            vectors = np.array(self.embedder.embed_batch(texts), np.float32)
        if not np.isfinite(vectors).all():
            raise EmbeddingError("Fine-tuning diverged, and nothing was written. Lower the learning rate.")
        return vectors
