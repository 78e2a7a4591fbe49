"""Calibration: whether orders with a confidence of p are exactly right p of the time."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from sentorder.decoding.decoders import RERANKED, THOROUGH
from sentorder.report.names import decoder_name
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.figure import COLORS, FigureWriter
from sentorder.report.rendering.table import Table, make_frame

MIN_BINS = 2
MAX_BINS = 10
DOCUMENTS_PER_BIN = 50
DECODER_COLORS = {"joint": COLORS[3], RERANKED: COLORS[0], THOROUGH: COLORS[1]}
NOTE = (
    "Documents of up to 16 sentences are sorted by the decoder's confidence in its order, and "
    "divided into bins of equal size. Low and High bound an exact 95% interval of PMR. The set "
    "scorer was calibrated on dev data."
)


def scorers_with_confidence(run: OrderingRun) -> list[str]:
    """Return the scorers that were decoded by `joint`, which gives a confidence."""
    return [scorer for scorer in run.scores if run.default_system(scorer).decoder == "joint"]


def report_reliability(runs: list[OrderingRun], writer: FigureWriter) -> Table:
    """Write the reliability diagram, and return the table of its points."""
    scorers = [(run, scorer) for run in runs for scorer in scorers_with_confidence(run)]
    titles = [f"{run.title}\n{run.scorer_label(scorer)}" for run, scorer in scorers]
    rows = []
    with writer.panels("reliability", titles, "confidence (%)", "exactly right (%)") as panels:
        for panel, (run, scorer) in zip(panels, scorers, strict=True):
            panel.plot([0, 100], [0, 100], ":", color=COLORS[-1], label="perfect calibration")
            errors = ["mean error:"]
            for decoder, color in DECODER_COLORS.items():
                bins = list(confidence_bins(run, scorer, decoder))
                if not bins:
                    continue
                rows += bins
                points = make_frame(bins).infer_objects()
                name = decoder_name(decoder)
                confidence = points["confidence"]
                panel.vlines(confidence, points["low"], points["high"], color=color)
                panel.plot(confidence, points["pmr"], "o-", color=color, label=name)
                error = np.average(abs(confidence - points["pmr"]), weights=points["documents"])
                errors.append(f"{name} {error:.1f}")
            panel.text(0.04, 0.96, "\n".join(errors), va="top", transform=panel.transAxes)
    return Table("reliability", "Reliability of confidence", make_frame(rows), [NOTE])


def confidence_bins(run: OrderingRun, scorer: str, decoder: str) -> Iterator[dict[str, Any]]:
    """Yield the mean confidence and the PMR of each bin of documents, least confident first.

    Only the first shuffle is used, and only documents that have a confidence.
    """
    rows = run.sampled_predictions(scorer).query("indexing == 'shuffled' and shuffle == 0")
    rows = rows[rows["decoder"] == decoder].dropna(subset="confidence").sort_values("confidence")
    if rows.empty:
        return
    is_correct = exact_matches(rows["order"])
    count = max(MIN_BINS, math.ceil(len(rows) / DOCUMENTS_PER_BIN))
    count = min(count, MAX_BINS, len(rows))
    for indices in np.array_split(np.arange(len(rows)), count):
        low, high = binomtest(int(is_correct[indices].sum()), len(indices)).proportion_ci()
        yield {
            "dataset": run.name,
            "documents": len(indices),
            "confidence": 100 * rows["confidence"].iloc[indices].mean(),
            "pmr": 100 * is_correct[indices].mean(),
            "low": 100 * low,
            "high": 100 * high,
            "scorer": scorer,
            "decoder": decoder,
        }


def exact_matches(orders: pd.Series) -> np.ndarray:
    """Return whether each order, which lists gold positions, is exactly right."""
    return np.array([(np.diff(order) > 0).all() for order in orders])
