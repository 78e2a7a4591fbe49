"""Write the tables and figures of sentence ordering."""

from sentorder.pipeline.history import history_of
from sentorder.pipeline.job import folder, run
from sentorder.report.ordering.section import write_ordering
from sentorder.report.provenance import provenance_caption
from sentorder.report.rendering import Origin

texts = {folder(file).name: file for file in snakemake.input.texts}
datasets = [fields | {"split_file": texts.get(fields["name"])} for fields in snakemake.params.runs]
history, _ = history_of(snakemake.input)
origin = Origin(snakemake.wildcards.experiment, provenance_caption(history))
run(snakemake, write_ordering, datasets, origin)
