"""`atsp` against other exact solvers, on the pair scorer's NSF matrices."""

import json
import subprocess
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.timing import MACHINE, timed
from sentorder import best_order_batch, decode
from sentorder.decoding.compiled import available_cores
from sentorder.report.rendering.figure import COLOURS, panels, save
from sentorder.report.rendering.table import Table, frame
from sentorder.scoring.scores import read_scores

PEERS_PYTHON = ".venv-peers/bin/python"
# The most sentences that each peer is asked to order. Beyond them one document takes seconds.
PEERS = {"permutations": 9, "python_tsp": 12, "cp_sat": 40, "highs": 40}
BANDS = {"2 to 12": (2, 12, 200), "13 to 40": (13, 40, 150)}


def run(data: Path, out: Path) -> Iterator[Table]:
    scores = read_scores(data / "scores/nsf/pair/scores.parquet")
    matrices = [expit(document.terms["precedence"]) for document in scores]
    decode(matrices[0], "atsp"), best_order_batch([{"adjacency": matrices[0]}])
    rows, points = [], []
    for band, (least, most, count) in BANDS.items():
        chosen = [p for p in matrices if least <= len(p) <= most][:count]
        calls = [timed(decode, p, "atsp") for p in chosen]
        batch = timed(best_order_batch, [{"adjacency": p} for p in chosen])
        solvers = {"decode, one by one": [(call.result.order, call.seconds) for call in calls]}
        solvers["best_order_batch"] = [(r.order, batch.seconds / len(chosen)) for r in batch.result]
        solvers |= {peer: ask(peer, chosen) for peer in PEERS if PEERS[peer] >= least}
        best = [call.result.score for call in calls]
        totals = {name: totals_of(answers, chosen, best) for name, answers in solvers.items()}
        whole = [peer for peer in PEERS if PEERS[peer] >= most]
        fastest = min(totals[peer]["total_ms"] for peer in whole)
        for name, total in totals.items():
            ratio = fastest / total["total_ms"] if total["documents"] == len(chosen) else None
            rows.append({"sentences": band, "solver": name, **total, "times_faster": ratio})
            answered = zip(chosen, solvers[name], strict=True)
            points += [(name, len(p), answer[1]) for p, answer in answered if answer]
    plot(pd.DataFrame(points, columns=["solver", "n", "seconds"]), out)
    notes = [
        "The first NSF test documents of each band. times_faster is against the fastest peer that "
        "orders them all. better and worse count scores more than 1e-5 from that of decode.",
        MACHINE,
    ]
    yield Table("atsp", "atsp against exact peers", frame(rows), notes)


def ask(peer: str, matrices: list[np.ndarray]) -> list:
    fitting = json.dumps([p.tolist() for p in matrices if len(p) <= PEERS[peer]])
    command = [PEERS_PYTHON, "-P", "benchmarks/peers.py", peer, str(available_cores())]
    answers = iter(json.loads(subprocess.check_output(command, input=fitting, text=True)))
    return [next(answers) if len(p) <= PEERS[peer] else None for p in matrices]


def totals_of(answers: list, matrices: list[np.ndarray], best: list[float]) -> dict:
    answered = [(a, p, score) for a, p, score in zip(answers, matrices, best, strict=True) if a]
    gains = np.array([sum(p[step] for step in pairwise(a[0])) - score for a, p, score in answered])
    return {
        "documents": len(answered),
        "better": int((gains > 1e-5).sum()),
        "worse": int((gains < -1e-5).sum()),
        "total_ms": 1e3 * sum(answer[1] for answer, _, _ in answered),
    }


def plot(points: pd.DataFrame, out: Path) -> None:
    figure, (panel,) = panels(["NSF test documents"])
    each = points[points["solver"] != "best_order_batch"].groupby("solver", sort=False)
    for (solver, rows), colour in zip(each, COLOURS, strict=False):
        panel.plot(rows.groupby("n")["seconds"].median(), "o-", ms=3, color=colour, label=solver)
    panel.set(xlabel="sentences", ylabel="median seconds", yscale="log")
    save(figure, "Time to prove the best path", out / "atsp_time_by_n")
