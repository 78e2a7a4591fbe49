from pathlib import Path

from sentorder.parts import join
from sentorder.pipeline.job import run

name = f"{snakemake.wildcards.kind}.parquet"
run(snakemake, join, name, [Path(piece, name) for piece in snakemake.input.pieces])
