"""The Typer application: it registers the commands, and turns their errors into messages."""

import gc
import logging
import sys
from typing import Annotated

import typer

from sentorder.commands import check, evaluate, insert, order, summarize, title, train, working_copy
from sentorder.support.errors import EscapingFormatter, InputError, explain_out_of_memory

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.command()(order.order)
app.command()(check.check)
app.command()(insert.insert)
app.command()(train.train)
app.command()(evaluate.evaluate)
app.command()(title.title)
app.command()(summarize.summarize)
app.command()(working_copy.init)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(
    working_copy.run
)


def show_version(is_requested: bool) -> None:
    """Print the version and exit, if `--version` was given."""
    if is_requested:
        from importlib.metadata import version

        print(version("sentorder"))
        raise typer.Exit


@app.callback()
def sentorder(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Put sentences in order, or find the ones that are out of place.

    A ready model for English is included, so no training is needed. Its first run downloads about
    360 MB. Run `sentorder COMMAND --help` for the options of a command.

    \b
    Examples:
      sentorder order shuffled.txt
      sentorder check draft.md
      sentorder train corpus.txt --out model
      sentorder init study && cd study && sentorder run

    The exit status is 0 on success, 1 for bad input and 2 for an invalid command line.
    """


def main(arguments: list[str] | None = None) -> int:
    """Run one command, and return its exit status.

    Log messages go to standard error. Bad input and operating system errors are printed there as
    one line, with no traceback.
    """
    handler = logging.StreamHandler()
    handler.setFormatter(EscapingFormatter())
    log = logging.getLogger("sentorder")
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.getLogger("sentorder.models.runtime").setLevel(logging.WARNING)
    try:
        with explain_out_of_memory():
            app(arguments, prog_name="sentorder")
    except SystemExit as stop:
        return int(stop.code or 0)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
    except OSError as error:
        print(f"Error: {error}. Check the path and the free disk space.", file=sys.stderr)
    finally:
        log.removeHandler(handler)
        log.propagate = True
    return 1


def as_program() -> int:
    """Run `main` as the whole process, with less garbage collection.

    A short run spends most of its time on imports. The garbage collector would otherwise scan
    their objects repeatedly, and once more at exit.
    """
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status
