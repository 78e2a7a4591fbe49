from pathlib import Path

from sentorder.pipeline.job import run

model, splits = Path(snakemake.input.model), Path(snakemake.input.splits)
stage = "sentorder.evaluation.mending:fit_checker"
run(snakemake, stage, model, splits, snakemake.params.settings.value)
