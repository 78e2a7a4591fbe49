"""Progress reports that suit both a terminal and a log file."""

import io
import sys
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

from tqdm import tqdm

SECONDS_BETWEEN_LOG_LINES = 30

Item = TypeVar("Item")


class LogLineWriter(io.TextIOBase):
    """A stream for tqdm that prints each update as a new line of stderr, instead of redrawing."""

    def write(self, text: str) -> int:
        """Print the text on a line of its own, unless it is only whitespace."""
        if line := text.strip():
            print(line, file=sys.stderr, flush=True)
        return len(text)


def progress_bar(label: str, total: int, unit: str, done: int = 0, leave: bool = True) -> tqdm:
    """Return a tqdm bar if stderr is a terminal, and otherwise one that logs two lines a minute.

    `done` is the count to start from. `leave` keeps the finished bar on the terminal.
    """
    common_options = {"desc": label, "total": total, "unit": unit, "initial": done}
    if sys.stderr.isatty():
        return tqdm(**common_options, unit_scale=unit == "B", leave=leave)
    return tqdm(
        **common_options,
        unit_scale=unit == "B",
        file=LogLineWriter(),
        position=0,
        miniters=1,
        mininterval=SECONDS_BETWEEN_LOG_LINES,
        delay=SECONDS_BETWEEN_LOG_LINES,
        bar_format="{desc}: {n_fmt}/{total_fmt} {unit} [{elapsed}<{remaining}]",
    )


def terminal_bar(label: str, total: int, unit: str, results: TextIO | None = None) -> tqdm:
    """Return a tqdm bar that is shown only if stderr is a terminal.

    `results` is the stream that the caller prints to. If that is a terminal too, the bar is
    hidden, so that it does not mix with the results.
    """
    is_hidden = not sys.stderr.isatty() or bool(results and results.isatty())
    return tqdm(desc=label, total=total, unit=unit, leave=False, disable=is_hidden)


def track_progress(
    items: Iterable[Item], label: str, total: int, unit: str, leave: bool = True
) -> Iterator[Item]:
    """Yield the items, advancing a progress bar after each one."""
    with progress_bar(label, total, unit, leave=leave) as bar:
        for item in items:
            yield item
            bar.update()
