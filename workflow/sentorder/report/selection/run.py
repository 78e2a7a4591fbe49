"""The results of one dataset of titles or summaries, as the report reads them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sentorder.decoding.selection.color_coding import success_probability
from sentorder.evaluation.selection_formats import OUTCOMES, QUOTED_TEXTS, SWEEPS
from sentorder.evaluation.settings import ReportSettings
from sentorder.generation.rouge import ROUGE_TYPES


@dataclass
class SelectionRun:
    """The measured outcomes of every decoder and baseline on one dataset's graphs."""

    name: str
    task: str
    note: str
    published_as: str | None
    measured: Path  # the folder that `measure_selections` wrote
    settings: ReportSettings
    delta: float  # color-coding's bound on its probability of failure
    split: str = "test"
    label: str = ""

    @property
    def title(self) -> str:
        """The display name of the dataset."""
        return self.label or self.name

    @property
    def has_command_outputs(self) -> bool:
        """Whether the outputs of the `title` or `summarize` command were measured too."""
        return not self.rows_of("reranked").empty

    @cached_property
    def texts(self) -> dict[str, dict[str, str]]:
        """Each graph's reference and output texts. Shipped results have none."""
        file = self.measured / "texts.json"
        return QUOTED_TEXTS.read_json(file)["texts"] if file.exists() else {}

    @cached_property
    def sweeps(self) -> dict[str, Any]:
        """The timings against k and against the number of colors, and the smallest exact beam."""
        return SWEEPS.read_json(self.measured / "sweeps.json")

    @cached_property
    def outputs(self) -> pd.DataFrame:
        """A row for each graph and each decoder or baseline, with its ROUGE scores."""
        table = OUTCOMES.open_parquet(self.measured / "outcomes.parquet").read()
        return pd.DataFrame(table.to_pylist())

    def rows_of(self, decoder: str) -> pd.DataFrame:
        return self.outputs[self.outputs["decoder"] == decoder]

    @cached_property
    def convergence(self) -> pd.DataFrame:
        """The percentage of graphs that color-coding has solved by each run, and theory's."""
        rows = self.rows_of("color_coding").dropna(subset="colors")
        if rows.empty:
            return pd.DataFrame({"runs": [], "measured": [], "theory": []})
        runs = np.arange(1, rows["history"].map(len).max() + 1)[:, None]
        sizes = rows[["k", "colors"]].itertuples(index=False)
        success = np.array([success_probability(k, int(colors)) for k, colors in sizes])
        measured = 100 * (rows["hit_run"].to_numpy(float) <= runs).mean(axis=1)
        theory = 100 * (1 - (1 - success) ** runs).mean(axis=1)
        return pd.DataFrame({"runs": runs[:, 0], "measured": measured, "theory": theory})

    def runs_for(self, percent: float, curve: str = "measured") -> int | None:
        """Return the runs after which color-coding has solved `percent` of the graphs, if ever."""
        reached = self.convergence["runs"][self.convergence[curve] >= percent]
        return int(reached.iloc[0]) if len(reached) else None

    @property
    def description(self) -> str:
        """The note under each table that says which data made this dataset's rows."""
        name = f"{self.label} ({self.name})" if self.label else self.name
        sizes = self.rows_of("exact")["vertices"]
        graphs = "dev graphs" if self.split == "dev" else "graphs"
        return f"{name}: {self.note} {len(sizes)} {graphs} of median size {sizes.median():.0f}."


def rouge_fractions(rows: pd.DataFrame) -> np.ndarray:
    """Return ROUGE scores as (rows, 2, metrics): numerators, and denominators that are all 1.

    This is the layout that the bootstrap and the paired test take.
    """
    scores = rows[list(ROUGE_TYPES)].to_numpy(float)
    return np.stack([scores, np.ones_like(scores)], axis=1)
