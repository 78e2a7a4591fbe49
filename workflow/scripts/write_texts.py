from pathlib import Path

from sentorder.pipeline.job import run

params, given = snakemake.params, snakemake.input
inputs = Path(given.splits, f"{params.split}.parquet"), Path(given.model)
if given.transitions:
    stage = "sentorder.evaluation.writing:write_summaries"
    run(snakemake, stage, *inputs, Path(*given.transitions), params.settings.value)
else:
    stage = "sentorder.evaluation.writing:write_titles"
    run(snakemake, stage, *inputs, params.settings.value, params.max_k)
