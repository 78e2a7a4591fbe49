"""Fit the weights of the summary model."""

from sentorder.generation.settings import SummaryGraphs
from sentorder.generation.summaries.training import train
from sentorder.pipeline.job import folder, run

splits = folder(snakemake.input.train)
transitions = folder(snakemake.input.transitions)
run(snakemake, train, splits, transitions, SummaryGraphs(**snakemake.params.settings))
