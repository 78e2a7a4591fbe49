"""The ready model's startup time and latency, on short and long documents."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.commands import measure_command
from benchmarks.timing import timed
from sentorder.report.rendering.table import Table, make_frame

ROOT = Path(__file__).parents[1]
ABSTRACTS = ROOT / "corpora/invented_abstracts.txt"
COLD_STARTS = 5
WARM_DOCUMENTS = 24
WARM_ROUNDS = 6  # the speed of a shared machine drifts, so the two versions must alternate often
LONG_DOCUMENT_UNITS = 200
BASELINE_COMMIT = "8f08994"  # a release, to compare the current code with
# Prints the seconds and the CPU seconds to order each document, using the package in the working
# directory. The first document only warms up.
WARM_LATENCY_SCRIPT = """
import json, pathlib, sys, time
import sentorder
assert pathlib.Path(sentorder.__file__).is_relative_to(pathlib.Path.cwd())
model = sentorder.Orderer.load(device="cpu")
warm_up, *documents = json.load(sys.stdin)
model.order(warm_up, time_limit=3)
for document in documents:
    started = time.perf_counter()
    cpu_started = time.process_time()
    model.order(document)
    print(time.perf_counter() - started, time.process_time() - cpu_started)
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
    """Yield the table of cold starts, warm latency and thorough mode, each against a baseline."""
    rows = [*cold_start_rows(), *warm_rows(), thorough_row()]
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


def five_sentence_documents() -> list[list[str]]:
    """Return the first five sentences of each invented abstract, sorted alphabetically."""
    documents = []
    for line in ABSTRACTS.read_text("utf-8").splitlines():
        sentences = line.split("<eos>")
        if len(sentences) >= 5:
            documents.append(sorted(sentence.strip() for sentence in sentences[:5]))
    return documents[:WARM_DOCUMENTS]


def warm_rows() -> Iterator[dict]:
    """Yield rows that compare the loaded model with that at BASELINE_COMMIT, in two sizes."""
    sentences = ABSTRACTS.read_text("utf-8").replace("<eos>", "\n").splitlines()
    long_documents = [
        sentences[start : start + LONG_DOCUMENT_UNITS] for start in (0, LONG_DOCUMENT_UNITS)
    ]
    archive = subprocess.check_output(["git", "archive", BASELINE_COMMIT, "workflow"], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        roots = [ROOT, Path(folder)]
        short = median_times(roots, five_sentence_documents(), sentences[:4])
        # The warm-up is long enough to compile the kernels that only long documents use.
        long = median_times(roots, long_documents, sentences[:70])
    for task, (seconds, peer_seconds) in {
        "five sentences, once loaded": short[:, 0],
        f"{LONG_DOCUMENT_UNITS} sentences, once loaded": long[:, 0],
        f"{LONG_DOCUMENT_UNITS} sentences, in CPU time": long[:, 1],
    }.items():
        peer = f"sentorder at {BASELINE_COMMIT}"
        yield {"task": task, "peer": peer, "seconds": seconds, "peer_seconds": peer_seconds}


def median_times(roots: list[Path], documents: list[list[str]], warm_up: list[str]) -> np.ndarray:
    """Return a row for each source tree, with its median seconds and CPU seconds per document.

    The trees alternate on the same documents, in separate processes.
    """
    times: dict[Path, list[list[str]]] = {root: [] for root in roots}
    for start in range(min(WARM_ROUNDS, len(documents))):
        batch = json.dumps([warm_up, *documents[start::WARM_ROUNDS]])
        for root in roots:
            command = [sys.executable, "-c", WARM_LATENCY_SCRIPT]
            output = subprocess.check_output(command, cwd=root / "workflow", input=batch, text=True)
            times[root] += map(str.split, output.splitlines())
    return np.median(np.array(list(times.values()), float), axis=1)


def thorough_row() -> dict:
    """Return a row that compares a whole process of `order --thorough` with the default."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "a.txt")
        file.write_text(SHUFFLED_RECIPE, encoding="utf-8")
        measure_command("order", file, "--thorough")  # downloads the model and builds its graph
        file.write_text("\n\n".join(map("\n".join, five_sentence_documents())), encoding="utf-8")
        return {
            "task": f"order --thorough, {WARM_DOCUMENTS} five-sentence documents",
            "peer": "order",
            **measure_command("order", file, "--thorough"),
            "peer_seconds": measure_command("order", file)["seconds"],
        }
