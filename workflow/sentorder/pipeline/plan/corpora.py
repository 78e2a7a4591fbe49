"""The plan of an experiment's corpora: which files to download, and how to split and mix them."""

from pathlib import Path
from typing import Any

from sentorder.corpora.formats import READERS
from sentorder.corpora.settings import MANIFEST_FOLDER, File, SectionSplitSettings, SplitSettings
from sentorder.pipeline.code import WORKFLOW_DIR
from sentorder.pipeline.settings import Settings
from sentorder.support.errors import InputError

JUDGE_MIX = "_judge"  # the name of the judge's training mix; no dataset's name can start with "_"
# The reader for a dataset that has no corpus, and takes its documents from a user's scores.
OWN_SCORES_READER = "sentorder.evaluation.external.own_scores"


def relative_to_project(path: Path) -> str:
    """Return a path inside the package relative to the project, so that every clone agrees."""
    return path.relative_to(WORKFLOW_DIR.parent).as_posix()


class CorpusPlan:
    """The inputs and params of the rules in prepare.smk, for one experiment.

    A method that fills in an optional input returns a list of one item or none, so that a rule can
    pass the result to `paths`.
    """

    def __init__(self, settings: Settings, name: str) -> None:
        self.settings = settings
        self.name = name
        self.experiment = settings.experiments[name]
        self.split = settings.score.split  # the split that is scored: "test" or "dev"
        self.data = Path("data", name)
        self.datasets: dict[str, Any] = self.experiment.datasets | self.experiment.held_out

    def task(self, dataset: str) -> str:
        """Return a dataset's task: "ordering", "titles" or "summaries"."""
        return self.datasets[dataset].task

    def own_results(self, dataset: str) -> dict[str, Any]:
        """Return the settings of the user's scores, predictions and replies, by name."""
        config = self.datasets[dataset]
        if config.task != "ordering":
            return {}
        return config.scores | config.predictions | config.replies

    def files_by_role(self, corpus: str) -> dict[str, File]:
        """Return the files of a corpus by their role, such as "train" or "test".

        A corpus named `DATASET.NAME` consists of the user's own results NAME for that dataset.
        """
        dataset, _, name = corpus.partition(".")
        if not name:
            return self.settings.corpora[corpus].files
        results = self.own_results(dataset)[name]
        return {"test": results, "dev": results.dev} if results.dev else {"test": results}

    def remote_files(self, corpus: str) -> list[dict[str, Any]]:
        """Return the settings of each file of a corpus that must be downloaded."""
        # A user's results have further fields, such as a note, which must not cause a download.
        fields = set(File.model_fields)
        remote = (file for file in self.files_by_role(corpus).values() if not file.local)
        return [file.model_dump(include=fields, exclude_none=True) for file in remote]

    def manifest_files(self, corpus: str) -> list[str]:
        """Return the paths of the manifests that list the files in a corpus's folders."""
        names = (file.manifest for file in self.files_by_role(corpus).values())
        return [relative_to_project(MANIFEST_FOLDER / f"{name}.csv") for name in names if name]

    def file_path(self, corpus: str, file: File) -> str:
        """Return where a corpus file is downloaded to, or the path of a local one.

        A local file must exist, and must be inside `local_folder`.
        """
        if not file.local:
            return f"{self.data}/corpora/downloads/{corpus}/{file.stored_name}"
        folder = self.settings.local_folder
        path = folder / file.local
        if not path.absolute().is_relative_to(folder.absolute()) or ".." in Path(file.local).parts:
            raise InputError(
                f"params.yaml: {file.local} is outside `local_folder` ({folder}), so DVC would "
                "not notice an edit. Move it there, or point `local_folder` at its folder."
            )
        if not path.exists():
            raise InputError(
                f"params.yaml: {path} does not exist. Correct `local` or `local_folder`."
            )
        return str(path)

    def corpus_name(self, dataset: str) -> str:
        """Return a dataset's corpus name or, if it has none, `DATASET.<first own scores>`."""
        config = self.datasets[dataset]
        if config.corpus:
            return config.corpus
        first_scores = next(iter(config.scores))
        return f"{dataset}.{first_scores}"

    def corpus_to_download(self, dataset: str) -> list[str]:
        """Return the name of a dataset's corpus, or nothing if all its files are local."""
        corpus = self.corpus_name(dataset)
        return [corpus] if self.remote_files(corpus) else []

    def local_files(self, dataset: str) -> list[str]:
        """Return the paths of the local files of a dataset's corpus."""
        corpus = self.corpus_name(dataset)
        files = self.files_by_role(corpus).values()
        return [self.file_path(corpus, file) for file in files if file.local]

    def corpus_files(self, dataset: str) -> dict[str, str]:
        """Return the path of each file of a dataset's corpus, by its name in the provenance."""
        corpus = self.corpus_name(dataset)
        files = self.files_by_role(corpus).values()
        return {file.local or file.stored_name: self.file_path(corpus, file) for file in files}

    def reader_code(self, dataset: str) -> list[str]:
        """Return the module that reads a dataset's corpus, as a list for `code_of`."""
        corpus = self.settings.corpora.get(self.corpus_name(dataset))
        return [READERS[corpus.format] if corpus else OWN_SCORES_READER]

    def reader_settings(self, dataset: str) -> dict[str, Any]:
        """Return how to read a dataset's corpus: the reader, files, options and expected counts."""
        name = self.corpus_name(dataset)
        files = self.files_by_role(name)
        paths = {role: self.file_path(name, file) for role, file in files.items()}
        settings: dict[str, Any] = {"reader": self.reader_code(dataset)[0], "files": paths}
        if corpus := self.settings.corpora.get(name):
            keys = {"options", "documents", "documents_tolerance"}
            settings |= corpus.model_dump(mode="json", include=keys)
        return settings

    def split_settings(self, dataset: str) -> dict[str, Any]:
        """Return how to split a corpus, without the cap on test, which no model depends on."""
        config = self.datasets[dataset]
        if config.task == "ordering":
            return SplitSettings.extract_from(config).model_dump(
                exclude={"max_documents": {"test"}}
            )
        if config.task == "titles":
            return SectionSplitSettings.extract_from(config).model_dump(exclude={"max_test"})
        return {}

    def test_cap(self, dataset: str) -> int | None:
        """Return the maximum size of a dataset's test split, or None if it has no cap."""
        config = self.datasets[dataset]
        if config.task == "ordering":
            return config.max_documents.test
        return config.max_test if config.task == "titles" else None

    def long_document_quota(self, dataset: str) -> list[int] | None:
        """Return [N, L] if the capped test split needs N documents of more than L sentences."""
        min_documents = getattr(self.datasets[dataset], "min_long_documents", None)
        return [min_documents, self.settings.report.long_above] if min_documents else None

    def mixture(self, dataset: str) -> dict[str, Any] | None:
        """Return the settings of a dataset's mix or of the judge's, or None if it is not a mix."""
        if dataset == JUDGE_MIX:
            mix = self.experiment.judge
        else:
            mix = getattr(self.datasets[dataset], "mix", None)
        return mix.model_dump(exclude={"train"}) if mix else None

    def uncapped_folder(self, dataset: str) -> str:
        """Return the folder, under corpora/, of a dataset's splits before the cap on test."""
        return f"mixed/{dataset}" if self.mixture(dataset) else f"uncapped/{dataset}"

    def is_test_only(self, dataset: str) -> bool:
        """Return whether a dataset is used only for testing, so that it needs no dev split."""
        config = self.datasets[dataset]
        if config.task != "ordering" or config.trains_models:
            return False
        is_in_mix = any(dataset in mix.documents for mix in self.experiment.mixtures)
        return not is_in_mix and not self.experiment.is_ready_model(config.model_of)

    def needs_training_data(self, dataset: str) -> bool:
        """Return whether an empty train or dev split is an error, unless `is_test_only` is true."""
        if self.task(dataset) != "ordering":
            return True
        if dataset in self.experiment.held_out or not self.experiment.training_dataset(dataset):
            return False
        return bool(self.experiment.scorers_of(dataset))

    def mix_sources(self, dataset: str) -> list[str]:
        """Return the datasets that a mix draws its documents from."""
        mix: Any = self.mixture(dataset) or {}
        return list(mix["documents"])

    def splits_excluded_from_mix(self, dataset: str) -> list[str]:
        """Return the split folders of the other datasets, whose dev and test texts a mix avoids.

        Titles and summaries use their capped splits: uncapped ones would exclude too much text.
        """
        return [
            f"uncapped/{name}" if config.task == "ordering" else f"splits/{name}"
            for name, config in self.datasets.items()
            if config.corpus and name not in self.mix_sources(dataset)
        ]

    def other_test_sets(self, dataset: str) -> list[str]:
        """Return the split folders of other datasets whose model is trained on this dataset.

        Such a dataset uses this one's model, or a model that starts from this one's.
        """
        folders = []
        for name, config in self.experiment.ordering.items():
            model_config = self.datasets.get(config.model_of or "", config)
            if dataset in (config.model_of, model_config.start_from):
                folders.append(self.uncapped_folder(name))
        return folders
