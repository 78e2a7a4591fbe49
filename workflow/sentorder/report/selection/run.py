"""What the report knows of a dataset of titles or summaries."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sentorder.decoding.selection.color_coding import success_probability
from sentorder.evaluation.paths import PATHS, SWEEPS, WRITTEN
from sentorder.evaluation.settings import Reporting
from sentorder.generation.graphs import Case, read_cases
from sentorder.generation.rouge import KINDS, rouge


@dataclass
class SelectionRun:
    name: str
    task: str
    note: str
    published_as: str | None
    splits: Path
    scores: Path
    predictions: Path
    settings: Reporting
    delta: float  # color-coding's bound on failure
    split: str = "test"
    written: Path | None = None
    label: str = ""

    @property
    def title(self) -> str:
        return self.label or self.name

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {case.id: case for case in read_cases(self.scores / "graphs.parquet")}

    @cached_property
    def sweeps(self) -> dict[str, Any]:
        return SWEEPS.read_json(self.predictions / "sweeps.json")

    @cached_property
    def outputs(self) -> pd.DataFrame:
        """A row for each graph and each decoder or baseline, with its text and its ROUGE."""
        rows = PATHS.open_parquet(self.predictions / "paths.parquet").read().to_pylist()
        rows = [row | {"text": self.cases[row["id"]].graph.text(row["order"])} for row in rows]
        rows += [
            {"id": case.id, "decoder": name, "k": case.k, "text": text}
            for case in self.cases.values()
            for name, text in case.baselines.items()
        ]
        texts = WRITTEN.read_json(self.written / "written.json")["texts"] if self.written else {}
        rows += [
            {"id": name, "decoder": method, "k": self.cases[name].k, "text": text}
            for name, by_method in texts.items()
            for method, text in by_method.items()
        ]
        return pd.DataFrame(r | rouge(r["text"], self.cases[r["id"]].references) for r in rows)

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
        vertices = np.median([len(case.graph.units) for case in self.cases.values()])
        graphs = f"{len(self.cases)} {'dev ' * (self.split == 'dev')}graphs"
        return f"{self.name}: {self.note} {graphs} of median size {vertices:.0f}."


def rouge_fractions(rows: pd.DataFrame) -> np.ndarray:
    scores = rows[list(KINDS)].to_numpy(float)
    return np.stack([scores, np.ones_like(scores)], axis=1)
