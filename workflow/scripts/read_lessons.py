from pathlib import Path

from sentorder.evaluation.lessons import read_lessons
from sentorder.pipeline.job import run

model, splits = Path(snakemake.input.model), Path(snakemake.input.splits)
run(snakemake, read_lessons, model, splits, snakemake.params.settings.value)
