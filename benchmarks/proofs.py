"""How many NSF test documents each exact decoder proves optimal within a second."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.timing import MACHINE, Timed, timed
from sentorder import decode
from sentorder.report.rendering.table import Table, frame
from sentorder.scoring.scores import DocumentScores, read_scores

TIME_LIMIT = 1.0
SYSTEMS = {"pair": ("atsp", "lop"), "set": ("atsp", "lop", "joint")}


def run(data: Path, out: Path) -> Iterator[Table]:
    rows = []
    for scorer, decoders in SYSTEMS.items():
        documents = list(read_scores(data / "scores/nsf" / scorer / "scores.parquet"))
        longest = max(documents, key=lambda document: len(document.positions))
        for decoder in decoders:
            solve(longest, decoder)
            calls = [solve(document, decoder) for document in documents]
            seconds = [call.seconds for call in calls]
            proved = [call.result.optimal and call.seconds <= TIME_LIMIT for call in calls]
            row = {"scorer": scorer, "decoder": decoder, "documents": len(calls)}
            row |= {"longest": len(longest.positions), "proved_percent": 100 * np.mean(proved)}
            row |= {
                "median_ms": 1e3 * np.median(seconds),
                "p99_ms": 1e3 * np.percentile(seconds, 99),
            }
            rows.append(row | {"total_seconds": sum(seconds)})
    yield Table("proofs", f"Proofs within {TIME_LIMIT:g} s a document", frame(rows), [MACHINE])


def solve(document: DocumentScores, decoder: str) -> Timed:
    terms = dict(document.terms)
    p = expit(terms.pop("precedence"))
    return timed(decode, p, decoder, time_limit=TIME_LIMIT, **(terms if decoder == "joint" else {}))
