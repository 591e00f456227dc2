"""`entitag publish`: write a collection as a static site."""

from pathlib import Path
from typing import Any

import click

from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.embedder import announce_cost, chosen_embedders
from entitag.cli.options.training import open_for_fitting, training_options
from entitag.cli.shared import INPUT_FILE, force_option, note


@click.command(cls=GroupedHelp)
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    help="The site's folder.",
)
@click.option("--title", show_default="the name of CORPUS", help="The site's title.")
@click.option("--introduction", type=INPUT_FILE, help="A Markdown file for the first page.")
@click.option(
    "--show-column",
    "show_columns",
    metavar="NAME",
    multiple=True,
    help="A further column to show; repeatable.",
)
@click.option(
    "--accept-above",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Also show every suggestion of this probability and up, marked as unreviewed.",
)
@click.option("--min-weight", type=click.IntRange(min=1), default=2, help="The entries that an edge needs.")
@click.option(
    "--templates",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of templates that replace entitag's own.",
)
@force_option
@training_options
def publish(
    output: Path,
    title: str | None,
    introduction: Path | None,
    show_columns: tuple[str, ...],
    accept_above: float | None,
    min_weight: int,
    templates: Path | None,
    force: bool,
    **options: Any,
) -> None:
    """Write CORPUS as a static site, with a page for each entry and entity, a search, and the graph."""
    from entitag.collection.collection import Collection
    from entitag.collection.publishing import check_publishing
    from entitag.words.detection import Languages

    check_publishing(options["source"], output, templates, force)
    try:
        markdown = introduction.read_text(encoding="utf-8-sig") if introduction else ""
    except UnicodeDecodeError as error:
        raise click.ClickException(f"{introduction} is not UTF-8 text.") from error
    if accept_above is None:
        [method] = options["method_settings"].apply([options["method"]])
        collection = Collection(options["source"], language=options["language"], method=method)
        texts = collection.corpus.shareable().texts
        language = Languages.of(options["language"], texts).name
        embedders = chosen_embedders(options["embedder"], options["vectors"], language)
        collection.tagger.set_params(embedder=embedders[0])
        announce_cost(embedders, texts, options["dry_run"], method.embeds_openings)
    else:
        collection = open_for_fitting(tags_the_rest=True, **options)
    collection.publish(
        output,
        title=title,
        introduction=markdown,
        show_columns=show_columns,
        accept_above=accept_above,
        min_weight=min_weight,
        templates=templates,
        force=force,
    )
    note(f"Wrote {output}. To look at it, run `python -m http.server --bind 127.0.0.1` in that folder.")
