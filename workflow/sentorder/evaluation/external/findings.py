"""Metrics by system and numbering, and what they say of the numbering."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sentorder.evaluation.metrics import evaluate
from sentorder.support.errors import InputError


@dataclass
class Findings:
    rows: list[dict[str, Any]] = field(default_factory=list)
    numbering: dict[str, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(
        self, system: str, indexing: str, orders: Sequence[Sequence[int]], rounds: int = 1
    ) -> None:
        """`orders` list gold positions, and cover every document `rounds` times."""
        if all(len(order) < 2 for order in orders):
            raise InputError("No document has two sentences, so nothing can be scored. Add some.")
        metrics = evaluate(orders)
        counts = {name: int(metrics[name]) // rounds for name in ("documents", "skipped")}
        self.rows.append({"system": system, "indexing": indexing} | metrics | counts)

    def compare_numberings(self) -> None:
        for system in dict.fromkeys(row["system"] for row in self.rows):
            taus = [row["tau"] for row in self.rows if row["system"] == system]
            spread = self.numbering[f"{system}_tau_spread"] = round(max(taus) - min(taus), 10)
            self.notes.append(
                f"{system} depends on the numbering: tau runs from {min(taus):.4f} to "
                f"{max(taus):.4f}, a spread of {spread:.4f}. A user would get the shuffled row."
                if spread
                else f"{system} gives the same result under every numbering."
            )

    def as_json(self) -> dict[str, Any]:
        return {"results": self.rows, "numbering": self.numbering, "notes": self.notes}
