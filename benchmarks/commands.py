"""How soon the command answers, and how `sentorder order` grows with its file."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.timing import MACHINE
from sentorder.corpora.documents import read_documents
from sentorder.report.rendering.table import Table, frame

SIZES = (1_000, 10_000)
# A child's peak memory starts at its parent's, so the parent must be small.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.check_call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def run(data: Path, out: Path) -> Iterator[Table]:
    stories = read_documents(data.with_name("general") / "corpora/splits/stories/test.parquet")
    rows = [{"command": "--help"} | measure("--help")]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "stories.txt")
        for size in SIZES:
            texts = ("\n".join(sorted(story.sentences)) for story in islice(cycle(stories), size))
            file.write_text("\n\n".join(texts), encoding="utf-8")
            cost = measure("order", file, "--model", "general", "--no-rerank")
            rows.append({"command": f"order, {size:,} documents"} | cost)
    note = "Whole processes, on SIND test stories with the ready model and no reranking."
    yield Table("commands", "The command line", frame(rows), [note, MACHINE])


def measure(*arguments: str | Path) -> dict[str, float]:
    command = [sys.executable, "-m", "sentorder", *arguments]
    seconds, peak = subprocess.check_output([sys.executable, "-c", LAUNCHER, *command]).split()
    megabytes = int(peak) / (2**20 if sys.platform == "darwin" else 2**10)
    return {"seconds": float(seconds), "peak_mb": round(megabytes)}
