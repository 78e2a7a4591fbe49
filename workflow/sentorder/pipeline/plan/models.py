"""The plan of an experiment's models: which are trained, with what settings, and who uses each."""

import re
from pathlib import Path
from typing import Any

from sentorder.generation.settings import SummaryGraphSettings
from sentorder.models.hub import pin_source
from sentorder.models.ready import READY_NAME, READY_SCORER
from sentorder.pipeline.plan.corpora import CorpusPlan
from sentorder.pipeline.scorer_settings import without_seed
from sentorder.reranking.settings import ThoroughSettings
from sentorder.scoring.scorers import SCORERS

# The keys of `mend` that affect how `check` and `insert` are measured, and not how they are fitted.
MEND_MEASUREMENT_KEYS = {"max_documents", "max_words"}


def folder_input(source: str) -> list[str]:
    """Return a pretrained model as an input of a rule if it is a local folder, or else nothing."""
    return [source] if source and Path(source).is_dir() else []


class ModelPlan(CorpusPlan):
    """The inputs and params of the rules that train, fit or load a model.

    A model is named by its folder under models/, such as `nips/albert_seed2`. There, the wildcard
    `scorer` is `albert_seed2`, the scorer's `name` is `albert`, and its `kind`, a key of SCORERS,
    is `pair`. Methods whose names end in `_code` return modules for `code_of`.
    """

    def seeds(self, dataset: str, name: str) -> tuple[int, ...]:
        """Return the seeds of a scorer's models: () if none is listed, or for the ready model.

        The dataset's list takes precedence over the scorer's, and that over the experiment's.
        """
        source = self.training_dataset(dataset)
        if not source:
            return ()
        scorer_seeds = self.experiment.scorers[name].section.seeds
        return self.datasets[source].seeds or scorer_seeds or self.experiment.train.seeds

    def scorers_by_seed(self, dataset: str, name: str) -> dict[int | None, str]:
        """Return the wildcard `scorer` of each seed: `name` for the first, then `<name>_seed<n>`.

        If no seed is listed, the only key is None.
        """
        first, *others = self.seeds(dataset, name) or [None]
        return {first: name} | {seed: f"{name}_seed{seed}" for seed in others}

    def scorer_kind(self, scorer: str) -> str:
        """Return the key of SCORERS for a name such as `set_seed2`, or "" for a user's scores."""
        name = without_seed(scorer)
        if name in self.experiment.scorers:
            return self.experiment.scorers[name].kind
        return name if name == READY_SCORER else ""

    def training_settings(self, dataset: str, scorer: str) -> dict[str, Any]:
        """Return the training settings that affect a model's weights, including its seed."""
        name = without_seed(scorer)
        config = self.experiment.training_settings(dataset, name)
        settings = config.model_dump(mode="json", exclude={"checkpoint_steps"})
        if scorer != name:
            settings["seed"] = int(scorer.rpartition("_seed")[2])
        elif seeds := self.seeds(dataset, name):
            settings["seed"] = seeds[0]
        return settings

    def checkpoint_steps(self, dataset: str, scorer: str) -> int:
        """Return the training steps between checkpoints, or 0 if the scorer saves none."""
        config = self.experiment.training_settings(dataset, without_seed(scorer))
        return getattr(config, "checkpoint_steps", 0)

    def encoder(self, dataset: str, scorer: str) -> str:
        """Return the pretrained encoder as a folder or `name@commit`, or "" if there is none."""
        name = self.training_settings(dataset, scorer)["encoder"]
        return pin_source(name, self.settings.local_folder) if name else ""

    def encoder_label(self, dataset: str, scorer: str) -> str:
        """Return the encoder's name for display, in the characters that a resource may contain."""
        name = self.encoder(dataset, scorer).partition("@")[0]
        return re.sub(r"[^\w./-]", "_", name) or "none"

    def local_encoder(self, dataset: str, scorer: str) -> list[str]:
        """Return the encoder's folder, or nothing if it is not local."""
        return folder_input(self.encoder(dataset, scorer))

    def training_code(self, scorer: str) -> list[str]:
        """Return the `module:function` that trains a scorer, as a list for `code_of`."""
        return [f"{SCORERS[self.scorer_kind(scorer)].module}:train"]

    def loading_code(self, scorer: str) -> list[str]:
        """Return the `module:function` that loads a trained scorer, as a list for `code_of`."""
        return [f"{SCORERS[self.scorer_kind(scorer)].module}:load"]

    def training_dataset(self, dataset: str) -> str | None:
        """Return the dataset that a dataset's models are trained on: None for the ready model."""
        return self.experiment.training_dataset(dataset)

    def trained_scorers(self, dataset: str) -> list[str]:
        """Return the names of the scorers whose models are tested on a dataset's scored split."""
        config = self.datasets[dataset]
        has_model = config.corpus and (config.trains_models or config.model_of)
        if not has_model or (self.split == "dev" and self.is_test_only(dataset)):
            return []
        return self.experiment.scorers_of(dataset)

    def model(self, dataset: str, scorer: str) -> str:
        """Return the model that scores a dataset, as it was trained, with nothing fitted on top."""
        source = self.training_dataset(dataset)
        return f"{source}/{scorer}" if source else f"{READY_NAME}/ready"

    def scoring_model(self, dataset: str, scorer: str) -> list[str]:
        """Return the model that scores a dataset, or nothing for a user's own scores."""
        return [self.model(dataset, scorer)] if self.scorer_kind(scorer) else []

    def starting_model(self, dataset: str, scorer: str) -> list[str]:
        """Return the model of the dataset's `start_from`, if any. Only the set scorer has one."""
        start = self.datasets[dataset].start_from
        if start and self.scorer_kind(scorer) == READY_SCORER:
            return [self.model(start, scorer)]
        return []

    def ready_ancestor(self, dataset: str, scorer: str) -> list[str]:
        """Return the ready model if a dataset's model is fine-tuned from it, or else nothing."""
        is_set_model = self.scorer_kind(scorer) == READY_SCORER
        if is_set_model and self.experiment.descends_from_ready_model(dataset):
            return [self.model(READY_NAME, scorer)]
        return []

    def is_reranked(self) -> bool:
        """Return whether the experiment has a `rerank` section."""
        return bool(self.experiment.rerank)

    def dataset_if_reranked(self, dataset: str) -> list[str]:
        """Return the dataset, or nothing if the experiment has no `rerank` section."""
        return [dataset] if self.experiment.rerank else []

    def rerank_settings(self) -> dict[str, Any]:
        """Return the `rerank` settings, with the language model as a folder or `name@commit`."""
        rerank: Any = self.experiment.rerank
        language_model = pin_source(rerank.language_model, self.settings.local_folder)
        return rerank.model_dump(mode="json") | {"language_model": language_model}

    def rerank_precision(self) -> str:
        """Return the precision in which the reranker's jobs run their models."""
        return self.rerank_settings()["precision"]

    def judge_settings(self) -> dict[str, Any]:
        """Return the training settings that affect the judge's weights."""
        judge: Any = self.experiment.judge
        return judge.train.model_dump(mode="json", exclude={"checkpoint_steps"})

    def judge_checkpoint_steps(self) -> int:
        """Return the training steps between the judge's checkpoints."""
        judge: Any = self.experiment.judge
        return judge.train.checkpoint_steps

    def local_language_model(self) -> list[str]:
        """Return the folder of the reranker's language model, or nothing if it is not local."""
        if not self.is_reranked():
            return []
        return folder_input(self.rerank_settings()["language_model"])

    def is_thorough(self) -> bool:
        """Return whether the experiment has a `thorough` section."""
        return bool(self.experiment.thorough)

    def thorough_settings(self) -> dict[str, Any]:
        """Return the `thorough` settings with a pinned language model, or {} if there are none."""
        thorough = self.experiment.thorough
        if not thorough:
            return {}
        language_model = pin_source(thorough.language_model, self.settings.local_folder)
        return thorough.model_dump(mode="json") | {"language_model": language_model}

    def local_language_models(self) -> list[str]:
        """Return the folders of the reranker's language model and thorough mode's, if local."""
        larger_model = self.thorough_settings().get("language_model", "")
        return [*self.local_language_model(), *folder_input(larger_model)]

    def thorough_splits(self, dataset: str) -> list[str]:
        """Return the split folders to fit thorough mode on: those of `fit_on`, or the dataset's."""
        datasets = self.thorough_settings()["fit_on"] or [dataset]
        return [self.uncapped_folder(name) for name in datasets]

    def reranking_model(self, dataset: str, scorer: str) -> list[str]:
        """Return the model with all that is fitted for ordering, or nothing for a user's scores.

        The ready model keeps its own thorough mode if the section `thorough` changes no setting.
        """
        if not self.scorer_kind(scorer):
            return []
        thorough = self.experiment.thorough
        if thorough and (self.training_dataset(dataset) or thorough != ThoroughSettings()):
            return [f"{self.model_owner(dataset)}/{scorer}_thorough"]
        return [self.model_before_thorough(dataset, scorer)]

    def model_before_thorough(self, dataset: str, scorer: str) -> str:
        """Return the model with its fitted reranker and judge, if any."""
        if self.experiment.judge:
            return f"{self.model_owner(dataset)}/{scorer}_judging"
        return self.model_before_judge(dataset, scorer)

    def model_before_judge(self, dataset: str, scorer: str) -> str:
        """Return the model with its fitted reranker, if any. The ready model already has one."""
        model = self.model(dataset, scorer)
        if self.experiment.rerank and self.training_dataset(dataset):
            return f"{model}_reranking"
        return model

    def model_owner(self, dataset: str) -> str:
        """Return the dataset whose folder holds the fitted copies of this dataset's model.

        That is the dataset it was trained on or, for the ready model, the first that uses it.
        """
        if source := self.training_dataset(dataset):
            return source
        return next(name for name in self.experiment.ordering if not self.training_dataset(name))

    def mending_scorer(self, dataset: str) -> str:
        """Return the first calibrated scorer, which `check` and `insert` use, or "" if none is."""
        names = self.experiment.scorers_of(dataset)
        return next((name for name in names if SCORERS[self.scorer_kind(name)].is_calibrated), "")

    def mending_code(self, dataset: str) -> list[str]:
        """Return `loading_code` for the scorer that `check` and `insert` use."""
        return self.loading_code(self.mending_scorer(dataset))

    def model_before_checker(self, dataset: str) -> str:
        """Return the model that `fit_checker` starts from, with any fitted reranker and judge."""
        return self.reranking_model(dataset, self.mending_scorer(dataset))[0]

    def checking_model(self, dataset: str) -> str:
        """Return the model with everything fitted, including `check` if there is a `mend` section.

        For the ready model, `check` is refitted only if `mend.fit_on` names datasets.
        """
        mend = self.experiment.mend
        if mend and (mend.fit_on or self.training_dataset(dataset)):
            return f"{self.model_owner(dataset)}/checking"
        return self.model_before_checker(dataset)

    def checker_splits(self, dataset: str) -> list[str]:
        """Return the split folders to fit `check` on: those of `mend.fit_on`, or the dataset's."""
        mend = self.experiment.mend
        datasets = mend.fit_on if mend and mend.fit_on else [dataset]
        return [self.uncapped_folder(name) for name in datasets]

    def checker_settings(self) -> dict[str, Any]:
        """Return the `mend` settings that affect how `check` is fitted."""
        mend: Any = self.experiment.mend
        return mend.model_dump(mode="json", exclude=MEND_MEASUREMENT_KEYS)

    def mending_measurement_settings(self) -> dict[str, Any]:
        """Return the `mend` settings that affect how `check` and `insert` are measured."""
        mend: Any = self.experiment.mend
        return mend.model_dump(include=MEND_MEASUREMENT_KEYS)

    def transition_model(self, dataset: str) -> list[str]:
        """Return the model that scores transitions between summary sentences. Titles have none."""
        config = self.datasets[dataset]
        if config.task != "summaries":
            return []
        return [self.model(config.ordering_model, config.scorer)]

    def transition_code(self, dataset: str) -> list[str]:
        """Return `loading_code` for a dataset's transition model, or nothing if it has none."""
        if not self.transition_model(dataset):
            return []
        return self.loading_code(self.datasets[dataset].scorer)

    def summary_graph_settings(self, dataset: str) -> dict[str, Any]:
        """Return the settings of a summaries dataset that say how its graphs are built."""
        return SummaryGraphSettings.extract_from(self.datasets[dataset]).model_dump()

    def graph_caps(self, dataset: str) -> dict[str, int | None]:
        """Return a dataset's `max_vertices` and, for titles, `max_k`, which caps their length."""
        return self.datasets[dataset].model_dump(include={"max_vertices", "max_k"})

    def generation_model_file(self, dataset: str) -> str:
        """Return the model file, under models/, that writes a dataset's summaries or titles."""
        if self.task(dataset) == "summaries":
            return f"{dataset}/summaries.json"
        return f"_phrasers/{dataset}/phrases.json"
