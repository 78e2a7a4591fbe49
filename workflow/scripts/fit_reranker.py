from pathlib import Path

from sentorder.pipeline.job import run

model, splits = Path(snakemake.input.model), Path(snakemake.input.splits)
stage = "sentorder.evaluation.reranking:fit_reranker"
run(snakemake, stage, model, splits, snakemake.params.settings.value)
