from pathlib import Path

from sentorder.evaluation.mending import fit_checker
from sentorder.pipeline.job import run

model, splits = Path(snakemake.input.model), list(map(Path, snakemake.input.splits))
run(snakemake, fit_checker, model, splits, snakemake.params.settings.value)
