"""Rerank the candidate orders of each document in a split with a language model."""

from sentorder.evaluation.reranking import rerank_scores
from sentorder.evaluation.settings import DecodeSettings
from sentorder.pipeline.job import folder, path, run
from sentorder.reranking.settings import RerankSettings, ThoroughSettings

thorough = snakemake.params.thorough
run(
    snakemake,
    rerank_scores,
    path(snakemake.input.scores),
    path(snakemake.input.split),
    folder(snakemake.input.model),
    RerankSettings.from_rule_params(snakemake.params.settings),
    DecodeSettings(**snakemake.params.decoding),
    ThoroughSettings(**thorough) if thorough else None,
)
