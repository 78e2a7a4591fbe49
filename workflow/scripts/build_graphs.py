from pathlib import Path

from sentorder.pipeline.job import run

params = snakemake.params
inputs = Path(snakemake.input.splits, f"{params.split}.parquet"), Path(snakemake.input.model)
if params.scorer:
    transitions = Path(*snakemake.input.transitions), params.scorer
    run(snakemake, "sentorder.generation.summaries.cases:write_graphs", *inputs, *transitions)
else:
    run(snakemake, "sentorder.generation.titles.cases:write_graphs", *inputs, **params.caps)
