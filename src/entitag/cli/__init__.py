"""The command line: a thin shell over the library. Its modules import the library only when they run."""

import atexit
import gc
import signal
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from entitag.cli.shared import showing_log
from entitag.errors import EntitagError, naming_flags
from entitag.terminal import printable

COMMANDS = [
    "review", "evaluate", "suggest", "audit", "export", "publish", "discover", "vocabulary", "init",
    "fit", "tag", "serve", "graph", "sweep", "finetune", "embedders", "judges", "methods", "cache",
]  # fmt: skip


class Commands(click.Group):
    """Finds each command in the module named after it, and shows the library's errors as plain messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return getattr(import_module(f"entitag.cli.commands.{cmd_name}"), cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with showing_log(ctx.params["verbose"]), naming_flags():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (EntitagError, OSError) as error:
            raise click.ClickException(printable(str(error))) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="entitag")
@click.option("-v", "--verbose", is_flag=True, help="Also tell of each step and choice.")
def main(verbose: bool) -> None:
    """Tag the rest of a partly tagged collection, find missing tags, and measure how far to trust them."""


def run() -> None:
    """The `entitag` program: warnings are plain lines, and termination removes unfinished files."""
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {printable(str(message))}\n"
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    gc.set_threshold(100_000)  # the default walks a large vocabulary's many small objects again and again
    atexit.register(_skip_last_collection)
    main(prog_name="entitag")


def _skip_last_collection() -> None:
    """Keep the garbage collector from walking every imported library at exit, for a third of a second."""
    if "torch" not in sys.modules:  # its extensions would report their uncollected objects as leaks
        gc.freeze()
