"""Fit the weights of the summary model."""

from sentorder.generation.settings import SummaryGraphSettings
from sentorder.generation.summaries.training import train
from sentorder.pipeline.job import folder, run

splits = folder(snakemake.input.train)
transitions = folder(snakemake.input.transitions)
run(snakemake, train, splits, transitions, SummaryGraphSettings(**snakemake.params.settings))
