from pathlib import Path

from sentorder.generation.summaries import training as summaries
from sentorder.generation.titles import training as titles
from sentorder.pipeline.job import run

splits, transitions = Path(snakemake.input.splits), snakemake.input.transitions
if transitions:
    run(snakemake, summaries.train, splits, Path(*transitions), snakemake.params.settings)
else:
    run(snakemake, titles.train, splits / "train.parquet")
