from pathlib import Path

from sentorder.pipeline.job import run

params = snakemake.params
files = {role: file.value for role, file in params.reading["files"].items()}
corpus = snakemake.wildcards.dataset, params.reading["reader"], files, params.reading["options"]
if params.task == "ordering":
    tests = [Path(splits, "test.parquet") for splits in snakemake.input.other_tests]
    stage = "sentorder.corpora.split:split_corpus"
    run(snakemake, stage, *corpus, params.sampling, params.test_only, tests, params.trained)
elif params.task == "titles":
    run(snakemake, "sentorder.corpora.split_sources:split_sections", *corpus, params.sampling)
else:
    run(snakemake, "sentorder.corpora.split_sources:split_clusters", *corpus)
