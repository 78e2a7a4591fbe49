from pathlib import Path

from sentorder.pipeline.job import run
from sentorder.pipeline.origin import history_of
from sentorder.report.ordering.section import write_ordering
from sentorder.report.provenance import line_of
from sentorder.report.selection.section import write_selection

stage = write_ordering if snakemake.wildcards.task == "ordering" else write_selection
origin = line_of(history_of(map(Path, snakemake.input.results)))
run(snakemake, stage, snakemake.params.datasets, snakemake.params.settings, origin)
