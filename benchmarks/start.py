"""How soon the ready model answers, and how its time grows with a document's length."""

import json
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

ROOT = Path(__file__).parents[1]
ABSTRACTS = ROOT / "corpora/invented_abstracts.txt"
STARTS, WARM_DOCUMENTS, WARM_ROUNDS = 5, 24, 2
# The last commit whose ready model had no judge, and rounded less truly.
UNJUDGED = "a255fb9"
WARM = """
import json, pathlib, sys, time
import sentorder
assert pathlib.Path(sentorder.__file__).is_relative_to(pathlib.Path.cwd())
model, documents = sentorder.Orderer.load(device="cpu"), json.loads(sys.argv[1])
model.order(documents[0][:4])
for document in documents:
    started = time.perf_counter()
    model.order(document)
    print(time.perf_counter() - started)
"""
STEPS = """\
Then it is baked until the crust is brown.
First the dough is mixed and kneaded.
Once it has cooled, it can be sliced.
It is left to rise for an hour.
"""
NOTE = "Medians. A cold order is a whole process, on four lines, with its graphs in the cache."


def run(data: Path, out: Path) -> Iterator[Table]:
    rows = [*starting(), warm(), growing()]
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


def warm() -> dict:
    """Both versions take turns at the same documents, each in a process of its own."""
    abstracts = (line.split("<eos>") for line in ABSTRACTS.read_text("utf-8").splitlines())
    documents = [sorted(map(str.strip, each[:5])) for each in abstracts if len(each) >= 5]
    archive = subprocess.check_output(["git", "archive", UNJUDGED, "workflow"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        seconds: dict[Path, list[float]] = {ROOT: [], Path(folder): []}
        for start in range(WARM_ROUNDS):
            part = json.dumps(documents[start:WARM_DOCUMENTS:WARM_ROUNDS])
            for root, times in seconds.items():
                command = [sys.executable, "-c", WARM, part]
                times += map(float, subprocess.check_output(command, cwd=root / "workflow").split())
    ours, peers = map(median, seconds.values())
    row = {"task": "five sentences, once loaded", "peer": f"sentorder at {UNJUDGED}, with no judge"}
    return row | {"seconds": ours, "peer_seconds": peers}


def growing() -> dict:
    sentences = ABSTRACTS.read_text("utf-8").replace("<eos>", "\n").splitlines()
    model = Orderer.load(device="cpu")
    model.order(sentences[:20])  # the larger search has kernels of its own

    def seconds(size: int) -> float:
        return median(timed(model.order, sentences[at : at + size]).seconds for at in (0, 100, 200))

    row = {"task": "100 sentences, once loaded", "peer": "10 sentences"}
    return row | {"seconds": seconds(100), "peer_seconds": seconds(10)}
