from importlib import import_module
from pathlib import Path

from sentorder.corpora.settings import SectionSplitSettings, SplitSettings
from sentorder.corpora.split import split_corpus
from sentorder.corpora.split_sources import split_clusters, split_sections
from sentorder.pipeline.job import run

params = snakemake.params
reading = params.reading
files = {role: Path(file) for role, file in reading["files"].items()}
options = None
if "options" in reading:
    options = import_module(reading["reader"]).Options(**reading["options"])
corpus = snakemake.wildcards.dataset, reading["reader"], files, options
if params.task == "ordering":
    run(
        snakemake,
        split_corpus,
        *corpus,
        SplitSettings(**params.sampling),
        params.test_only,
        list(map(Path, snakemake.input.other_tests)),
        trained=params.trained,
        expected=reading.get("documents"),
        tolerance=reading.get("documents_tolerance", 0.0),
    )
elif params.task == "titles":
    run(snakemake, split_sections, *corpus, SectionSplitSettings(**params.sampling))
else:
    run(snakemake, split_clusters, *corpus)
