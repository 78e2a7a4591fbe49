"""The plan of an experiment's models. A model is named by its folder under models/."""

import re
from pathlib import Path
from typing import Any

from sentorder.generation.settings import SummaryGraphs
from sentorder.models.hub import pinned
from sentorder.models.ready import READY_NAME, READY_SCORER
from sentorder.pipeline.plan.corpora import CorpusPlan
from sentorder.pipeline.settings import TRAINED
from sentorder.scoring.scorers import SCORERS

TRIAL_SETTINGS = {"max_documents", "max_words"}


def kind_of(scorer: str) -> str:
    """Return the line of SCORERS behind a name such as `set_seed2`, or none for a user's scores."""
    trained = TRAINED.fullmatch(scorer)
    return trained[1] if trained else ""


def if_folder(source: str) -> list[str]:
    return [source] if source and Path(source).is_dir() else []


class ModelPlan(CorpusPlan):
    def seeds(self, dataset: str) -> tuple[int, ...]:
        """Return the seeds of a dataset's models, if it lists any. The ready model has none."""
        source = self.trained_on(dataset)
        return (self.datasets[source].seeds or self.experiment.train.seeds) if source else ()

    def seeded(self, dataset: str, kind: str) -> dict[int | None, str]:
        """Return the name of each seed's model. The first has the scorer's own."""
        first, *others = self.seeds(dataset) or [None]
        return {first: kind} | {seed: f"{kind}_seed{seed}" for seed in others}

    def scorer_kind(self, scorer: str) -> str:
        return kind_of(scorer)

    def training(self, dataset: str, scorer: str) -> dict[str, Any]:
        """Return the settings that shape a model."""
        chosen = self.experiment.training(dataset, kind_of(scorer))
        settings = chosen.model_dump(mode="json", exclude={"checkpoint_steps"})
        seeds = {name: seed for seed, name in self.seeded(dataset, kind_of(scorer)).items()}
        # A model that starts from this dataset's may have seeds that this one does not list.
        seed = seeds[scorer] if scorer in seeds else int(scorer.rpartition("_seed")[2])
        return settings if seed is None else settings | {"seed": seed}

    def checkpoint_steps(self, dataset: str, scorer: str) -> int:
        return getattr(self.experiment.training(dataset, kind_of(scorer)), "checkpoint_steps", 0)

    def encoder(self, dataset: str, scorer: str) -> str:
        name = self.training(dataset, scorer)["encoder"]
        return pinned(name, self.settings.local_folder) if name else ""

    def encoder_name(self, dataset: str, scorer: str) -> str:
        """Return the encoder's name for display, in characters that a resource may have."""
        return re.sub(r"[^\w./-]", "_", self.encoder(dataset, scorer).partition("@")[0]) or "none"

    def local_encoder(self, dataset: str, scorer: str) -> list[str]:
        return if_folder(self.encoder(dataset, scorer))

    def training_code(self, scorer: str) -> list[str]:
        return [f"{SCORERS[kind_of(scorer)].module}:train"]

    def loading_code(self, scorer: str) -> list[str]:
        return [f"{SCORERS[kind_of(scorer)].module}:load"]

    def trained_on(self, dataset: str) -> str | None:
        """Return the dataset whose model serves this one, or None if the ready model does."""
        is_ready = self.experiment.is_ready_model
        source = dataset if is_ready(dataset) else self.datasets[dataset].model_of or dataset
        return None if is_ready(source) else source

    def trained_scorers(self, dataset: str) -> list[str]:
        """Return the scorers whose models are measured on a dataset."""
        chosen = self.datasets[dataset]
        has_model = chosen.corpus and (chosen.trains or chosen.model_of)
        if not has_model or (self.split == "dev" and self.is_only_tested(dataset)):
            return []
        return self.experiment.scorers if self.trained_on(dataset) else [READY_SCORER]

    def model(self, dataset: str, scorer: str) -> str:
        source = self.trained_on(dataset)
        return f"{source}/{scorer}" if source else f"{READY_NAME}/ready"

    def scoring_model(self, dataset: str, scorer: str) -> list[str]:
        return [self.model(dataset, scorer)] if kind_of(scorer) else []

    def starting_model(self, dataset: str, scorer: str) -> list[str]:
        start = self.datasets[dataset].start_from
        return [self.model(start, scorer)] if start and kind_of(scorer) == READY_SCORER else []

    def is_reranked(self) -> bool:
        return bool(self.experiment.rerank)

    def if_reranked(self, dataset: str) -> list[str]:
        return [dataset] if self.experiment.rerank else []

    def reranking(self) -> dict[str, Any]:
        asked: Any = self.experiment.rerank
        language_model = pinned(asked.language_model, self.settings.local_folder)
        return asked.model_dump(mode="json") | {"language_model": language_model}

    def local_language_model(self) -> list[str]:
        return if_folder(self.reranking()["language_model"]) if self.is_reranked() else []

    def reranking_model(self, dataset: str, scorer: str) -> list[str]:
        """Return the model with a fitted reranker. A user's scores have none."""
        if not kind_of(scorer):
            return []
        if self.experiment.judge:
            return [f"{self.first_user(dataset)}/{scorer}_judging"]
        return [self.unjudged_model(dataset, scorer)]

    def unjudged_model(self, dataset: str, scorer: str) -> str:
        is_fitted = self.experiment.rerank and self.trained_on(dataset)
        return self.model(dataset, scorer) + ("_reranking" if is_fitted else "")

    def first_user(self, dataset: str) -> str:
        """Return the dataset under whose name a shared model is fitted further."""
        ready = (name for name in self.experiment.ordering if not self.trained_on(name))
        return self.trained_on(dataset) or next(ready)

    def mender(self, dataset: str) -> str:
        """Return the scorer that `check` and `insert` are tried with, if there is one."""
        scorers = self.experiment.scorers if self.trained_on(dataset) else [READY_SCORER]
        return next((scorer for scorer in scorers if SCORERS[scorer].is_calibrated), "")

    def mender_code(self, dataset: str) -> list[str]:
        return self.loading_code(self.mender(dataset))

    def unchecked_model(self, dataset: str) -> str:
        return self.reranking_model(dataset, self.mender(dataset))[0]

    def checking_model(self, dataset: str) -> str:
        if (mend := self.experiment.mend) and (mend.fit_on or self.trained_on(dataset)):
            return f"{self.first_user(dataset)}/checking"
        return self.unchecked_model(dataset)

    def checker_splits(self, dataset: str) -> list[str]:
        named = self.experiment.mend.fit_on if self.experiment.mend else ()
        return list(map(self.uncapped, named or [dataset]))

    def checker_fitting(self) -> dict[str, Any]:
        mend: Any = self.experiment.mend
        return mend.model_dump(mode="json", exclude=TRIAL_SETTINGS)

    def mending_trials(self) -> dict[str, Any]:
        mend: Any = self.experiment.mend
        return mend.model_dump(include=TRIAL_SETTINGS)

    def transitions(self, dataset: str) -> list[str]:
        """Return the ordering model that joins a summary's sentences. Titles have none."""
        chosen = self.datasets[dataset]
        is_summaries = chosen.task == "summaries"
        return [self.model(chosen.ordering_model, chosen.scorer)] if is_summaries else []

    def transitions_code(self, dataset: str) -> list[str]:
        return self.loading_code(self.datasets[dataset].scorer) if self.transitions(dataset) else []

    def summary_graphs(self, dataset: str) -> dict[str, Any]:
        return SummaryGraphs.part_of(self.datasets[dataset]).model_dump()

    def graph_caps(self, dataset: str) -> dict[str, int | None]:
        return self.datasets[dataset].model_dump(include={"max_vertices", "max_k"})

    def writing_model(self, dataset: str) -> str:
        if self.task(dataset) == "summaries":
            return f"{dataset}/summaries.json"
        return f"_phrasers/{dataset}/phrases.json"
