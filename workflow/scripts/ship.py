from pathlib import Path

from sentorder.models.ready import READY
from sentorder.pipeline.job import logged
from sentorder.report.shipping import ship

given = snakemake.input
mixes = {part: [*map(Path, paths)] for part in ("scorer", "judge") if (paths := given.get(part))}
table = Path(given.tables, "tables/reranking.csv") if given.get("tables") else None
logged(snakemake, ship, READY, Path(given.model), mixes, table, snakemake.params.notes)
