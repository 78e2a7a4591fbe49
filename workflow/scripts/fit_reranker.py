"""Copy a model, and fit its reranker on dev data."""

from sentorder.pipeline.job import folder, run
from sentorder.reranking.fitting import fit_reranker
from sentorder.reranking.settings import RerankSettings

model = folder(snakemake.input.model)
splits = folder(snakemake.input.dev)
settings = RerankSettings.from_rule_params(snakemake.params.settings)
run(snakemake, fit_reranker, model, splits, settings, folder(snakemake.input.ready))
