"""Compute a model's scores for one part of a split."""

from sentorder.pipeline.job import folder, path, run
from sentorder.scoring.settings import ScoreSettings
from sentorder.scoring.stage import score_split

documents = path(snakemake.input.split)
model = folder(snakemake.input.model)
settings = ScoreSettings(**snakemake.params.settings)
part = int(snakemake.wildcards.part) - 1  # the wildcard counts from 1
run(snakemake, score_split, documents, model, settings, part)
