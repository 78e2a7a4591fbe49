from sentorder.pipeline.job import run
from sentorder.report.ordering.section import write_ordering
from sentorder.report.selection.section import write_selection

stage = write_ordering if snakemake.wildcards.task == "ordering" else write_selection
run(snakemake, stage, snakemake.params.datasets, snakemake.params.settings)
