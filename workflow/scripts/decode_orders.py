"""Order one part of a split with a built-in decoder, or with a user's own."""

from pathlib import Path

from sentorder.evaluation.ordering import decode_scores, load_decoders
from sentorder.evaluation.own_decoder import OwnDecoder
from sentorder.evaluation.settings import DecodeSettings
from sentorder.pipeline.job import path, run

name = snakemake.wildcards.decoder
if snakemake.params.own:
    local_folder, function = snakemake.params.own
    decoders = {name: OwnDecoder(Path(local_folder), function)}
else:
    decoders = load_decoders([name])
settings = DecodeSettings(**snakemake.params.settings)
part = int(snakemake.wildcards.part) - 1  # the wildcard counts from 1
run(snakemake, decode_scores, path(snakemake.input.scores), settings, part, decoders)
