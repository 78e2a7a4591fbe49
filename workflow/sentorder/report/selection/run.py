"""What the report knows of a dataset of titles or summaries."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sentorder.decoding.selection.color_coding import success_probability
from sentorder.evaluation.paths import OUTCOMES, QUOTED, SWEEPS
from sentorder.evaluation.settings import ReportSettings
from sentorder.generation.rouge import KINDS


@dataclass
class SelectionRun:
    name: str
    task: str
    note: str
    published_as: str | None
    measured: Path  # the folder that `measure_selections` wrote
    settings: ReportSettings
    delta: float  # color-coding's bound on failure
    split: str = "test"
    label: str = ""

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def is_written(self) -> bool:
        """Whether it has the titles or summaries that the commands write."""
        return not self.of("reranked").empty

    @cached_property
    def texts(self) -> dict[str, dict[str, str]]:
        """Each graph's reference and outputs, which shipped results lack."""
        file = self.measured / "texts.json"
        return QUOTED.read_json(file)["texts"] if file.exists() else {}

    @cached_property
    def sweeps(self) -> dict[str, Any]:
        return SWEEPS.read_json(self.measured / "sweeps.json")

    @cached_property
    def outputs(self) -> pd.DataFrame:
        """A row for each graph and each decoder or baseline, with its ROUGE."""
        table = OUTCOMES.open_parquet(self.measured / "outcomes.parquet").read()
        return pd.DataFrame(table.to_pylist())

    def of(self, decoder: str) -> pd.DataFrame:
        return self.outputs[self.outputs["decoder"] == decoder]

    @cached_property
    def convergence(self) -> pd.DataFrame:
        """The share of graphs that color-coding has solved after each run, and theory's share."""
        rows = self.of("color_coding").dropna(subset="colors")
        if rows.empty:
            return pd.DataFrame({"runs": [], "measured": [], "theory": []})
        runs = np.arange(1, rows["history"].map(len).max() + 1)[:, None]
        p = np.array(
            [success_probability(k, int(r)) for k, r in rows[["k", "colors"]].itertuples(False)]
        )
        measured = 100 * (rows["hit_run"].to_numpy(float) <= runs).mean(axis=1)
        theory = 100 * (1 - (1 - p) ** runs).mean(axis=1)
        return pd.DataFrame({"runs": runs[:, 0], "measured": measured, "theory": theory})

    def runs_for(self, percent: float, curve: str = "measured") -> int | None:
        reached = self.convergence["runs"][self.convergence[curve] >= percent]
        return int(reached.iloc[0]) if len(reached) else None

    @property
    def description(self) -> str:
        sizes = self.of("exact")["vertices"]
        vertices = sizes.median()
        graphs = f"{len(sizes)} {'dev ' * (self.split == 'dev')}graphs"
        return f"{self.name}: {self.note} {graphs} of median size {vertices:.0f}."


def rouge_fractions(rows: pd.DataFrame) -> np.ndarray:
    scores = rows[list(KINDS)].to_numpy(float)
    return np.stack([scores, np.ones_like(scores)], axis=1)
