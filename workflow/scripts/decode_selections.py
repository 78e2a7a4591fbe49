from sentorder.evaluation.selecting import decode_graphs
from sentorder.evaluation.settings import Selecting
from sentorder.pipeline.job import path, run

run(snakemake, decode_graphs, path(snakemake.input.graphs), Selecting(**snakemake.params.settings))
