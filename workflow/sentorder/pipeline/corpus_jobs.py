"""The jobs that fetch a corpus, and the files that they and users' folders provide."""

import csv
from pathlib import Path

from sentorder.corpora.formats import READERS
from sentorder.errors import InputError
from sentorder.pipeline.inputs import Input, local_input
from sentorder.pipeline.job import Job, Output
from sentorder.pipeline.sources import PACKAGE
from sentorder.settings import File, Settings

FIRST_SEEN = Path("data/first-seen")
MANIFESTS = PACKAGE / "corpora" / "manifests"


def split_job(
    settings: Settings, name: str, function: str, splits: tuple[str, ...], **arguments: object
) -> Job:
    corpus_name = settings.chosen.datasets[name].corpus
    corpus = settings.corpora[corpus_name]
    files = {
        role: local_input(settings.local_folder, file.local)
        if file.local
        else Output(download_job(settings, corpus_name), file.stored_name)
        for role, file in corpus.files.items()
    }
    reader = READERS[corpus.format]
    return Job(
        "prepare",
        f"split_{name}",
        function,
        {"name": Input(name), "reader": reader, "files": files, "options": corpus.options}
        | arguments,
        settings.data / "corpora" / "splits" / name,
        (*(f"{split}.parquet" for split in splits), "counts.json"),
        modules=(reader,),
    )


def download_job(settings: Settings, corpus: str) -> Job:
    listed = settings.corpora[corpus].files.values()
    files = [member for file in listed if not file.local for member in members(file)]
    contents = [[f.stored_name, f.sha256 or f.git_blob or f.url or f.package] for f in files]
    arguments = {
        "files": Input(files, contents),
        "mirror": Input(settings.mirror and settings.mirror.expanduser()),
        "first_seen": Input(FIRST_SEEN),
    }
    return Job(
        "prepare",
        f"download_{corpus}",
        "sentorder.corpora.download:download",
        arguments,
        settings.data / "corpora" / "downloads" / corpus,
        tuple(dict.fromkeys(file.stored_name for file in files)),
        hash_source=False,
        keep=True,
    )


def members(file: File) -> list[File]:
    """Return the file itself or, if it is a folder with a manifest, the files in it."""
    if not file.manifest:
        return [file]
    if not (manifest := MANIFESTS / f"{file.manifest}.csv").is_file():
        raise InputError(f"params.yaml: {manifest} does not exist. Correct `manifest`.")
    return [
        File(name=f"{file.name}/{name}", url=file.url and f"{file.url}/{name}", sha256=sha256)
        for name, sha256 in list(csv.reader(manifest.read_text("utf-8").splitlines()))[1:]
    ]
