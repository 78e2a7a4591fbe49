from pathlib import Path

from sentorder.evaluation.writing import write_summaries, write_titles
from sentorder.pipeline.job import run

params, given = snakemake.params, snakemake.input
inputs = Path(given.splits, f"{params.split}.parquet"), Path(given.model)
if given.transitions:
    run(snakemake, write_summaries, *inputs, Path(*given.transitions), params.settings.value)
else:
    run(snakemake, write_titles, *inputs, params.settings.value, params.caps["max_k"])
