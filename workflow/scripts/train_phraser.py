"""Train the model that picks a phrase from a text as its title."""

from sentorder.generation.titles.phrase_training import train
from sentorder.pipeline.job import path, run
from sentorder.reranking.settings import RerankSettings

settings = RerankSettings.from_rule_params(snakemake.params.settings)
run(snakemake, train, path(snakemake.input.train), settings)
