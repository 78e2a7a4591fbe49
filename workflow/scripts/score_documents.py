from pathlib import Path

from sentorder.pipeline.job import run
from sentorder.scoring.stage import score_split

params, model = snakemake.params, Path(snakemake.input.model)
documents = Path(snakemake.input.splits, f"{params.settings.split}.parquet")
part = int(snakemake.wildcards.part) - 1
run(snakemake, score_split, documents, model, params.scorer, params.settings, part)
