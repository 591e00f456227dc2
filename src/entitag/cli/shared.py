"""What the commands have in common."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from entitag.terminal import printable

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)


def together(*decorators: Decorator) -> Decorator:
    """Several options as one decorator, listed in the order given."""

    def apply(command: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def note(message: str) -> None:
    """Tell the user something on standard error."""
    click.echo(printable(message), err=True)


language_option = click.option(
    "--language", default="english", help="The language of the texts, as a name or a two-letter code."
)
seed_option = click.option("--seed", type=click.IntRange(min=0), default=0, help="Seeds all random choices.")
threshold_options = together(
    click.option("--per-entity-thresholds", is_flag=True, help="Let each entity have its own threshold."),
    click.option(
        "--target-precision",
        type=click.FloatRange(0, 1, min_open=True),
        help="Choose the threshold so that this share of the tags is right, and not for the best F1.",
    ),
)
