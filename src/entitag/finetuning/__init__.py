"""Contrastive fine-tuning of an embedder on a corpus's own tags."""

from typing import TYPE_CHECKING, Any

from entitag.finetuning.tuned_embedder import FineTuned

if TYPE_CHECKING:
    from entitag.finetuning.training import finetune

__all__ = ["FineTuned", "finetune"]


def __getattr__(name: str) -> Any:
    """Every use of an embedder imports this package as a plugin, so training loads only on demand."""
    if name != "finetune":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from entitag.finetuning.training import finetune

    return finetune
