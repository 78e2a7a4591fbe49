"""The result of `sentorder evaluate`: a table of metrics, and notes on the numbering."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sentorder.evaluation.metrics import evaluate
from sentorder.support.errors import InputError


@dataclass
class Findings:
    """What `sentorder evaluate` prints."""

    rows: list[dict[str, Any]] = field(default_factory=list)  # one for each system and numbering
    numbering: dict[str, float] = field(default_factory=dict)  # how much the numbering matters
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
        return {"results": self.rows, "numbering": self.numbering, "notes": self.notes}
