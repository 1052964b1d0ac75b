"""The commands, and the one place where errors become messages.

Each command imports what it needs when it runs, which keeps `--help` and completion quick.
"""

import atexit
import functools
import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from ..errors import CellError, InputError
from . import activation, catalogue, check, export, plan, predict, report, run
from .output import tell

app = typer.Typer(
    help="Fast, fair and repeatable comparisons for reservoir computing.",
    epilog="A campaign is a YAML file that names a task, the models to compare (the arms) and "
    "some seeds. A cell is one arm with one seed, at one point of any sweep. To begin: "
    "`esn-campaign new first`, then `esn-campaign run first`.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _with_messages(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def guarded(*arguments: Any, **options: Any) -> None:
        try:
            command(*arguments, **options)
        except InputError as error:
            for message in error.messages:
                tell(f"error: {message}")
            raise typer.Exit(2) from None
        except CellError as error:
            tell(f"failed: {error}")
            raise typer.Exit(1) from None
        except BrokenPipeError:
            raise  # typer ends quietly when a reader such as `head` has had enough
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            remedy = "Put this right and run again; finished cells are kept."
            tell(f"error: {place}{error.strerror or error}. {remedy}")
            raise typer.Exit(1) from None
        except KeyboardInterrupt:
            tell("Interrupted. `run` keeps finished cells, and goes on from there next time.")
            # A worker may be deep in a long factorisation, and a normal exit would wait for it.
            os._exit(130)

    return guarded


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        print(metadata.version("esn-campaign"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    pass


_COMMANDS: dict[str, Callable[..., None]] = {
    "run": run.run,
    "check": check.check,
    "report": report.report,
    "plan": plan.plan,
    "export": export.export,
    "predict": predict.predict,
    "list": catalogue.list_all,
    "new": catalogue.new,
    "schema": catalogue.schema,
}
for _name, _command in _COMMANDS.items():
    app.command(_name)(_with_messages(_command))
app.command(
    "activation", context_settings={"allow_extra_args": True, "ignore_unknown_options": True}
)(_with_messages(activation.activation))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # tables have Δ and R², whatever the locale
    # Cells use one BLAS thread each, and starting a pool of them slows every command's start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # threadpoolctl cannot limit Apple's Accelerate, so this must be set before NumPy loads it.
    os.environ["VECLIB_MAXIMUM_THREADS"] = "1"
    # Imports make long-lived objects by the million, and searching them for cycles is wasted time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    app(prog_name="esn-campaign")
