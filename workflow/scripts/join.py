from pathlib import Path

from sentorder.pipeline.job import run
from sentorder.support.parts import join

name = f"{snakemake.wildcards.kind}.parquet"
run(snakemake, join, name, [Path(piece, name) for piece in snakemake.input.pieces])
