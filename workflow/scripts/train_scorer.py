"""Train one scorer on one dataset."""

from importlib import import_module

from sentorder.models.hub import absolute_source
from sentorder.pipeline.job import folder, run
from sentorder.scoring.scorers import SCORERS
from sentorder.scoring.training import train_scorer

params = snakemake.params
values = dict(params.settings)
# This is a resource and not a param, because changing it must not retrain the model.
if steps := snakemake.resources.checkpoint_steps:
    values["checkpoint_steps"] = steps
settings = import_module(SCORERS[params.kind].module).Settings(**values)
splits = folder(snakemake.input.train)
start = folder(snakemake.input.start)
run(snakemake, train_scorer, params.kind, splits, absolute_source(params.encoder), settings, start)
