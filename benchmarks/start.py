"""How soon the ready model answers, and how its time grows with a document's length."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.commands import measure
from benchmarks.timing import MACHINE, timed
from sentorder import Orderer
from sentorder.report.rendering.table import Table, frame

ABSTRACTS = Path(__file__).parents[1] / "corpora/invented_abstracts.txt"
STARTS = 5
STEPS = """\
Then it is baked until the crust is brown.
First the dough is mixed and kneaded.
Once it has cooled, it can be sliced.
It is left to rise for an hour.
"""
NOTE = "Medians. A cold order is a whole process, on four lines, with its graphs in the cache."


def run(data: Path, out: Path) -> Iterator[Table]:
    rows = [*starting(), growing()]
    rows = [row | {"times_as_long": row["seconds"] / row["peer_seconds"]} for row in rows]
    yield Table("start", "The ready model's start", frame(rows), [NOTE, MACHINE])


def starting() -> Iterator[dict]:
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "a.txt")).write_text(STEPS, encoding="utf-8")
        measure("order", file)  # which compiles the kernels and builds the graphs
        for flags in ((), ("--no-rerank",)):
            ours, peers = [], []
            for _ in range(STARTS):
                ours.append(measure("order", file, *flags))
                peers.append(timed(subprocess.check_call, [sys.executable, "-c", "import torch"]))
            yield {
                "task": " ".join(["a cold order", *flags]),
                "peer": "import torch",
                "peak_mb": max(each["peak_mb"] for each in ours),
                "seconds": median(each["seconds"] for each in ours),
                "peer_seconds": median(each.seconds for each in peers),
            }


def growing() -> dict:
    sentences = ABSTRACTS.read_text("utf-8").replace("<eos>", "\n").splitlines()
    model = Orderer.load(device="cpu")
    model.order(sentences[:20])  # the larger search has kernels of its own

    def seconds(size: int) -> float:
        return median(timed(model.order, sentences[at : at + size]).seconds for at in (0, 100, 200))

    row = {"task": "100 sentences, once loaded", "peer": "10 sentences"}
    return row | {"seconds": seconds(100), "peer_seconds": seconds(10)}
