from pathlib import Path

from sentorder.pipeline.job import run

params, splits = snakemake.params, Path(snakemake.input.splits)
if params.scorer:
    transitions = Path(*snakemake.input.transitions), params.scorer
    stage = "sentorder.generation.summaries.training:train"
    run(snakemake, stage, splits, *transitions, params.settings)
else:
    run(snakemake, "sentorder.generation.titles.training:train", splits / "train.parquet")
