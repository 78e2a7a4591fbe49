# What params.yaml says of corpora and their splits.

from sentorder.corpora.formats import READERS
from sentorder.corpora.settings import Sampling, SectionSampling, members
from sentorder.pipeline.inputs import local_input

TEXT = ("text/*.py", "inputs/encoding.py", "limits.py")
OWN_FILES = (*TEXT, "inputs/**/*.py", "corpora/readers/own_files.py")
OWN_SCORES = (*OWN_FILES, "corpora/matching.py", "corpora/readers/btsort.py", "scoring/*scores.py")
# The files that a format runs beside its own reader.
FORMAT_CODE = {
    "documents": OWN_FILES,
    "headlines": ("corpora/readers/news.py",),
    "markdown": OWN_FILES,
    "recipes": OWN_FILES,
}
local_input = cache(local_input)


def files_of(source: str) -> dict:
    """`source` is a corpus, or `dataset.name` for a user's scores or predictions."""
    dataset, _, name = source.partition(".")
    if not name:
        return settings.corpora[source].files
    own = own_results(dataset)[name]
    return {"test": own} | ({"dev": own.dev} if own.dev else {})


def remote_files(source: str) -> Input:
    files = [m for file in files_of(source).values() if not file.local for m in members(file)]
    return Input(
        files, [[f.stored_name, f.sha256 or f.git_blob or f.url or f.package] for f in files]
    )


def downloads(source: str) -> list[str]:
    return [result("download", corpus=source)] if remote_files(source).value else []


def paths_of(source: str) -> dict[str, Input]:
    return {
        role: (
            local_input(settings.local_folder, file.local)
            if file.local
            else Input(Path(*downloads(source), file.stored_name), file.stored_name)
        )
        for role, file in files_of(source).items()
    }


def corpus_of(dataset: str) -> str:
    """A dataset with no corpus has the documents of its first file of scores."""
    return datasets[dataset].corpus or f"{dataset}.{next(iter(datasets[dataset].scores))}"


@cache
def reading(dataset: str) -> dict:
    files = paths_of(corpus_of(dataset))
    if corpus := settings.corpora.get(datasets[dataset].corpus):
        return {"reader": READERS[corpus.format], "files": files, "options": corpus.options}
    if not downloads(corpus_of(dataset)):
        from sentorder.scoring.own_scores import documents_digest

        files = {s: Input(f.value, documents_digest(f.value)) for s, f in files.items()}
    return {"reader": "sentorder.scoring.own_scores", "files": files, "options": None}


def reader_code(dataset: str) -> keys.Code:
    corpus = settings.corpora.get(datasets[dataset].corpus)
    borrowed = FORMAT_CODE.get(corpus.format, ()) if corpus else OWN_SCORES
    common = ("corpora/*.py", "!corpora/download.py", "!corpora/matching.py", "!corpora/cap.py")
    common += ("!corpora/mixture.py", *TEXT)
    is_ordering = datasets[dataset].task == "ordering"
    common += ("!corpora/split_sources.py", "!corpora/records.py") if is_ordering else ()
    return code(*common, file_of(reading(dataset)["reader"]), *borrowed)


def sampling(dataset: str) -> Sampling | SectionSampling | None:
    """Return how a corpus is split, but for the cap on test."""
    chosen = datasets[dataset]
    if chosen.task == "ordering":
        caps = chosen.max_documents.model_copy(update={"test": None})
        return Sampling.part_of(chosen).model_copy(update={"max_documents": caps})
    if chosen.task == "titles":
        return SectionSampling.part_of(chosen).model_copy(update={"max_test": None})
    return None


def test_cap(dataset: str) -> int | None:
    chosen = datasets[dataset]
    if chosen.task == "ordering":
        return chosen.max_documents.test
    return chosen.max_test if chosen.task == "titles" else None


def split_of(dataset: str) -> str:
    return result("cap_test", dataset=dataset)


def uncapped_split_of(dataset: str) -> str:
    return result("mix" if getattr(datasets[dataset], "mix", None) else "split", dataset=dataset)


def is_only_tested(dataset: str) -> bool:
    """Other datasets that lack a dev or a test split have it carved from their train split."""
    mixed = [name for d in experiment.ordering.values() if d.mix for name in d.mix.documents]
    source = getattr(datasets[dataset], "model_of", None)
    is_carved = dataset in mixed or experiment.is_ready_model(source)
    return not getattr(datasets[dataset], "trains", True) and not is_carved


def needs_train(dataset: str) -> bool:
    if datasets[dataset].task != "ordering":
        return True
    is_ready = experiment.is_ready_model(datasets[dataset].model_of)
    return bool(experiment.scorers) and dataset not in experiment.held_out and not is_ready


def held_out_of(dataset: str) -> list[str]:
    """Titles are tested on 30% of a corpus but for a cap, and a mix cannot spare that much."""
    return [
        uncapped_split_of(name) if other.task == "ordering" else split_of(name)
        for name, other in datasets.items()
        if other.corpus and name not in datasets[dataset].mix.documents
    ]


def other_tests(dataset: str) -> list[str]:
    """Whatever learns from a dataset must not find its own test set there."""
    return [
        uncapped_split_of(name)
        for name, other in experiment.ordering.items()
        if dataset in (other.model_of, datasets.get(other.model_of, other).start_from)
    ]
