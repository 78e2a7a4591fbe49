"""Evaluate `check` and `insert` on one split of a dataset."""

from sentorder.evaluation.mending import measure_mending
from sentorder.mending.settings import MendSettings
from sentorder.pipeline.job import folder, path, run

model = folder(snakemake.input.model)
split = path(snakemake.input.split)
params = snakemake.params
settings = MendSettings(**params.settings)
run(snakemake, measure_mending, model, split, settings, params.rerank, params.thorough)
