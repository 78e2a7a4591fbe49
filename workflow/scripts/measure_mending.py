from pathlib import Path

from sentorder.pipeline.job import run

params, given = snakemake.params, snakemake.input
model, split = Path(given.model), Path(given.splits, f"{params.split}.parquet")
stage = "sentorder.evaluation.mending:measure_mending"
run(snakemake, stage, model, split, params.settings.value, params.rerank)
