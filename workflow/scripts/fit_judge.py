from sentorder.pipeline.job import folder, run
from sentorder.reranking.judge_training import fit_judge
from sentorder.reranking.settings import RerankSettings

settings = RerankSettings.of_job(snakemake.params.settings)
run(snakemake, fit_judge, folder(snakemake.input.model), folder(snakemake.input.lessons), settings)
