from pathlib import Path

from sentorder.evaluation.judging import fit_judge
from sentorder.pipeline.job import run

model, lessons = Path(snakemake.input.model), Path(snakemake.input.lessons)
run(snakemake, fit_judge, model, lessons, snakemake.params.settings.value)
