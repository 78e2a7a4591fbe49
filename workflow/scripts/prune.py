from sentorder.pipeline.job import logged
from sentorder.pipeline.publishing import prune

logged(snakemake, prune, snakemake.params.wanted.value)
