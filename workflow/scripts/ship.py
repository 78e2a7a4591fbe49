from pathlib import Path

from sentorder.models.ready import READY
from sentorder.pipeline.job import logged
from sentorder.report.shipping import ship

given, notes = snakemake.input, snakemake.params.notes
table = Path(given.tables, "tables/reranking.csv")
logged(snakemake, ship, READY, Path(given.model), Path(given.mix), table, notes)
