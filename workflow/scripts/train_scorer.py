from importlib import import_module

from sentorder.models.hub import absolute
from sentorder.pipeline.job import folder, run
from sentorder.scoring.scorers import SCORERS
from sentorder.scoring.training import train_scorer

params = snakemake.params
chosen = dict(params.settings)
# It changes no model, so it is not a param.
if steps := snakemake.resources.checkpoint_steps:
    chosen["checkpoint_steps"] = steps
settings = import_module(SCORERS[params.kind].module).Settings(**chosen)
splits = folder(snakemake.input.train)
start = folder(snakemake.input.start)
run(snakemake, train_scorer, params.kind, splits, absolute(params.encoder), settings, start)
