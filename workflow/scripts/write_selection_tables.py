from sentorder.pipeline.history import history_of
from sentorder.pipeline.job import run
from sentorder.report.provenance import caption_of
from sentorder.report.selection.section import write_selection

history, _ = history_of(snakemake.input)
run(snakemake, write_selection, snakemake.params.runs, caption_of(history))
