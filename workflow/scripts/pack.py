from sentorder.pipeline.job import logged
from sentorder.pipeline.packing import pack

logged(snakemake, pack, snakemake.params.experiment, snakemake.params.wanted.value)
