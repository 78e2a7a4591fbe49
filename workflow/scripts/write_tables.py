from sentorder.pipeline.job import run
from sentorder.report.stage import TASKS

params = snakemake.params
run(snakemake, TASKS[snakemake.wildcards.task], params.datasets, params.settings)
