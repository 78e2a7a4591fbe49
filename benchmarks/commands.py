"""How soon the command answers, and how `sentorder order` grows with its file."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.timing import MACHINE
from sentorder.corpora.documents import read_documents
from sentorder.report.table import Table, frame

SIZES = (1_000, 10_000)


def run(data: Path, out: Path) -> Iterator[Table]:
    stories = read_documents(data.with_name("general") / "corpora/splits/stories/test.parquet")
    rows = [{"command": "--help"} | measure("--help")]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "stories.txt")
        for size in (1, *SIZES):
            texts = ("\n".join(sorted(story.sentences)) for story in islice(cycle(stories), size))
            file.write_text("\n\n".join(texts), encoding="utf-8")
            cost = measure("order", file, "--model", "general", "--no-rerank")
            rows.append({"command": f"order, {size:,} documents"} | cost)
    note = "Whole processes, on SIND test stories with the ready model and no reranking."
    yield Table("commands", "The command line", frame(rows), [note, MACHINE])


def measure(*arguments: str | Path) -> dict[str, float]:
    started = time.perf_counter()
    command = [sys.executable, "-m", "sentorder", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {"seconds": time.perf_counter() - started, "peak_mb": round(megabytes)}
