"""Whether an order given probability p is the gold order p of the time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.stats import binomtest

from sentorder.decoding.decoders import RERANKED
from sentorder.report.names import decoder_name, scorer_name
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.figure import COLOURS, Gallery, panels
from sentorder.report.rendering.table import Table, frame

MOST_BINS, DOCUMENTS_A_BIN = 10, 50
DECODER_COLOURS = {"joint": COLOURS[3], RERANKED: COLOURS[0]}
NOTE = (
    "Documents of up to 16 sentences, in bins of equal size by the probability that a decoder "
    "gives its own order. low and high bound an exact 95% interval of pmr. The weights behind "
    "set's probabilities were fitted on dev data."
)


def confident_scorers(run: OrderingRun) -> list[str]:
    return [system.scorer for system in map(run.best_of, run.scores) if system.decoder == "joint"]


def reliability(runs: list[OrderingRun], gallery: Gallery) -> Table:
    """Draw the figure, and return its table."""
    systems = [(run, scorer) for run in runs for scorer in confident_scorers(run)]
    figure, axes = panels([f"{run.title}: {scorer_name(scorer)}" for run, scorer in systems])
    rows = []
    for panel, (run, scorer) in zip(axes, systems, strict=True):
        panel.plot([0, 100], [0, 100], ":", color=COLOURS[-1], label="perfect calibration")
        panel.set(xlabel="confidence in the order (%)", ylabel="orders exactly right (%)")
        errors = []
        for decoder, colour in DECODER_COLOURS.items():
            if not (binned := list(bins(run, scorer, decoder))):
                continue
            rows += binned
            points, name = frame(binned).infer_objects(), decoder_name(decoder)
            stated, right = points["confidence"], points["pmr"]
            panel.vlines(stated, points["low"], points["high"], color=colour)
            panel.plot(stated, right, "o-", ms=4, color=colour, label=name)
            error = np.average(abs(stated - right), weights=points["documents"])
            errors.append(f"{name}: mean error {error:.1f} points")
        panel.text(0.04, 0.96, "\n".join(errors), va="top", transform=panel.transAxes)
    gallery.add(figure, "Reliability of confidence", "reliability")
    notes = [NOTE, *(run.description for run in runs)]
    return Table("reliability", "Reliability of confidence", frame(rows), notes)


def bins(run: OrderingRun, scorer: str, decoder: str) -> Iterator[dict[str, Any]]:
    rows = run.rows(scorer).query("indexing == 'shuffled' and shuffle == 0")
    rows = rows[rows["decoder"] == decoder].dropna(subset="confidence").sort_values("confidence")
    right = np.array([(np.diff(order) > 0).all() for order in rows["order"]])
    count = min(MOST_BINS, -(-len(rows) // DOCUMENTS_A_BIN))
    for members in np.array_split(np.arange(len(rows)), count) if count else ():
        low, high = binomtest(int(right[members].sum()), len(members)).proportion_ci()
        yield {
            "dataset": run.name,
            "documents": len(members),
            "confidence": 100 * rows["confidence"].iloc[members].mean(),
            "pmr": 100 * right[members].mean(),
            "low": 100 * low,
            "high": 100 * high,
            "scorer": scorer,
            "decoder": decoder,
        }
