from pathlib import Path

from sentorder.corpora.split import split_corpus
from sentorder.corpora.split_sources import split_clusters, split_sections
from sentorder.pipeline.job import run

params = snakemake.params
files = {role: file.value for role, file in params.reading["files"].items()}
corpus = snakemake.wildcards.dataset, params.reading["reader"], files, params.reading["options"]
if params.task == "ordering":
    tests = [Path(splits, "test.parquet") for splits in snakemake.input.other_tests]
    checks = {"trained": params.trained, "expected": params.reading["documents"]}
    checks["tolerance"] = params.reading["documents_tolerance"] or 0.0
    run(snakemake, split_corpus, *corpus, params.sampling, params.test_only, tests, **checks)
elif params.task == "titles":
    run(snakemake, split_sections, *corpus, params.sampling)
else:
    run(snakemake, split_clusters, *corpus)
