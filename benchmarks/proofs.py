"""How many NSF test documents each exact decoder proves optimal within a second."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.special import expit

from benchmarks.timing import Timed, timed
from sentorder import decode
from sentorder.report.rendering.table import Table, make_frame
from sentorder.scoring.scores import DocumentScores, read_scores

TIME_LIMIT = 1.0
DECODERS_BY_SCORER = {"pair": ("atsp", "lop"), "set": ("atsp", "lop", "joint")}


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the table of proved documents and decoding times, for each scorer and decoder."""
    rows = []
    for scorer, decoders in DECODERS_BY_SCORER.items():
        documents = list(read_scores(data / "scores/nsf" / scorer / "scores.parquet"))
        longest = max(documents, key=lambda document: len(document.positions))
        for decoder in decoders:
            time_decoder(longest, decoder)  # compiles the kernels
            calls = [time_decoder(document, decoder) for document in documents]
            seconds = [call.seconds for call in calls]
            proved = [call.result.optimal and call.seconds <= TIME_LIMIT for call in calls]
            rows.append(
                {
                    "scorer": scorer,
                    "decoder": decoder,
                    "documents": len(calls),
                    "longest": len(longest.positions),
                    "proved_percent": 100 * np.mean(proved),
                    "median_ms": 1e3 * np.median(seconds),
                    "p99_ms": 1e3 * np.percentile(seconds, 99),
                    "total_seconds": sum(seconds),
                }
            )
    title = f"Orders proved optimal within {TIME_LIMIT:g} s per document"
    yield Table("proofs", title, make_frame(rows))


def time_decoder(document: DocumentScores, decoder: str) -> Timed:
    """Decode one document under the time limit, and return the result with its time."""
    terms = dict(document.terms)
    p = expit(terms.pop("precedence"))
    extra_terms = terms if decoder == "joint" else {}
    return timed(decode, p, decoder, time_limit=TIME_LIMIT, **extra_terms)
