"""Running and training sentence-transformers models, for reranking and fine-tuning. torch loads on demand."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from entitag.embedding.local.sources import ModelSource, Repository, hub_client
from entitag.errors import EmbeddingError, import_extra, install_command, is_installed

EXTRA = "sentence-transformers"
WARM_UP = 0.1  # the share of the training steps over which the learning rate rises


def needs() -> list[str]:
    """List the command that installs the extra, unless it is installed already."""
    return [] if is_installed("sentence_transformers") else [install_command(EXTRA)]


def import_torch() -> Any:
    """Import torch, or raise an error that says how to install the extra."""
    import_extra("sentence_transformers", EXTRA)
    return import_extra("torch", EXTRA)


def load(kind: str, source: ModelSource, **options: Any) -> Any:
    """Load a `SentenceTransformer` or `CrossEncoder`, on a GPU if any. A model's own code is never run."""
    torch, library = import_torch(), import_extra("sentence_transformers", EXTRA)
    hub_client()  # which the library downloads with
    import_extra("transformers", EXTRA).logging.disable_progress_bar()
    name, revision = (
        (source.repository, source.revision) if isinstance(source, Repository) else (source.name, None)
    )
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(0)  # layers that the files lack start the same every time
            return getattr(library, kind)(name, revision=revision, trust_remote_code=False, **options).eval()
    except Exception as error:  # from torch, transformers or the hub's client
        raise EmbeddingError(f"{source.name} cannot be loaded: {error}") from error


def mixed_precision(model: Any) -> Any:
    """A context that computes in bfloat16 where the device has it, which is about three times as fast."""
    torch, kind = import_torch(), model.device.type
    if kind == "cuda":
        return torch.autocast(kind, torch.bfloat16, enabled=torch.cuda.is_bf16_supported(False))
    return torch.autocast(
        "cpu", torch.bfloat16, enabled=kind == "cpu" and torch.cpu._is_avx512_bf16_supported()
    )


def forward(model: Any, inputs: Sequence[Any], output: str, batch_size: int) -> Any:
    """Run the model on texts or pairs, and return the named output for each, in order.

    Inputs of similar length are batched together, to need less padding.
    """
    torch, batch_to_device = import_torch(), import_extra("sentence_transformers.util", EXTRA).batch_to_device
    if model.device.type != "cpu":
        batch_size *= 8
    order = np.argsort([len("".join(item)) for item in inputs], kind="stable")
    prompt, parts = model.prompts.get(model.default_prompt_name), []
    with mixed_precision(model):
        for start in range(0, len(order), batch_size):
            features = model.preprocess(
                [inputs[at] for at in order[start : start + batch_size].tolist()], prompt=prompt
            )
            parts.append(model(batch_to_device(features, model.device))[output].float())
    return torch.cat(parts)[np.argsort(order)]


def make_trainable(model: Any, frozen_share: float) -> None:
    """Freeze the token embeddings and this share of the layers, from the bottom, to save time and memory."""
    torch = import_torch()
    modules = list(model.float().modules())
    layers: Any = max((m for m in modules if isinstance(m, torch.nn.ModuleList)), key=len, default=[])
    frozen = list(layers)[: int(len(layers) * frozen_share)]
    frozen += [module for name, module in model.named_modules() if layers and name.endswith("embeddings")]
    for module in frozen:
        module.requires_grad_(False)


def trainable(model: Any) -> list[Any]:
    """List the model's weights that are not frozen."""
    return [weight for weight in model.parameters() if weight.requires_grad]


def optimiser(model: Any, learning_rate: float, n_steps: int) -> Callable[[Any], None]:
    """Return a function that takes one AdamW step on a loss.

    The learning rate warms up, and then falls linearly to zero at `n_steps`.
    """
    torch = import_torch()
    weights = trainable(model)
    adam = torch.optim.AdamW(weights, learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        adam,
        lambda step: min(1, (step + 1) / (WARM_UP * n_steps), (n_steps - step) / ((1 - WARM_UP) * n_steps)),
    )

    def take_step(loss: Any) -> None:
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        adam.step()
        schedule.step()
        adam.zero_grad()

    return take_step
