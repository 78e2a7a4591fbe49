from sentorder.evaluation.mending import fit_checker
from sentorder.mending.settings import Mending
from sentorder.pipeline.job import folder, run

model = folder(snakemake.input.model)
splits = list(map(folder, snakemake.input.dev))
run(snakemake, fit_checker, model, splits, Mending(**snakemake.params.settings))
