from pathlib import Path

from sentorder.models.ready import READY
from sentorder.pipeline.job import logged
from sentorder.report.shipping import ship

given = {name: Path(path) for name, path in snakemake.input.items() if name != "force"}
mixes = {part: given[part] for part in ("scorer", "judge") if part in given}
table = given["tables"] / "tables/reranking.csv" if "tables" in given else None
logged(snakemake, ship, READY, given["model"], mixes, table, snakemake.params.notes)
