"""`atsp` against other exact solvers, on the pair scorer's NSF matrices."""

import json
import subprocess
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.timing import PEERS_PYTHON, describe_processor, timed
from sentorder import best_order_batch, decode
from sentorder.decoding.compiled import available_cores
from sentorder.report.rendering import Origin
from sentorder.report.rendering.figure import COLORS, FigureWriter
from sentorder.report.rendering.table import Table, make_frame
from sentorder.scoring.scores import read_scores

# The longest document that each peer is given. On longer ones, a single document takes seconds.
MAX_SENTENCES_BY_PEER = {"permutations": 9, "python_tsp": 12, "cp_sat": 40, "highs": 40}
# Each value is (fewest sentences, most sentences, number of documents).
LENGTH_RANGES = {"2 to 12": (2, 12, 200), "13 to 40": (13, 40, 150)}
SCORE_TOLERANCE = 1e-5
NOTE = (
    "Each range of lengths uses the first NSF test documents in that range. times_faster is "
    "relative to the fastest peer that orders all of them. better and worse count the documents "
    "whose score is more than 1e-5 above or below the score from decode."
)

# A solver's order and seconds for each document, or None where the document was too long for it.
Answers = list[tuple[list[int], float] | None]


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the table of each solver's total time, and save a plot of time by document length."""
    documents = read_scores(data / "scores/nsf/pair/scores.parquet")
    all_matrices = [expit(document.terms["precedence"]) for document in documents]
    # Compile the kernels before anything is timed.
    decode(all_matrices[0], "atsp")
    best_order_batch([{"adjacency": all_matrices[0]}])
    rows = []
    points = []
    for label, (shortest, longest, count) in LENGTH_RANGES.items():
        matrices = [p for p in all_matrices if shortest <= len(p) <= longest][:count]
        answers, best_scores = run_solvers(matrices, shortest)
        totals = {solver: sum_up(answers[solver], matrices, best_scores) for solver in answers}
        complete_peers = [peer for peer, limit in MAX_SENTENCES_BY_PEER.items() if limit >= longest]
        fastest_peer_ms = min(totals[peer]["total_ms"] for peer in complete_peers)
        for solver, total in totals.items():
            is_complete = total["documents"] == len(matrices)
            speedup = fastest_peer_ms / total["total_ms"] if is_complete else None
            rows.append({"sentences": label, "solver": solver, **total, "times_faster": speedup})
            for p, answer in zip(matrices, answers[solver], strict=True):
                if answer is not None:
                    points.append((solver, len(p), answer[1]))
    plot_times(pd.DataFrame(points, columns=["solver", "n", "seconds"]), out)
    yield Table("atsp", "The atsp decoder against other exact solvers", make_frame(rows), [NOTE])


def run_solvers(
    matrices: list[np.ndarray], shortest: int
) -> tuple[dict[str, Answers], list[float]]:
    """Return each solver's answers, and the scores from `decode`.

    A peer is left out if it cannot take even the `shortest` number of sentences.
    """
    calls = [timed(decode, p, "atsp") for p in matrices]
    batch = timed(best_order_batch, [{"adjacency": p} for p in matrices])
    mean_batch_seconds = batch.seconds / len(matrices)
    answers: dict[str, Answers] = {
        "decode, one by one": [(call.result.order, call.seconds) for call in calls],
        "best_order_batch": [(result.order, mean_batch_seconds) for result in batch.result],
    }
    for peer, limit in MAX_SENTENCES_BY_PEER.items():
        if limit >= shortest:
            answers[peer] = run_peer(peer, matrices)
    return answers, [call.result.score for call in calls]


def run_peer(peer: str, matrices: list[np.ndarray]) -> Answers:
    """Run a solver of `peers.py` in a separate process, on the matrices within its size limit."""
    limit = MAX_SENTENCES_BY_PEER[peer]
    request = json.dumps([p.tolist() for p in matrices if len(p) <= limit])
    command = [PEERS_PYTHON, "-P", "benchmarks/peers.py", peer, str(available_cores())]
    answers = iter(json.loads(subprocess.check_output(command, input=request, text=True)))
    return [next(answers) if len(p) <= limit else None for p in matrices]


def sum_up(answers: Answers, matrices: list[np.ndarray], best_scores: list[float]) -> dict:
    """Return a solver's total time, and how often its score is above or below `best_scores`."""
    differences = []
    times = []
    for answer, p, best_score in zip(answers, matrices, best_scores, strict=True):
        if answer is not None:
            order, seconds = answer
            differences.append(sum(p[i, j] for i, j in pairwise(order)) - best_score)
            times.append(seconds)
    return {
        "documents": len(times),
        "better": int((np.array(differences) > SCORE_TOLERANCE).sum()),
        "worse": int((np.array(differences) < -SCORE_TOLERANCE).sum()),
        "total_ms": 1e3 * sum(times),
    }


def plot_times(points: pd.DataFrame, out: Path) -> None:
    """Save a plot of each solver's median time against the number of sentences."""
    # The batch has no times for single documents.
    by_solver = points[points["solver"] != "best_order_batch"].groupby("solver", sort=False)
    writer = FigureWriter(out, Origin("atsp", f"Measured on {describe_processor()}."))
    titles = ["NSF test documents"]
    with writer.panels("atsp_time_by_n", titles, "sentences", "median seconds") as (panel,):
        for (solver, rows), color in zip(by_solver, COLORS, strict=False):
            panel.plot(rows.groupby("n")["seconds"].median(), "o-", color=color, label=solver)
        panel.set_yscale("log")
