from sentorder.generation.titles.phraser_training import train
from sentorder.pipeline.job import path, run
from sentorder.reranking.settings import RerankSettings

run(snakemake, train, path(snakemake.input.train), RerankSettings.of_job(snakemake.params.settings))
