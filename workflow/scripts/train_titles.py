"""Train the title model of the randomized decoding paper (Deshpande et al., 2007)."""

from sentorder.generation.titles.training import train
from sentorder.pipeline.job import path, run

run(snakemake, train, path(snakemake.input.train))
