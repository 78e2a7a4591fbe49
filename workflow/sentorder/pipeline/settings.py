"""The top level of `params.yaml`, and the checks across its experiments and corpora.

docs/settings.md explains every key.
"""

import importlib
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from sentorder.corpora.formats import READ_FUNCTIONS, READERS
from sentorder.corpora.settings import Corpus
from sentorder.decoding.decoders import RERANKED
from sentorder.evaluation.settings import DecodeSettings, ReportSettings, SelectSettings
from sentorder.pipeline.experiment_settings import Experiment, OtherScorer
from sentorder.scoring.settings import ScoreSettings
from sentorder.support.schema import Name, SettingsModel, require_known


class Catalog(SettingsModel):
    """Experiments and corpora, which are all that a file listed under `include` may hold."""

    version: Literal[2]
    experiments: dict[Name, Experiment] = Field(default={})
    corpora: dict[Name, Corpus] = Field(default={})


class Settings(Catalog):
    """The contents of `params.yaml`."""

    experiment: str | list[str]
    include: list[Path] = Field(default=[])
    use_shipped: bool = True
    mirror: Path | None = None
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    local_folder: Path = Path("corpora")
    score: ScoreSettings = ScoreSettings()
    decode: DecodeSettings = DecodeSettings()
    select: SelectSettings = SelectSettings()
    report: ReportSettings = ReportSettings()

    @property
    def default_experiments(self) -> list[str]:
        """The experiments that run when the command line names none."""
        return [self.experiment] if isinstance(self.experiment, str) else self.experiment

    @model_validator(mode="after")
    def check_names(self) -> Self:
        """Require that the named experiments and corpora exist, and that no name is reserved."""
        # An empty list is reported as an unknown experiment, with the names to choose from.
        for name in self.default_experiments or [""]:
            require_known(name, self.experiments, "experiment")
        for name in self.experiments.keys() & {"shipped", "checkpoints"}:
            raise ValueError(f"data/{name}/ is the workflow's own folder. Rename that experiment")
        for experiment in self.experiments.values():
            if experiment.rerank and RERANKED in self.decode.own:
                raise ValueError(f"the name '{RERANKED}' under `own` is taken. Choose another")
            for dataset in (experiment.datasets | experiment.held_out).values():
                if dataset.corpus:
                    self.check_corpus(dataset.corpus, dataset.task)
        return self

    def check_corpus(self, corpus: str, task: str) -> None:
        """Require that a corpus exists, and that the reader of its format supports a task."""
        require_known(corpus, self.corpora, "corpus")
        reader = importlib.import_module(READERS[self.corpora[corpus].format])
        if not hasattr(reader, READ_FUNCTIONS[task]):
            raise ValueError(
                f"the format of corpus '{corpus}' does not support the task '{task}'. "
                "Correct the dataset's `task`"
            )

    @model_validator(mode="after")
    def check_comparisons(self) -> Self:
        """Require that each baseline's decoder runs, and that each `compare_with` can be met."""
        decoders = [*self.decode.built_in, *self.decode.own]
        for name, experiment in self.experiments.items():
            if decoder := experiment.baseline.decoder:
                available = [*decoders, RERANKED] if experiment.rerank else decoders
                require_known(decoder, available, f"`experiments.{name}.baseline.decoder`")
            for row, other in experiment.compare_with.items():
                self.check_other_scorer(name, other, f"`experiments.{name}.compare_with.{row}`")
        return self

    def check_other_scorer(self, name: str, other: OtherScorer, key: str) -> None:
        """Require that another experiment has a scorer, and tests it on the same documents.

        `name` is the experiment that refers to it, and `key` is where it does so.
        """
        others = [each for each in self.experiments if each != name]
        require_known(other.experiment, others, f"experiment under {key}")
        source = self.experiments[other.experiment]
        require_known(other.scorer, source.result_names, f"scorer under {key}")
        datasets = self.experiments[name].ordering
        shared = [each for each in datasets if other.scorer in source.result_names_of(each)]
        if not shared:
            raise ValueError(
                f"{key}: '{other.experiment}' tests '{other.scorer}' on no dataset of this "
                "experiment. Give the datasets the same names in both"
            )
        for dataset in shared:
            ours = datasets[dataset].test_sampling()
            theirs = source.ordering[dataset].test_sampling()
            if differing := [setting for setting in ours if ours[setting] != theirs[setting]]:
                raise ValueError(
                    f"{key}: '{dataset}' has other test documents in '{other.experiment}'. Give it "
                    f"the same `{differing[0]}` in both"
                )
