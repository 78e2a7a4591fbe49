"""Read a corpus, and write its train, dev and test splits for the dataset's task."""

from importlib import import_module
from pathlib import Path

from sentorder.corpora.settings import SectionSplitSettings, SplitSettings
from sentorder.corpora.split import split_corpus
from sentorder.corpora.split_sources import split_clusters, split_sections
from sentorder.pipeline.job import run

params = snakemake.params
reader_settings = params.reading
reader = reader_settings["reader"]
files = {role: Path(file) for role, file in reader_settings["files"].items()}
options = None
if "options" in reader_settings:
    options = import_module(reader).Options(**reader_settings["options"])
corpus_arguments = (snakemake.wildcards.dataset, reader, files, options)
if params.task == "ordering":
    run(
        snakemake,
        split_corpus,
        *corpus_arguments,
        SplitSettings(**params.sampling),
        params.test_only,
        list(map(Path, snakemake.input.other_tests)),
        trained=params.trained,
        expected=reader_settings.get("documents"),
        tolerance=reader_settings.get("documents_tolerance", 0.0),
    )
elif params.task == "titles":
    run(snakemake, split_sections, *corpus_arguments, SectionSplitSettings(**params.sampling))
else:
    run(snakemake, split_clusters, *corpus_arguments)
