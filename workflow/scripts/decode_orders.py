from pathlib import Path

from sentorder.evaluation.ordering import built_in, decode_scores
from sentorder.evaluation.own_decoder import OwnDecoder
from sentorder.evaluation.settings import DecodeSettings
from sentorder.pipeline.job import path, run

name = snakemake.wildcards.decoder
if snakemake.params.own:
    local_folder, function = snakemake.params.own
    decoder = {name: OwnDecoder(Path(local_folder), function)}
else:
    decoder = built_in([name])
settings = DecodeSettings(**snakemake.params.settings)
part = int(snakemake.wildcards.part) - 1
run(snakemake, decode_scores, path(snakemake.input.scores), settings, part, decoder)
