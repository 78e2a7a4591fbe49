from pathlib import Path

from sentorder.evaluation.reranking import rerank_scores
from sentorder.pipeline.job import run

params, given = snakemake.params, snakemake.input
scores, documents = (
    Path(given.scores, "scores.parquet"),
    Path(given.splits, f"{params.split}.parquet"),
)
model = Path(*given.model) if given.model else None
run(
    snakemake, rerank_scores, scores, documents, model, params.settings.value, params.decoding.value
)
