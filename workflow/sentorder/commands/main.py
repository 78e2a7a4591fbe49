"""The table of commands, and what becomes of their errors."""

import gc
import logging
import sys
from typing import Annotated

import typer

from sentorder.commands import check, evaluate, insert, order, summarize, title, train, working_copy
from sentorder.support.errors import InputError, Messages, explaining_memory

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


def show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("sentorder"))
        raise typer.Exit


@app.callback()
def sentorder(
    version: Annotated[
        bool, typer.Option("--version", callback=show_version, help="Show the version.")
    ] = False,
) -> None:
    """Put sentences in order.

    \b
    Examples:
      sentorder order shuffled.txt
      sentorder check draft.md
      sentorder train corpus.txt --out model
      sentorder init study && cd study && sentorder run

    The exit status is 0 on success, 1 for bad input and 2 for a wrong command line.
    """


def main(arguments: list[str] | None = None) -> int:
    messages, log = logging.StreamHandler(), logging.getLogger("sentorder")
    messages.setFormatter(Messages())
    log.addHandler(messages)
    log.setLevel(logging.INFO)
    log.propagate = False
    logging.getLogger("sentorder.models.runtime").setLevel(logging.WARNING)
    try:
        with explaining_memory():
            app(arguments, prog_name="sentorder")
    except SystemExit as stop:
        return int(stop.code or 0)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
    except OSError as error:
        print(f"Error: {error}. Check the path and the free space.", file=sys.stderr)
    finally:
        log.removeHandler(messages)
        log.propagate = True
    return 1


def as_program() -> int:
    """A short run is mostly imports, whose objects the collector would search again and again."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status
