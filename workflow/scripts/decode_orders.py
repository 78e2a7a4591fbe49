from pathlib import Path

from sentorder.evaluation.ordering import built_in, decode_scores
from sentorder.pipeline.job import run

params, wildcards = snakemake.params, snakemake.wildcards
if wildcards.decoder in params.settings.value.own:
    from sentorder.evaluation.own_decoder import OwnDecoder

    decoder = {wildcards.decoder: OwnDecoder(*params.function.value)}
else:
    decoder = built_in([wildcards.decoder])
scores, part = Path(snakemake.input.scores, "scores.parquet"), int(wildcards.part) - 1
run(snakemake, decode_scores, scores, params.settings.value, part, decoder, [wildcards.indexing])
