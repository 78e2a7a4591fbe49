"""Copy a model, and fit the weights of thorough mode on dev data."""

from sentorder.pipeline.job import folder, run
from sentorder.reranking.settings import RerankSettings, ThoroughSettings
from sentorder.reranking.thorough_fitting import fit_thorough

model = folder(snakemake.input.model)
splits = list(map(folder, snakemake.input.dev))
rerank = RerankSettings.from_rule_params(snakemake.params.rerank)
run(snakemake, fit_thorough, model, splits, rerank, ThoroughSettings(**snakemake.params.settings))
