from pathlib import Path

from sentorder.corpora.mixture import mix_datasets
from sentorder.pipeline.job import run

mixture, given = snakemake.params.mixture, snakemake.input
sources = dict(zip(mixture.documents, map(Path, given.sources), strict=True))
held_out = list(map(Path, given.held_out))
run(snakemake, mix_datasets, sources, held_out, mixture, snakemake.params.from_the_end)
