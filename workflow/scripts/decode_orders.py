from pathlib import Path

from sentorder.evaluation.ordering import built_in, decode_scores
from sentorder.pipeline.job import run

params, wildcards = snakemake.params, snakemake.wildcards
own = params.function.value
decoder = {wildcards.decoder: own} if own else built_in([wildcards.decoder])
scores, part = Path(snakemake.input.scores, "scores.parquet"), int(wildcards.part) - 1
run(snakemake, decode_scores, scores, params.settings.value, part, decoder, [wildcards.indexing])
