"""The `greenctl` command. Each subcommand is imported only when it is asked for."""

import gc
import io
import os
import signal
import sys
from difflib import get_close_matches
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from greenctl import __version__
from greenctl.cli.exits import reporting_errors

COMMANDS = (
    "init",
    "validate",
    "show",
    "optimize",
    "evaluate",
    "compare",
    "sweep",
    "test",
    "calibrate",
    "verify",
    "report",
    "schema",
)
"""Each is the function `command` of the module of that name in this package."""

_SETTINGS: dict[str, Any] = {
    "rich_markup_mode": None,  # rich's help eats brackets, and is slow to import
    "pretty_exceptions_enable": False,
    "context_settings": {"help_option_names": ["-h", "--help"], "max_content_width": 100},
}


class _Commands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        single = typer.Typer(add_completion=False, **_SETTINGS)
        command = import_module(f"greenctl.cli.{cmd_name}").command
        single.command(cmd_name, short_help=(command.__doc__ or "").partition("\n")[0])(command)
        return typer.main.get_command(single)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        near = get_close_matches(args[0], COMMANDS, n=1) if args[0] not in COMMANDS else None
        if near and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with reporting_errors():
            return super().invoke(ctx)


app = typer.Typer(name="greenctl", cls=_Commands, no_args_is_help=True, **_SETTINGS)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"greenctl {__version__}")
        raise typer.Exit


@app.callback()
def _greenctl(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Cut the energy that mobile networks use. Start with: greenctl init"""


def main() -> None:
    # Imports and large files make many objects and no garbage: collecting less often saves a fifth.
    gc.set_threshold(100_000)
    # pydantic would otherwise search every installed package for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Schedulers and containers stop a job with SIGTERM, which then saves what Ctrl-C would.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Files and pipes get UTF-8 on every system, as JSON and JUnit readers expect.
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    try:
        app(prog_name="greenctl")
    finally:
        gc.freeze()  # spares the collection at exit, which is slow once torch or numba is loaded
