"""Copy a model, and fit the weights and threshold of `check` on dev data."""

from sentorder.mending.fitting import fit_checker
from sentorder.mending.settings import MendSettings
from sentorder.orderer.orderer import Orderer
from sentorder.pipeline.job import folder, run

model = folder(snakemake.input.model)
splits = list(map(folder, snakemake.input.dev))
settings = MendSettings(**snakemake.params.settings)
run(snakemake, fit_checker, model, splits, settings, Orderer.load, snakemake.params.thorough)
