"""Compute the ROUGE scores of a dataset's titles or summaries."""

from sentorder.evaluation.selection_outcomes import measure_selections
from sentorder.pipeline.job import path, run

run(
    snakemake,
    measure_selections,
    path(snakemake.input.graphs),
    path(snakemake.input.paths),
    path(snakemake.input.written),
    path(snakemake.input.counts),
)
