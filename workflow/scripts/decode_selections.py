"""Run every selection decoder on a dataset's graphs."""

from sentorder.evaluation.selecting import decode_graphs
from sentorder.evaluation.settings import SelectSettings
from sentorder.pipeline.job import path, run

run(
    snakemake,
    decode_graphs,
    path(snakemake.input.graphs),
    SelectSettings(**snakemake.params.settings),
)
