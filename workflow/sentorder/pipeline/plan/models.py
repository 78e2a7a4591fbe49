"""The plan of an experiment's models."""

from typing import Any

from sentorder.generation.settings import SummaryGraphs
from sentorder.mending.settings import Beliefs, Mending
from sentorder.models.ready import READY, READY_SCORER
from sentorder.models.settings import Training
from sentorder.pipeline.code import Code, code_of
from sentorder.pipeline.inputs import Input
from sentorder.pipeline.plan.corpora import JUDGE, CorpusPlan
from sentorder.pipeline.settings import TRAINED
from sentorder.reranking.settings import Rerank
from sentorder.scoring.scorers import SCORERS


def kind_of(scorer: str) -> str:
    """Return the line of SCORERS behind a name such as `set_seed2`, or none for a user's scores."""
    trained = TRAINED.fullmatch(scorer)
    return trained[1] if trained else ""


class ModelPlan(CorpusPlan):
    def seeds(self, dataset: str) -> tuple[int, ...]:
        """The ready model has none."""
        source = self.trained_on(dataset)
        return (self.datasets[source].seeds or self.experiment.train.seeds) if source else ()

    def seeded(self, dataset: str, kind: str) -> dict[int | None, str]:
        """Return the name of each seed's model. The first has the scorer's own."""
        first, *others = self.seeds(dataset) or [None]
        return {first: kind} | {seed: f"{kind}_seed{seed}" for seed in others}

    def scorer_kind(self, scorer: str) -> str:
        return kind_of(scorer)

    def training(self, dataset: str, scorer: str) -> Training:
        chosen = self.experiment.training(dataset, kind_of(scorer))
        seeds = {name: seed for seed, name in self.seeded(dataset, kind_of(scorer)).items()}
        # A model that starts from this dataset's may have seeds that this one does not list.
        seed = seeds[scorer] if scorer in seeds else int(scorer.rpartition("_seed")[2])
        return chosen if seed is None else chosen.model_copy(update={"seed": seed})

    def encoder(self, dataset: str, scorer: str) -> Input:
        name = self.training(dataset, scorer).encoder
        return self.encoder_input(name, self.settings.local_folder) if name else Input("")

    def training_code(self, scorer: str) -> Code:
        return code_of(f"{SCORERS[kind_of(scorer)].module}:train")

    def loading_code(self, scorer: str) -> Code:
        return code_of(f"{SCORERS[kind_of(scorer)].module}:load")

    def ready_model(self) -> Input:
        return self.local_input(READY.parent, READY.name)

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
        if source := self.trained_on(dataset):
            return self.result("train_scorer", dataset=source, scorer=scorer)
        return self.result("copy_ready")

    def starting_model(self, dataset: str, scorer: str) -> list[str]:
        start = self.datasets[dataset].start_from
        return [self.model(start, scorer)] if start and kind_of(scorer) == READY_SCORER else []

    def is_reranked(self) -> bool:
        return bool(self.experiment.rerank)

    def reranking(self) -> Input:
        asked: Any = self.experiment.rerank
        found = self.encoder_input(asked.language_model, self.settings.local_folder)
        pinned = asked.model_copy(update={"language_model": found.value})
        return Input(pinned, [found.identity, asked, Rerank()])

    def reranking_model(self, dataset: str, scorer: str) -> list[str]:
        """A user's scores have no model for a reranker."""
        if not kind_of(scorer):
            return []
        if self.experiment.judge:
            return [self.result("fit_judge", dataset=self.first_user(dataset), scorer=scorer)]
        return [self.unjudged_model(dataset, scorer)]

    def unjudged_model(self, dataset: str, scorer: str) -> str:
        """The ready model has its reranker fitted."""
        if self.experiment.rerank and (source := self.trained_on(dataset)):
            return self.result("fit_reranker", dataset=source, scorer=scorer)
        return self.model(dataset, scorer)

    def first_user(self, dataset: str) -> str:
        """Return the dataset under whose name a shared model is fitted further."""
        ready = (name for name in self.experiment.ordering if not self.trained_on(name))
        return self.trained_on(dataset) or next(ready)

    def lesson_splits(self) -> str:
        return self.result("mix", dataset=JUDGE)

    def mender(self, dataset: str) -> str | None:
        """Return the scorer that `check` and `insert` are tried with."""
        scorers = self.experiment.scorers if self.trained_on(dataset) else [READY_SCORER]
        return next((scorer for scorer in scorers if SCORERS[scorer].is_calibrated), None)

    def mender_code(self, dataset: str) -> Code:
        return self.loading_code(self.mender(dataset) or "")

    def unchecked_model(self, dataset: str) -> str:
        return self.reranking_model(dataset, self.mender(dataset) or "")[0]

    def checking_model(self, dataset: str) -> str:
        if (mend := self.experiment.mend) and (mend.fit_on or self.trained_on(dataset)):
            return self.result("fit_checker", dataset=self.first_user(dataset))
        return self.unchecked_model(dataset)

    def checker_splits(self, dataset: str) -> list[str]:
        named = self.experiment.mend.fit_on if self.experiment.mend else ()
        return list(map(self.uncapped_splits, named or [dataset]))

    def checker_fitting(self) -> Input:
        return self.mending_without("max_documents", "max_words")

    def mending_trials(self) -> Input:
        return self.mending_without(*Mending.model_fields.keys() - {"max_documents", "max_words"})

    def mending_without(self, *unread: str) -> Input:
        asked: Any = self.experiment.mend
        return Input(asked, [asked.model_dump(exclude=set(unread)), Beliefs()])

    def transitions(self, dataset: str) -> list[str]:
        """Return the ordering model that joins a summary's sentences. Titles have none."""
        chosen = self.datasets[dataset]
        is_summaries = chosen.task == "summaries"
        return [self.model(chosen.ordering_model, chosen.scorer)] if is_summaries else []

    def transitions_code(self, dataset: str) -> Code | None:
        chosen = self.datasets[dataset]
        return self.loading_code(chosen.scorer) if chosen.task == "summaries" else None

    def summary_graphs(self, dataset: str) -> SummaryGraphs | None:
        chosen = self.datasets[dataset]
        return SummaryGraphs.part_of(chosen) if chosen.task == "summaries" else None

    def graph_caps(self, dataset: str) -> dict[str, int | None]:
        return self.datasets[dataset].model_dump(include={"max_vertices", "max_k"})

    def writing_model(self, dataset: str) -> str:
        rule = "train_selector" if self.task(dataset) == "summaries" else "train_phraser"
        return self.result(rule, dataset=dataset)
