from sentorder.evaluation.lessons import read_lessons
from sentorder.pipeline.job import folder, run
from sentorder.reranking.settings import Reranking

settings = Reranking.of_job(snakemake.params.settings)
run(snakemake, read_lessons, folder(snakemake.input.model), folder(snakemake.input.train), settings)
