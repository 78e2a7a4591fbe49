"""Evaluate `check` and `insert` on one split of a dataset."""

from sentorder.evaluation.mending import measure_mending
from sentorder.mending.settings import MendSettings
from sentorder.pipeline.job import folder, path, run

model = folder(snakemake.input.model)
split = path(snakemake.input.split)
settings = MendSettings(**snakemake.params.settings)
run(snakemake, measure_mending, model, split, settings, snakemake.params.rerank)
