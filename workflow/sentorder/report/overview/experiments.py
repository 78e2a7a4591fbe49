"""The experiments' folders under results/, and the rows of them that the overview compares."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from sentorder.decoding.decoders import RERANKED
from sentorder.report.provenance import PROVENANCE, PROVENANCE_FILE
from sentorder.report.published import ENCODER, SIZES
from sentorder.scoring.scorers import SCORERS

Row = dict[str, Any]
OUR_DECODERS = ("lop", "joint", RERANKED)  # each uses more evidence than the one before
TEXT_COLUMNS = dict.fromkeys(("dataset", "scorer", "decoder", "label", "model", "baseline"), str)


@dataclass(frozen=True)
class ExperimentResults:
    """One experiment's folder under results/, which may be missing or incomplete."""

    folder: Path
    note: str

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """The contents of `provenance.json`, or nothing if there is no such file."""
        file = self.folder / PROVENANCE_FILE
        return PROVENANCE.read_json(file) if file.exists() else {}

    @property
    def is_citable(self) -> bool:
        """Whether the results are on test data and have a provenance."""
        return bool(self.provenance) and self.provenance["settings"]["score"]["split"] == "test"

    @property
    def datasets(self) -> dict[str, Row]:
        """The settings of each dataset, as they were when the results were made."""
        return self.provenance["settings"]["datasets"]

    def table(self, name: str) -> pd.DataFrame:
        """Read one of the experiment's tables. It is empty if the experiment does not have it."""
        file = self.folder / "tables" / f"{name}.csv"
        if not file.exists():
            return pd.DataFrame()
        return pd.read_csv(file, dtype=TEXT_COLUMNS, keep_default_na=False, na_values=[""])

    def link(self, path: str) -> str:
        """Return the experiment's name as a Markdown link to one of its files."""
        return f"[`{self.name}`]({self.name}/{path})"

    @cached_property
    def reproduction(self) -> dict[str, dict[str, Row]]:
        """The rows of `replication`, by the paper's dataset and then by decoder.

        If several test sets stand for one dataset, only the closest to the paper's is kept.
        """
        rows = self.table("replication").to_dict("records")
        by_dataset = {}
        for dataset in SIZES:
            candidates = [row for row in rows if row["published_as"] == dataset]
            if candidates:
                closest = max(candidates, key=lambda row: closeness_to_paper(row, dataset))
                same_set = (row for row in candidates if row["dataset"] == closest["dataset"])
                by_dataset[dataset] = {row["decoder"]: row for row in same_set}
        return by_dataset

    @property
    def uses_papers_encoder(self) -> bool:
        """Whether the scorer in `reproduction` was fine-tuned from the paper's encoder."""
        rows = (row for by_decoder in self.reproduction.values() for row in by_decoder.values())
        return any(row["model"] == ENCODER for row in rows)

    @property
    def training_percents(self) -> list[float]:
        """The percentage of the paper's training on each dataset, if this trained its scorer."""
        rows = (next(iter(by_decoder.values())) for by_decoder in self.reproduction.values())
        return [row["training_percent"] for row in rows if pd.notna(row["training_percent"])]


def closeness_to_paper(row: Row, dataset: str) -> tuple[bool, int]:
    """Return a key that is greatest for a test set of the paper's size, or else the largest."""
    return row["documents"] == SIZES[dataset]["test"], row["documents"]


def main_reproduction(experiments: list[ExperimentResults]) -> ExperimentResults | None:
    """Return the reproduction of BerTSP that had the most of the paper's training.

    One that trained the paper's own encoder comes before all others.
    """
    reproductions = [experiment for experiment in experiments if experiment.reproduction]
    return max(
        reproductions,
        key=lambda each: (each.uses_papers_encoder, sum(each.training_percents)),
        default=None,
    )


def our_best_rows(experiments: list[ExperimentResults]) -> dict[str, Row]:
    """Return the row of our strongest method on each of the paper's datasets, with `experiment`.

    The row is chosen by its method and test set, and never by its test results. A dataset counts
    as one of the paper's if its corpus has `published_as` in any experiment.
    """
    paper_names = {
        settings["corpus"]: settings["published_as"]
        for experiment in experiments
        for settings in experiment.datasets.values()
        if settings.get("corpus") and settings.get("published_as") in SIZES
    }
    candidates: dict[str, list[Row]] = {dataset: [] for dataset in SIZES}
    # In a tie the later experiment wins, since it may build on the earlier one.
    for experiment in reversed(experiments):
        for row in experiment.table("additions").to_dict("records"):
            corpus = experiment.datasets.get(row["dataset"], {}).get("corpus")
            is_ours = row["scorer"] in SCORERS and row["decoder"] in OUR_DECODERS
            if is_ours and corpus in paper_names:
                candidates[paper_names[corpus]].append(row | {"experiment": experiment})

    def strongest(dataset: str) -> Row:
        return max(
            candidates[dataset],
            key=lambda row: (OUR_DECODERS.index(row["decoder"]), closeness_to_paper(row, dataset)),
        )

    return {dataset: strongest(dataset) for dataset in SIZES if candidates[dataset]}
