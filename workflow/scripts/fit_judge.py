from sentorder.evaluation.judging import fit_judge
from sentorder.pipeline.job import folder, run
from sentorder.reranking.settings import Reranking

settings = Reranking.of_job(snakemake.params.settings)
run(snakemake, fit_judge, folder(snakemake.input.model), folder(snakemake.input.lessons), settings)
