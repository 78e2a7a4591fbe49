from pathlib import Path

from sentorder.evaluation.selecting import decode_graphs
from sentorder.pipeline.job import run

graphs = Path(snakemake.input.graphs, "graphs.parquet")
run(snakemake, decode_graphs, graphs, snakemake.params.settings)
