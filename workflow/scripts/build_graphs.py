from pathlib import Path

from sentorder.generation.summaries import cases as summaries
from sentorder.generation.titles import cases as titles
from sentorder.pipeline.job import run

params, given = snakemake.params, snakemake.input
inputs = Path(given.splits, f"{params.split}.parquet"), Path(given.model)
if given.transitions:
    run(snakemake, summaries.write_graphs, *inputs, Path(*given.transitions))
else:
    run(snakemake, titles.write_graphs, *inputs, **params.caps)
