from pathlib import Path

from sentorder.evaluation.reranking import fit_reranker
from sentorder.pipeline.job import run

model, splits = Path(snakemake.input.model), Path(snakemake.input.splits)
run(snakemake, fit_reranker, model, splits, snakemake.params.settings.value)
