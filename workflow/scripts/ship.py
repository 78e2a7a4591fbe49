from pathlib import Path

from sentorder.models.card import copy_model
from sentorder.models.ready import READY
from sentorder.pipeline.job import logged
from sentorder.report.shipping import ship

given, notes = snakemake.input, snakemake.params.notes
if given.get("mix"):
    table = Path(given.tables, "tables/reranking.csv")
    logged(snakemake, ship, READY, Path(given.model), Path(given.mix), table, notes)
else:
    logged(snakemake, copy_model, READY, Path(given.model), {})
