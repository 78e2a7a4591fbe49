from sentorder.evaluation.reranking import fit_reranker
from sentorder.pipeline.job import folder, run
from sentorder.reranking.settings import Reranking

settings = Reranking.of_job(snakemake.params.settings)
run(snakemake, fit_reranker, folder(snakemake.input.model), folder(snakemake.input.dev), settings)
