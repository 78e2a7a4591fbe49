"""Write the tables and figures of titles and summaries."""

from sentorder.pipeline.history import history_of
from sentorder.pipeline.job import run
from sentorder.report.provenance import provenance_caption
from sentorder.report.rendering import Origin
from sentorder.report.selection.section import write_selection

history, _ = history_of(snakemake.input)
origin = Origin(snakemake.wildcards.experiment, provenance_caption(history))
run(snakemake, write_selection, snakemake.params.runs, origin)
