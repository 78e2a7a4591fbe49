from pathlib import Path

from sentorder.evaluation.mending import measure_mending
from sentorder.pipeline.job import run

params, given = snakemake.params, snakemake.input
model, split = Path(given.model), Path(given.splits, f"{params.split}.parquet")
run(snakemake, measure_mending, model, split, params.settings.value, params.rerank)
