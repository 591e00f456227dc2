"""The options that ask a judge for a second opinion."""

from typing import TYPE_CHECKING

import click

from entitag.cli.options.corpus import given
from entitag.cli.shared import together

if TYPE_CHECKING:
    from entitag.judges.judge import Judge

judge_options = together(
    click.option(
        "--judge",
        metavar="PROVIDER:MODEL",
        help="Send entries to this language model or reranker for a second opinion; see `entitag judges`.",
    ),
    click.option(
        "--judge-limit",
        type=click.IntRange(min=0),
        default=2000,
        help="The most entries to send to the judge, in the whole command.",
    ),
)


def chosen_judge(name: str | None, dry_run: bool) -> Judge | None:
    """The judge that the options name, if any. A missing key or extra is found now, before any other work."""
    if name is None:
        if given("judge_limit"):
            raise click.UsageError("--judge-limit needs --judge.")
        return None
    from entitag.judges.hosted import HostedJudge
    from entitag.judges.lookup import get_judge

    judge = get_judge(name)
    if isinstance(judge, HostedJudge) and not dry_run:
        _ = judge.client
    return judge
