from sentorder.pipeline.history import history_of
from sentorder.pipeline.job import folder, run
from sentorder.report.ordering.section import write_ordering
from sentorder.report.provenance import caption_of

texts = {folder(file).name: file for file in snakemake.input.texts}
datasets = [each | {"split_file": texts.get(each["name"])} for each in snakemake.params.runs]
history, _ = history_of(snakemake.input)
run(snakemake, write_ordering, datasets, caption_of(history))
