"""The plan of an experiment's corpora and their splits."""

from pathlib import Path
from typing import Any

from sentorder.corpora.formats import READERS
from sentorder.corpora.settings import MANIFESTS, File, SectionSplitSettings, SplitSettings
from sentorder.pipeline.code import WORKFLOW
from sentorder.pipeline.settings import Settings
from sentorder.support.errors import InputError

JUDGE = "_judge"  # the name of its mix, which no dataset can have
SCORES_AS_CORPUS = "sentorder.evaluation.external.own_scores"


def in_project(path: Path) -> str:
    """Return a path of the package as a rule names it, which is the same in every clone."""
    return path.relative_to(WORKFLOW.parent).as_posix()


class CorpusPlan:
    def __init__(self, settings: Settings, name: str) -> None:
        self.settings = settings
        self.name = name
        self.experiment = settings.experiments[name]
        self.split = settings.score.split
        self.data = Path("data", name)
        self.datasets: dict[str, Any] = self.experiment.datasets | self.experiment.held_out

    def task(self, dataset: str) -> str:
        return self.datasets[dataset].task

    def own_results(self, dataset: str) -> dict[str, Any]:
        chosen = self.datasets[dataset]
        return chosen.scores | chosen.predictions if chosen.task == "ordering" else {}

    def files_of(self, corpus: str) -> dict[str, File]:
        """Return a corpus's files by role. `dataset.name` stands for a user's own results."""
        dataset, _, name = corpus.partition(".")
        if not name:
            return self.settings.corpora[corpus].files
        own = self.own_results(dataset)[name]
        return {"test": own, "dev": own.dev} if own.dev else {"test": own}

    def remote_files(self, corpus: str) -> list[dict[str, Any]]:
        remote = (file for file in self.files_of(corpus).values() if not file.local)
        return [
            file.model_dump(include=set(File.model_fields), exclude_none=True) for file in remote
        ]

    def manifests(self, corpus: str) -> list[str]:
        names = (file.manifest for file in self.files_of(corpus).values())
        return [in_project(MANIFESTS / f"{name}.csv") for name in names if name]

    def path_of(self, corpus: str, file: File) -> str:
        if not file.local:
            return f"{self.data}/corpora/downloads/{corpus}/{file.stored_name}"
        folder = self.settings.local_folder
        path = folder / file.local
        if not path.absolute().is_relative_to(folder.absolute()) or ".." in Path(file.local).parts:
            raise InputError(
                f"params.yaml: {file.local} lies outside `local_folder` ({folder}), where DVC "
                "would miss an edit. Move it there, or point `local_folder` at its folder."
            )
        if not path.exists():
            raise InputError(
                f"params.yaml: {path} does not exist. Correct `local` or `local_folder`."
            )
        return str(path)

    def corpus_of(self, dataset: str) -> str:
        """Return a dataset's corpus. One with none has the documents of its first scores."""
        chosen = self.datasets[dataset]
        return chosen.corpus or f"{dataset}.{next(iter(chosen.scores))}"

    def downloaded_corpus(self, dataset: str) -> list[str]:
        corpus = self.corpus_of(dataset)
        return [corpus] if self.remote_files(corpus) else []

    def local_files(self, dataset: str) -> list[str]:
        corpus = self.corpus_of(dataset)
        return [self.path_of(corpus, file) for file in self.files_of(corpus).values() if file.local]

    def corpus_files(self, dataset: str) -> dict[str, str]:
        """Return the path of each file of a dataset's corpus, by its name in the provenance."""
        corpus = self.corpus_of(dataset)
        files = self.files_of(corpus).values()
        return {file.local or file.stored_name: self.path_of(corpus, file) for file in files}

    def reader_code(self, dataset: str) -> list[str]:
        corpus = self.settings.corpora.get(self.corpus_of(dataset))
        return [READERS[corpus.format] if corpus else SCORES_AS_CORPUS]

    def reading(self, dataset: str) -> dict[str, Any]:
        """Return how a corpus is read: its reader, its files by role, and its checks."""
        name = self.corpus_of(dataset)
        files = {role: self.path_of(name, file) for role, file in self.files_of(name).items()}
        reading = {"reader": self.reader_code(dataset)[0], "files": files}
        if corpus := self.settings.corpora.get(name):
            keys = {"options", "documents", "documents_tolerance"}
            return reading | corpus.model_dump(mode="json", include=keys)
        return reading

    def sampling(self, dataset: str) -> dict[str, Any]:
        """Return how a corpus is split, without the cap on test, which no model depends on."""
        chosen = self.datasets[dataset]
        if chosen.task == "ordering":
            return SplitSettings.part_of(chosen).model_dump(exclude={"max_documents": {"test"}})
        if chosen.task == "titles":
            return SectionSplitSettings.part_of(chosen).model_dump(exclude={"max_test"})
        return {}

    def test_cap(self, dataset: str) -> int | None:
        chosen = self.datasets[dataset]
        if chosen.task == "ordering":
            return chosen.max_documents.test
        return chosen.max_test if chosen.task == "titles" else None

    def long_sample(self, dataset: str) -> list[int] | None:
        """Return how many long documents a capped test set must have, and what counts as long."""
        wanted = getattr(self.datasets[dataset], "min_long_documents", None)
        return [wanted, self.settings.report.long_above] if wanted else None

    def mixture(self, dataset: str) -> dict[str, Any] | None:
        is_judge = dataset == JUDGE
        mix = self.experiment.judge if is_judge else getattr(self.datasets[dataset], "mix", None)
        return mix.model_dump() if mix else None

    def uncapped(self, dataset: str) -> str:
        """Return the folder of a dataset's whole splits, under corpora/."""
        return f"mixed/{dataset}" if self.mixture(dataset) else f"uncapped/{dataset}"

    def is_only_tested(self, dataset: str) -> bool:
        """Say whether a dataset needs no dev split, so that none is carved out of it."""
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

    def mix_sources(self, dataset: str) -> list[str]:
        return list((self.mixture(dataset) or {})["documents"])

    def kept_out_of_mix(self, dataset: str) -> list[str]:
        """Return the other datasets' splits. Uncapped tests of titles would exclude too much."""
        return [
            f"uncapped/{name}" if other.task == "ordering" else f"splits/{name}"
            for name, other in self.datasets.items()
            if other.corpus and name not in self.mix_sources(dataset)
        ]

    def other_tests(self, dataset: str) -> list[str]:
        """Return the splits of the datasets that test a model which has learnt from this one."""
        return [
            self.uncapped(name)
            for name, other in self.experiment.ordering.items()
            if dataset
            in (other.model_of, self.datasets.get(other.model_of or "", other).start_from)
        ]
