"""Progress reports that suit both a terminal and a log file."""

import sys

from tqdm import tqdm

SECONDS_BETWEEN_LOG_LINES = 30


def progress(label: str, total: int, unit: str, done: int = 0) -> tqdm:
    """Return a bar on a terminal, and elsewhere a counter that writes two lines a minute."""
    if sys.stderr.isatty():
        return tqdm(desc=label, total=total, unit=unit, initial=done, unit_scale=unit == "B")
    return tqdm(
        desc=label,
        total=total,
        unit=unit,
        initial=done,
        unit_scale=unit == "B",
        miniters=1,
        mininterval=SECONDS_BETWEEN_LOG_LINES,
        delay=SECONDS_BETWEEN_LOG_LINES,
        bar_format="{desc}: {n_fmt}/{total_fmt} {unit} [{elapsed}<{remaining}]\n",
    )
