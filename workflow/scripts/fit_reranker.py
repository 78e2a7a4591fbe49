from sentorder.pipeline.job import folder, run
from sentorder.reranking.fitting import fit_reranker
from sentorder.reranking.settings import RerankSettings

settings = RerankSettings.of_job(snakemake.params.settings)
run(snakemake, fit_reranker, folder(snakemake.input.model), folder(snakemake.input.dev), settings)
