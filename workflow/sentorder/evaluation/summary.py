"""From one dataset's predictions to metrics with intervals, and to paired comparisons."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sentorder.evaluation.metrics import METRICS, fractions, pooled
from sentorder.evaluation.predictions import GIVEN
from sentorder.evaluation.settings import ReportSettings
from sentorder.evaluation.significance import difference, interval, paired_test

HEADLINE = METRICS[:5]


class System(NamedTuple):
    scorer: str
    decoder: str
    indexing: str = "shuffled"

    @property
    def is_fair(self) -> bool:
        """Whether this is the row that a user would get."""
        return self.indexing in ("shuffled", GIVEN)


class Outcomes:
    """Every system's per-document statistics, computed once for all tables and tests."""

    def __init__(
        self,
        predictions: dict[str, pd.DataFrame],
        settings: ReportSettings,
        sampled: int | None = None,
    ) -> None:
        """`predictions` has each scorer's rows, with the documents in the same order.

        Those after the first `sampled` were chosen for their length, and count only as long ones.
        """
        self.predictions, self.settings, self.sampled = predictions, settings, sampled
        self.documents = {
            scorer: rows.drop_duplicates("id")[["id", "sentences", "cyclic", "neutral_pairs"]]
            for scorer, rows in predictions.items()
        }
        self.fractions: dict[System, np.ndarray] = {}
        self.solved: dict[System, np.ndarray] = {}
        fractions_of = cache(fractions)
        for scorer, rows in predictions.items():
            count = len(self.documents[scorer])
            for (decoder, indexing), group in rows.groupby(["decoder", "indexing"], sort=False):
                system = System(scorer, decoder, indexing)
                each = np.array([fractions_of(tuple(order.tolist())) for order in group["order"]])
                self.fractions[system] = each.reshape(count, -1, 2, len(METRICS)).mean(axis=1)
                flags = group[["optimal", "timed_out"]].to_numpy()
                self.solved[system] = flags.reshape(count, -1, 2)

    def subsets(self, scorer: str) -> dict[str, np.ndarray]:
        documents = self.documents[scorer]
        sample = np.arange(len(documents)) < (self.sampled or len(documents))
        return {
            "all": sample,
            # It is unknown, and so neither, if there are no scores.
            "cyclic": sample & documents["cyclic"].isin([True]).to_numpy(),
            "acyclic": sample & documents["cyclic"].isin([False]).to_numpy(),
            "long": documents["sentences"].to_numpy() > self.settings.long_above,
        }

    def summary(self) -> Iterator[dict[str, Any]]:
        for system in self.fractions:
            for subset, members in self.subsets(system.scorer).items():
                if members.any():
                    yield system._asdict() | {"subset": subset} | self.measure(system, members)

    def measure(self, system: System, members: np.ndarray) -> dict[str, Any]:
        chosen, solved = self.fractions[system][members], self.solved[system][members]
        low, high = interval(chosen, self.settings.resamples, self.settings.seed)
        row = {"documents": len(chosen)} | dict(zip(METRICS, pooled(chosen), strict=True))
        for i, metric in enumerate(HEADLINE):
            row |= {f"{metric}_low": low[i], f"{metric}_high": high[i]}
        timeouts = int(solved[..., 1].any(axis=1).sum())
        return row | {"optimal_percent": 100 * solved[..., 0].mean(), "timeouts": timeouts}

    def compare(
        self,
        system: System,
        baseline: System,
        subset: str = "all",
        metrics: tuple[str, ...] = HEADLINE,
    ) -> Iterator[dict[str, Any]]:
        gains = difference(self.fractions[system], self.fractions[baseline])
        gains = gains[self.subsets(baseline.scorer)[subset]]
        low, high, p = paired_test(gains, self.settings.resamples, self.settings.seed)
        for i, metric in zip(map(METRICS.index, metrics), metrics, strict=True):
            yield {
                "scorer": system.scorer,
                "decoder": system.decoder,
                "baseline": " ".join(baseline),
                "metric": metric,
                "difference": pooled(gains)[i],
                "low": low[i],
                "high": high[i],
                "p": p[i],
            }
