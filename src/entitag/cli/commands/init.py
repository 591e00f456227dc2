"""`entitag init`: write a collection's `entitag.toml`."""

from pathlib import Path
from typing import Any

import click

from entitag.cli.grouped_help import GroupedHelp
from entitag.cli.options.corpus import given, reading_options
from entitag.cli.shared import language_option, note
from entitag.errors import InputError


@click.command(cls=GroupedHelp)
@reading_options
@language_option
@click.option("--embedder", type=click.Choice(["local", "none"]), help="With none, words alone are used.")
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
def init(corpus: tuple[Path, ...], force: bool, **arguments: Any) -> None:
    """Write entitag.toml beside CORPUS, so that every command finds these options and the decisions."""
    from entitag.collection.settings import CollectionSettings, settings_path
    from entitag.collection.source import SOURCE_OPTIONS, CorpusSource

    if (path := settings_path(corpus[0])).exists() and not force:
        raise InputError(f"{path} exists already. Edit it, or replace it with --force.")
    source = CorpusSource(corpus, use_settings=False, **{name: arguments[name] for name in SOURCE_OPTIONS})
    source.read(source.listed(arguments["language"]))
    CollectionSettings.create(
        corpus, {name: value for name, value in arguments.items() if given(name)}
    ).write()
    note(f"Wrote {path}. Commands on this collection now need no reading options.")
