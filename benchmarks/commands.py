"""The command's startup time, and how the time and memory of `order` grow with its input."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from sentorder.corpora.documents import read_documents
from sentorder.report.rendering.table import Table, make_frame

DOCUMENT_COUNTS = (1_000, 10_000)
# A child process's peak memory starts at its parent's, so the command is started by this small one.
LAUNCHER_SCRIPT = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.check_call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
NOTE = (
    "Each row measures a whole process. order runs on SIND test stories, with the ready model and "
    "no reranking."
)


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the table of time and peak memory for `--help`, and for `order` on large files."""
    stories = read_documents(data.with_name("general") / "corpora/splits/stories/test.parquet")
    rows = [{"command": "--help", **measure_command("--help")}]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "stories.txt")
        for count in DOCUMENT_COUNTS:
            texts = ("\n".join(sorted(story.sentences)) for story in islice(cycle(stories), count))
            file.write_text("\n\n".join(texts), encoding="utf-8")
            usage = measure_command("order", file, "--model", "general", "--no-rerank")
            rows.append({"command": f"order, {count:,} documents", **usage})
    yield Table("commands", "Time and memory of the command line", make_frame(rows), [NOTE])


def measure_command(*arguments: str | Path) -> dict[str, float]:
    """Run `sentorder` with the arguments, and return its `seconds` and its `peak_mb` of memory."""
    command = [sys.executable, "-m", "sentorder", *arguments]
    output = subprocess.check_output([sys.executable, "-c", LAUNCHER_SCRIPT, *command])
    seconds, peak = output.split()
    # ru_maxrss is in bytes on macOS, and in kilobytes on Linux.
    megabytes = int(peak) / (2**20 if sys.platform == "darwin" else 2**10)
    return {"seconds": float(seconds), "peak_mb": round(megabytes)}
