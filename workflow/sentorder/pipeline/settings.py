"""The top level of `params.yaml`, and the checks across its experiments and corpora.

docs/settings.md explains every key.
"""

import importlib
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from sentorder.corpora.formats import READ_FUNCTIONS, READERS
from sentorder.corpora.settings import Corpus
from sentorder.decoding.decoders import RERANKED, THOROUGH
from sentorder.evaluation.settings import DecodeSettings, ReportSettings, SelectSettings
from sentorder.pipeline.experiment_settings import Experiment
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
            for name, section in ((RERANKED, experiment.rerank), (THOROUGH, experiment.thorough)):
                if section and name in self.decode.own:
                    raise ValueError(f"the name '{name}' under `own` is taken. Choose another")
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
