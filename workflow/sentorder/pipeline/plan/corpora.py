"""The plan of an experiment's corpora and their splits."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from sentorder.corpora.formats import READERS
from sentorder.corpora.settings import File, Mixture, Sampling, SectionSampling, members
from sentorder.pipeline.code import Code, code_of
from sentorder.pipeline.inputs import Input, encoder_input, local_input
from sentorder.pipeline.settings import OwnResults, Settings

JUDGE = "_judge"  # the name of its mix, which no dataset can have
SCORES_AS_CORPUS = "sentorder.evaluation.external.own_scores"


class CorpusPlan:
    def __init__(self, settings: Settings, name: str, result: Callable[..., str]) -> None:
        """`result(rule, **wildcards)` returns the path of what a job makes."""
        self.settings, self.name, self.result = settings, name, result
        self.experiment, self.split = settings.experiments[name], settings.score.split
        self.datasets: dict[str, Any] = self.experiment.datasets | self.experiment.held_out
        self.local_input, self.encoder_input = cache(local_input), cache(encoder_input)

    def task(self, dataset: str) -> str:
        return self.datasets[dataset].task

    def own_results(self, dataset: str) -> dict[str, OwnResults]:
        chosen = self.datasets[dataset]
        return chosen.scores | chosen.predictions if chosen.task == "ordering" else {}

    def files_of(self, corpus: str) -> dict[str, File]:
        """Here and below, `corpus` may be `dataset.name` for a user's scores or predictions."""
        dataset, _, name = corpus.partition(".")
        if not name:
            return self.settings.corpora[corpus].files
        own = self.own_results(dataset)[name]
        return {"test": own, "dev": own.dev} if own.dev else {"test": own}

    def remote_files(self, corpus: str) -> Input:
        remote = (file for file in self.files_of(corpus).values() if not file.local)
        files = [member for file in remote for member in members(file)]
        return Input(
            files, [[f.stored_name, f.sha256 or f.git_blob or f.url or f.package] for f in files]
        )

    def downloads_of(self, corpus: str) -> list[str]:
        return [self.result("download", corpus=corpus)] if self.remote_files(corpus).value else []

    def paths_of(self, corpus: str) -> dict[str, Input]:
        def path(file: File) -> Input:
            if file.local:
                return self.local_input(self.settings.local_folder, file.local)
            return Input(Path(*self.downloads_of(corpus), file.stored_name), file.stored_name)

        return {role: path(file) for role, file in self.files_of(corpus).items()}

    def corpus_of(self, dataset: str) -> str:
        """A dataset with no corpus has the documents of its first file of scores."""
        chosen = self.datasets[dataset]
        return chosen.corpus or f"{dataset}.{next(iter(chosen.scores))}"

    def downloads(self, dataset: str) -> list[str]:
        return self.downloads_of(self.corpus_of(dataset))

    def reader(self, dataset: str) -> str:
        corpus = self.settings.corpora.get(self.corpus_of(dataset))
        return READERS[corpus.format] if corpus else SCORES_AS_CORPUS

    def reader_code(self, dataset: str) -> Code:
        return code_of(self.reader(dataset))

    def reading(self, dataset: str) -> dict[str, Any]:
        corpus = self.settings.corpora.get(self.corpus_of(dataset))
        files = self.paths_of(self.corpus_of(dataset))
        if not corpus and not self.downloads(dataset):
            from sentorder.evaluation.external.own_scores import documents_digest

            files = {split: Input(f.value, documents_digest(f.value)) for split, f in files.items()}
        names = ("options", "documents", "documents_tolerance")
        facts = {name: getattr(corpus, name, None) for name in names}
        return {"reader": self.reader(dataset), "files": files} | facts

    def sampling(self, dataset: str) -> Sampling | SectionSampling | None:
        """Return how a corpus is split, but for the cap on test."""
        chosen = self.datasets[dataset]
        if chosen.task == "ordering":
            caps = chosen.max_documents.model_copy(update={"test": None})
            return Sampling.part_of(chosen).model_copy(update={"max_documents": caps})
        if chosen.task == "titles":
            return SectionSampling.part_of(chosen).model_copy(update={"max_test": None})
        return None

    def test_cap(self, dataset: str) -> int | None:
        chosen = self.datasets[dataset]
        if chosen.task == "ordering":
            return chosen.max_documents.test
        return chosen.max_test if chosen.task == "titles" else None

    def long_sample(self, dataset: str) -> tuple[int, int] | None:
        """Return how many long documents a capped test set must have, and what counts as long."""
        wanted = getattr(self.datasets[dataset], "min_long_documents", None)
        return (wanted, self.settings.report.long_above) if wanted else None

    def mixture(self, dataset: str) -> Mixture | None:
        return getattr(self.datasets[dataset], "mix", None)

    def uncapped_splits(self, dataset: str) -> str:
        return self.result("mix" if self.mixture(dataset) else "split", dataset=dataset)

    def is_only_tested(self, dataset: str) -> bool:
        """Such a dataset needs no dev split, so none is carved beside a test split that it has."""
        chosen = self.datasets[dataset]
        if chosen.task != "ordering" or chosen.trains:
            return False
        is_mixed = any(dataset in mix.documents for mix in self.experiment.mixtures)
        return not is_mixed and not self.experiment.is_ready_model(chosen.model_of)

    def needs_train(self, dataset: str) -> bool:
        if self.task(dataset) != "ordering":
            return True
        is_ready = self.experiment.is_ready_model(self.datasets[dataset].model_of)
        is_held_out = dataset in self.experiment.held_out
        return bool(self.experiment.scorers) and not is_held_out and not is_ready

    def drawn(self, dataset: str) -> Any:
        return self.experiment.judge if self.is_for_judge(dataset) else self.mixture(dataset)

    def is_for_judge(self, dataset: str) -> bool:
        return dataset == JUDGE

    def mixed_splits(self, dataset: str) -> list[str]:
        return list(map(self.uncapped_splits, self.drawn(dataset).documents))

    def splits_kept_out_of_mix(self, dataset: str) -> list[str]:
        """Titles are tested on 30% of a corpus but for a cap, and a mix cannot spare that much."""
        return [
            self.result("split" if other.task == "ordering" else "cap_test", dataset=name)
            for name, other in self.datasets.items()
            if other.corpus and name not in self.drawn(dataset).documents
        ]

    def other_tests(self, dataset: str) -> list[str]:
        """Whatever learns from a dataset must not find its own test set there."""
        return [
            self.uncapped_splits(name)
            for name, other in self.experiment.ordering.items()
            if dataset
            in (other.model_of, self.datasets.get(other.model_of or "", other).start_from)
        ]
