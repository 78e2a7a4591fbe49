"""Turn one dataset's predictions into metrics with confidence intervals, and paired comparisons."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sentorder.evaluation.metrics import METRICS, metric_fractions, pool_fractions
from sentorder.evaluation.predictions import GIVEN
from sentorder.evaluation.settings import ReportSettings
from sentorder.evaluation.significance import bootstrap_interval, paired_differences, paired_test

HEADLINE_METRICS = ("pmr", "acc", "tau", "rouge_s", "lcs")


class System(NamedTuple):
    """A scorer and a decoder under one numbering, which is one row of a results table."""

    scorer: str
    decoder: str
    indexing: str = "shuffled"

    @property
    def is_fair(self) -> bool:
        """Whether the numbering is shuffled or the orders were imported, as a user's would be."""
        return self.indexing in ("shuffled", GIVEN)


class Outcomes:
    """The per-document statistics of every system, computed once for all tables and tests.

    `predictions` has each scorer's rows, with the documents in the same order. If `sampled` is
    given, the documents after that many were added for their length, and count only as long ones.
    """

    def __init__(
        self,
        predictions: dict[str, pd.DataFrame],
        settings: ReportSettings,
        sampled: int | None = None,
    ) -> None:
        self.predictions = predictions
        self.settings = settings
        self.sample_size = sampled
        self.documents = {
            scorer: rows.drop_duplicates("id")[["id", "sentences", "cyclic", "neutral_pairs"]]
            for scorer, rows in predictions.items()
        }
        # (documents, 2, metrics): numerators and denominators, averaged over the shuffles.
        self.fractions: dict[System, np.ndarray] = {}
        # (documents, shuffles, 2): the columns `optimal` and `timed_out` of each search.
        self.search_flags: dict[System, np.ndarray] = {}
        cached_fractions = cache(metric_fractions)
        for scorer, rows in predictions.items():
            count = len(self.documents[scorer])
            for (decoder, indexing), group in rows.groupby(["decoder", "indexing"], sort=False):
                system = System(scorer, decoder, indexing)
                orders = (tuple(order.tolist()) for order in group["order"])
                by_row = np.array([cached_fractions(order) for order in orders])
                self.fractions[system] = by_row.reshape(count, -1, 2, len(METRICS)).mean(axis=1)
                flags = group[["optimal", "timed_out"]].to_numpy()
                self.search_flags[system] = flags.reshape(count, -1, 2)

    def subsets(self, scorer: str) -> dict[str, np.ndarray]:
        """Return a boolean mask over the documents for each of: all, cyclic, acyclic and long.

        Only "long" includes the documents after the first `sample_size`.
        """
        documents = self.documents[scorer]
        in_sample = np.arange(len(documents)) < (self.sample_size or len(documents))
        return {
            "all": in_sample,
            # Without scores, `cyclic` is null, and a document is in neither subset.
            "cyclic": in_sample & documents["cyclic"].isin([True]).to_numpy(),
            "acyclic": in_sample & documents["cyclic"].isin([False]).to_numpy(),
            "long": documents["sentences"].to_numpy() > self.settings.long_above,
        }

    def summary(self) -> Iterator[dict[str, Any]]:
        """Yield a row of metrics for each system on each subset that is not empty."""
        for system in self.fractions:
            for subset, mask in self.subsets(system.scorer).items():
                if mask.any():
                    yield system._asdict() | {"subset": subset} | self.metrics_row(system, mask)

    def metrics_row(self, system: System, mask: np.ndarray) -> dict[str, Any]:
        """Return a system's metrics on the masked documents, with intervals for the main ones.

        The row also has the percentage of searches proved optimal, and the number of documents with
        a timeout.
        """
        fractions = self.fractions[system][mask]
        row: dict[str, Any] = {"documents": len(fractions)}
        row.update(zip(METRICS, pool_fractions(fractions), strict=True))
        low, high = bootstrap_interval(fractions, self.settings.resamples, self.settings.seed)
        for metric in HEADLINE_METRICS:
            i = METRICS.index(metric)
            row[f"{metric}_low"] = low[i]
            row[f"{metric}_high"] = high[i]
        flags = self.search_flags[system][mask]
        row["optimal_percent"] = 100 * flags[..., 0].mean()
        row["timeouts"] = int(flags[..., 1].any(axis=1).sum())
        return row

    def compare(
        self,
        system: System,
        baseline: System,
        subset: str = "all",
        metrics: tuple[str, ...] = HEADLINE_METRICS,
    ) -> Iterator[dict[str, Any]]:
        """Yield, for each metric, the system's gain over the baseline with its paired test.

        The subset is that of the baseline's scorer.
        """
        gains = paired_differences(self.fractions[system], self.fractions[baseline])
        gains = gains[self.subsets(baseline.scorer)[subset]]
        low, high, p_values = paired_test(gains, self.settings.resamples, self.settings.seed)
        for metric in metrics:
            i = METRICS.index(metric)
            yield {
                "scorer": system.scorer,
                "decoder": system.decoder,
                "baseline": " ".join(baseline),
                "metric": metric,
                "difference": pool_fractions(gains)[i],
                "low": low[i],
                "high": high[i],
                "p": p_values[i],
            }
