"""The options that set up particular methods."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from entitag.cli.shared import together
from entitag.errors import InputError
from entitag.terminal import printable

if TYPE_CHECKING:
    from entitag.scoring.method import Method


class _MethodName(click.types.StringParamType):
    """The name of an installed method. Plugins are loaded only once one is given, so `--help` stays quick."""

    name = "method"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        from entitag.methods.registry import get_method

        try:
            get_method(value)
        except InputError as error:
            self.fail(printable(str(error)), param, ctx)
        return str(value).lower()


METHOD = _MethodName()
METHOD_HELP = "How to score entities: learned, keyword, kmeans or another; see `entitag methods`."

_OPTIONS = together(
    click.option(
        "--centroids",
        type=click.IntRange(min=1),
        show_default="1 to 3, by the entity's entries",
        help="The number of centroids per entity wherever k-means is used; see `entitag sweep`.",
    ),
    click.option(
        "--rerank-first",
        type=METHOD,
        show_default="learned",
        help="The method whose best entities are reranked.",
    ),
    click.option(
        "--rerank-top", type=click.IntRange(min=1), show_default="50", help="How many are reranked per entry."
    ),
    click.option(
        "--cross-encoder",
        metavar="MODEL",
        show_default="cross-encoder/ms-marco-MiniLM-L6-v2",
        help="The reranker: a folder, or a repository on the model hub.",
    ),
    click.option("--train-reranker", is_flag=True, help="Train the reranker on the corpus's tags first."),
)


@dataclass(frozen=True)
class MethodSettings:
    """What the user gave for these options."""

    centroids: int | None
    rerank_first: str | None
    rerank_top: int | None
    cross_encoder: str | None
    train_reranker: bool

    def apply(self, names: Sequence[str]) -> list[Method]:
        """The methods of these names, with their settings. A setting that none of them uses is refused."""
        if "rerank" not in names and self._of_rerank():
            raise click.UsageError("The reranking options need --method rerank.")
        if self.rerank_first == "rerank":
            raise click.UsageError("--rerank-first takes another method than rerank.")
        if self.centroids and not {"kmeans", "hybrid"} & {*names, self.rerank_first}:
            raise click.UsageError("--centroids needs the method kmeans or hybrid.")
        return [self._method(name) for name in names]

    def unused_by(self, name: str) -> set[str]:
        """The settings that `apply` would refuse for this method alone."""
        unused = set() if name == "rerank" else {field.name for field in fields(self)} - {"centroids"}
        first = self.rerank_first if name == "rerank" else name
        return unused if first in ("kmeans", "hybrid") else unused | {"centroids"}

    def _method(self, name: str) -> Method:
        from entitag.methods.registry import get_method

        settings: dict[str, object] = {}
        if name == "rerank":
            settings = self._of_rerank()
        elif name == "hybrid" and self.centroids:
            settings = {"representation": self._method("kmeans")}
        elif name == "kmeans" and self.centroids:
            settings = {"n_centroids": self.centroids}
        return get_method(name).set_params(**settings)

    def _of_rerank(self) -> dict[str, object]:
        given = {
            "first": self.rerank_first and self._method(self.rerank_first),
            "top": self.rerank_top,
            "cross_encoder": self.cross_encoder,
            "train": self.train_reranker,
        }
        return {setting: value for setting, value in given.items() if value}


def method_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options. The command gets them as one argument, `method_settings`."""

    @wraps(command)
    def gathered(**arguments: Any) -> Any:
        settings = MethodSettings(*(arguments.pop(field.name) for field in fields(MethodSettings)))
        return command(method_settings=settings, **arguments)

    return _OPTIONS(gathered)
