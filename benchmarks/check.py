"""How much faster `check` is on a file that it has checked before."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from benchmarks.commands import measure_command
from benchmarks.start import ABSTRACTS
from sentorder.report.rendering.table import Table, make_frame

MIN_WORDS = 6000


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the table of a first check, a second one, and one after a paragraph was added."""
    warm_up, added, *abstracts = ABSTRACTS.read_text("utf-8").replace("<eos>", " ").splitlines()
    page = ""
    while len(page.split()) < MIN_WORDS:
        page += f"{abstracts.pop()}\n\n"
    texts = {"first check": page, "unchanged file": page, "one paragraph added": page + added}
    rows: list[dict] = []
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, SENTORDER_CACHE=folder):
        file = Path(folder, "page.md")
        file.write_text(warm_up, encoding="utf-8")
        measure_command("check", file)  # compiles the kernels and builds the ONNX graphs
        for name, text in texts.items():
            file.write_text(text, encoding="utf-8")
            rows.append({"run": name, **measure_command("check", file)})
    for row in rows:
        row["times_as_fast"] = rows[0]["seconds"] / row["seconds"]
    note = f"Each row is a whole process that checks {len(page.split()):,} words of abstracts."
    yield Table("check", "Checking a file again", make_frame(rows), [note])
