"""Progress reports that suit both a terminal and a log file."""

import io
import sys
from collections.abc import Iterable, Iterator
from typing import TextIO, TypeVar

from tqdm import tqdm

SECONDS_BETWEEN_LOG_LINES = 30

Item = TypeVar("Item")


class LogLines(io.TextIOBase):
    """Turns what would redraw a bar into whole lines."""

    def write(self, text: str) -> int:
        if line := text.strip():
            print(line, file=sys.stderr, flush=True)
        return len(text)


def progress(label: str, total: int, unit: str, done: int = 0, leave: bool = True) -> tqdm:
    """Return a bar on a terminal, and elsewhere a counter that writes two lines a minute."""
    common = {"desc": label, "total": total, "unit": unit, "initial": done}
    if sys.stderr.isatty():
        return tqdm(**common, unit_scale=unit == "B", leave=leave)
    return tqdm(
        **common,
        unit_scale=unit == "B",
        file=LogLines(),
        position=0,
        miniters=1,
        mininterval=SECONDS_BETWEEN_LOG_LINES,
        delay=SECONDS_BETWEEN_LOG_LINES,
        bar_format="{desc}: {n_fmt}/{total_fmt} {unit} [{elapsed}<{remaining}]",
    )


def terminal_bar(label: str, total: int, unit: str, results: TextIO | None = None) -> tqdm:
    """Return a bar that shows only on a terminal, and not among `results` printed to one."""
    hidden = not sys.stderr.isatty() or bool(results and results.isatty())
    return tqdm(desc=label, total=total, unit=unit, leave=False, disable=hidden)


def tracked(items: Iterable[Item], label: str, total: int, unit: str) -> Iterator[Item]:
    with progress(label, total, unit) as bar:
        for item in items:
            yield item
            bar.update()
