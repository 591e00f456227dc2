"""Contrastive fine-tuning of an embedder on a corpus's own tags."""

from typing import TYPE_CHECKING, Any

from entitag.finetuning.tuned_embedder import FineTuned

if TYPE_CHECKING:
    from entitag.finetuning.training import finetune

__all__ = ["FineTuned", "finetune"]


def __getattr__(name: str) -> Any:
    """Import `finetune` on first use. This package is a plugin, so every use of an embedder imports it."""
    if name != "finetune":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from entitag.finetuning.training import finetune

    return finetune
