from pathlib import Path

from sentorder.pipeline.job import run

params, given = snakemake.params, snakemake.input
scores, documents = (
    Path(given.scores, "scores.parquet"),
    Path(given.splits, f"{params.split}.parquet"),
)
model = Path(*given.model) if given.model else None
stage = "sentorder.evaluation.reranking:rerank_scores"
run(snakemake, stage, scores, documents, model, params.settings.value, params.decoding.value)
