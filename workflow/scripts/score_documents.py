from pathlib import Path

from sentorder.pipeline.job import run
from sentorder.scoring.stage import score_split

settings, model = snakemake.params.settings, Path(snakemake.input.model)
documents = Path(snakemake.input.splits, f"{settings.split}.parquet")
run(snakemake, score_split, documents, model, settings, int(snakemake.wildcards.part) - 1)
