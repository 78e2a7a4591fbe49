"""The ready model's startup time and latency, and how latency grows with a document's length."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.commands import measure_command
from benchmarks.timing import timed
from sentorder import Orderer
from sentorder.report.rendering.table import Table, make_frame

ROOT = Path(__file__).parents[1]
ABSTRACTS = ROOT / "corpora/invented_abstracts.txt"
COLD_STARTS = 5
WARM_DOCUMENTS = 24
WARM_ROUNDS = 2
# The last commit whose ready model had no judge. Its quantization is also less accurate.
BASELINE_COMMIT = "a255fb9"
# Prints the seconds to order each document, using the package in the working directory.
WARM_LATENCY_SCRIPT = """
import json, pathlib, sys, time
import sentorder
assert pathlib.Path(sentorder.__file__).is_relative_to(pathlib.Path.cwd())
model = sentorder.Orderer.load(device="cpu")
documents = json.loads(sys.argv[1])
model.order(documents[0][:4])
for document in documents:
    started = time.perf_counter()
    model.order(document)
    print(time.perf_counter() - started)
"""
SHUFFLED_RECIPE = """\
Then it is baked until the crust is brown.
First the dough is mixed and kneaded.
Once it has cooled, it can be sliced.
It is left to rise for an hour.
"""
NOTE = (
    "Times are medians. A cold order is a whole process that orders four lines, with the model's "
    "ONNX graphs already cached."
)


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the table of cold starts, warm latency and long documents, each against a baseline."""
    rows = [*cold_start_rows(), warm_latency_row(), long_document_row()]
    for row in rows:
        row["times_as_long"] = row["seconds"] / row["peer_seconds"]
    yield Table("start", "Startup time and latency of the ready model", make_frame(rows), [NOTE])


def cold_start_rows() -> Iterator[dict]:
    """Yield rows that compare `order`, with and without reranking, with importing torch."""
    import_torch = [sys.executable, "-c", "import torch"]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "a.txt")
        file.write_text(SHUFFLED_RECIPE, encoding="utf-8")
        measure_command("order", file)  # compiles the kernels and builds the ONNX graphs
        for flags in ((), ("--no-rerank",)):
            usages = []
            import_seconds = []
            for _ in range(COLD_STARTS):
                usages.append(measure_command("order", file, *flags))
                import_seconds.append(timed(subprocess.check_call, import_torch).seconds)
            yield {
                "task": " ".join(["a cold order", *flags]),
                "peer": "import torch",
                "peak_mb": max(usage["peak_mb"] for usage in usages),
                "seconds": median(usage["seconds"] for usage in usages),
                "peer_seconds": median(import_seconds),
            }


def warm_latency_row() -> dict:
    """Return a row that compares the loaded model's latency with that at BASELINE_COMMIT.

    The two versions alternate on the same five-sentence documents, in separate processes.
    """
    documents = []
    for line in ABSTRACTS.read_text("utf-8").splitlines():
        sentences = line.split("<eos>")
        if len(sentences) >= 5:
            documents.append(sorted(sentence.strip() for sentence in sentences[:5]))
    archive = subprocess.check_output(["git", "archive", BASELINE_COMMIT, "workflow"], cwd=ROOT)
    current_seconds: list[float] = []
    baseline_seconds: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        for start in range(WARM_ROUNDS):
            batch = documents[start:WARM_DOCUMENTS:WARM_ROUNDS]
            command = [sys.executable, "-c", WARM_LATENCY_SCRIPT, json.dumps(batch)]
            for root, seconds in ((ROOT, current_seconds), (Path(folder), baseline_seconds)):
                output = subprocess.check_output(command, cwd=root / "workflow")
                seconds.extend(map(float, output.split()))
    return {
        "task": "five sentences, once loaded",
        "peer": f"sentorder at {BASELINE_COMMIT}, with no judge",
        "seconds": median(current_seconds),
        "peer_seconds": median(baseline_seconds),
    }


def long_document_row() -> dict:
    """Return a row that compares the time to order 100 sentences with the time for 10."""
    sentences = ABSTRACTS.read_text("utf-8").replace("<eos>", "\n").splitlines()
    model = Orderer.load(device="cpu")
    model.order(sentences[:20])  # compiles the kernels that only longer documents use

    def median_seconds(size: int) -> float:
        documents = [sentences[start : start + size] for start in (0, 100, 200)]
        return median(timed(model.order, document).seconds for document in documents)

    return {
        "task": "100 sentences, once loaded",
        "peer": "10 sentences",
        "seconds": median_seconds(100),
        "peer_seconds": median_seconds(10),
    }
