"""Exit statuses, and the errors that lead to them."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from greenctl.support.problems import InputError

INVALID, USAGE, BUG, QOS_MISSED, INTERRUPTED = 1, 2, 3, 4, 130


@contextmanager
def reporting_errors() -> Iterator[None]:
    """Print what went wrong in the user's terms. Only a bug of ours has a traceback."""
    try:
        yield
        sys.stdout.flush()
    except InputError as error:
        _show_error(error)
        raise typer.Exit(INVALID) from None
    except BrokenPipeError:  # the reader has had enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(INVALID) from None
    except (OSError, MemoryError) as error:
        _show_error(InputError(str(error) or "there is not enough memory for this run"))
        raise typer.Exit(INVALID) from None
    except KeyboardInterrupt:
        raise typer.Exit(INTERRUPTED) from None
    except typer.BadParameter as error:
        error.message = error.message.removeprefix("Value error, ")  # pydantic's, through typer
        raise
    except Exception as error:
        if type(error).__module__.partition(".")[0] == "typer":  # wrong usage, or a chosen status
            raise
        traceback.print_exc()
        print("This is a bug in greenctl. Please report it, with your file.", file=sys.stderr)
        raise typer.Exit(BUG) from None


def _show_error(error: InputError) -> None:
    from rich.text import Text

    from greenctl.reporting import diagnostics
    from greenctl.reporting.console import BAD, plain, show
    from greenctl.scenario.diagnostics import ScenarioError

    if isinstance(error, ScenarioError):
        errors_last = sorted(error.diagnostics, key=lambda found: found.severity == "error")
        show(diagnostics.render(errors_last), stderr=True)
    else:
        message = Text("\n").join(map(plain, str(error).split("\n")))
        show(Text.assemble(("error: ", BAD), message), stderr=True)
