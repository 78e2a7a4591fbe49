"""The result of `sentorder evaluate`: a table of metrics, paired tests and notes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sentorder.evaluation.metrics import METRICS, evaluate, metric_fractions, pool_fractions
from sentorder.evaluation.settings import ReportSettings
from sentorder.evaluation.significance import paired_differences, paired_test
from sentorder.support.errors import InputError

COMPARED_METRICS = {"pmr": "+.2f", "tau": "+.4f"}  # each with its number format


@dataclass
class Findings:
    """What `sentorder evaluate` prints."""

    rows: list[dict[str, Any]] = field(default_factory=list)  # one for each system and numbering
    numbering: dict[str, float] = field(default_factory=dict)  # how much the numbering matters
    comparisons: list[dict[str, Any]] = field(default_factory=list)  # tests against the first row
    notes: list[str] = field(default_factory=list)  # sentences to print below the table

    def add_row(
        self, system: str, indexing: str, orders: Sequence[Sequence[int]], repeats: int = 1
    ) -> None:
        """Add a row with the metrics of `orders`, each of which is a list of gold positions.

        `repeats` is the number of orders for each document, such as one for each shuffle.
        """
        if all(len(order) < 2 for order in orders):
            raise InputError(
                "No document has two or more sentences, so there is nothing to measure. "
                "Add longer documents."
            )
        metrics = evaluate(orders)
        counts = {name: int(metrics[name]) // repeats for name in ("documents", "skipped")}
        self.rows.append({"system": system, "indexing": indexing} | metrics | counts)

    def add_comparison(
        self, system: str, orders: Sequence[Sequence[int]], baseline: Sequence[Sequence[int]]
    ) -> None:
        """Add the paired tests of a system's orders against those of the first row, and notes.

        Both are lists of gold positions, for the same documents. An unbounded interval has None as
        its ends.
        """
        fractions = [
            np.array([metric_fractions(order) for order in each if len(order) > 1])
            for each in (orders, baseline)
        ]
        gains = paired_differences(*fractions)
        settings = ReportSettings()
        columns = [pool_fractions(gains), *paired_test(gains, settings.resamples, settings.seed)]
        first = self.rows[0]["system"]
        for metric, number_format in COMPARED_METRICS.items():
            gain, low, high, p = (float(column[METRICS.index(metric)]) for column in columns)
            test: dict[str, Any] = {"system": system, "baseline": first, "metric": metric}
            test |= {"difference": gain, "low": None, "high": None, "p": p}
            interval = "too few documents for an interval"
            if np.isfinite([low, high]).all():
                test |= {"low": low, "high": high}
                interval = f"95% interval {low:{number_format}} to {high:{number_format}}"
            self.comparisons.append(test)
            self.notes.append(
                f"{metric} of {system} minus {first}: {gain:{number_format}} ({interval}, "
                f"p = {p:.4f})."
            )

    def compare_numberings(self) -> None:
        """Record how far each system's tau varies between numberings, and add a note on it."""
        for system in dict.fromkeys(row["system"] for row in self.rows):
            taus = [row["tau"] for row in self.rows if row["system"] == system]
            spread = round(max(taus) - min(taus), 10)
            self.numbering[f"{system}_tau_spread"] = spread
            if spread:
                self.notes.append(
                    f"{system} depends on the numbering: tau ranges from {min(taus):.4f} to "
                    f"{max(taus):.4f}, a spread of {spread:.4f}. On new text, expect the result "
                    "in the shuffled row."
                )
            else:
                self.notes.append(f"{system} gives the same result under every numbering.")

    def as_json(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return {
            "results": self.rows,
            "numbering": self.numbering,
            "comparisons": self.comparisons,
            "notes": self.notes,
        }
