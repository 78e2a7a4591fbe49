"""Draw one training set from several datasets."""

from sentorder.corpora.mixture import mix_datasets
from sentorder.corpora.settings import Mixture
from sentorder.pipeline.job import folder, run

mixture = Mixture(**snakemake.params.mixture)
sources = dict(zip(mixture.documents, map(folder, snakemake.input.sources), strict=True))
held_out = list(map(folder, snakemake.input.held_out))
is_for_judge = snakemake.wildcards.dataset == "_judge"
run(snakemake, mix_datasets, sources, held_out, mixture, from_the_end=is_for_judge)
