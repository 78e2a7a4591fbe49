from sentorder.models.ready import READY
from sentorder.pipeline.job import folder, logged, path
from sentorder.report.shipping import ship

given = snakemake.input
mixes = {part: [*map(folder, files)] for part in ("scorer", "judge") if (files := given.get(part))}
with logged(snakemake):
    ship(READY, folder(given.model), mixes, path(given.get("table")), snakemake.params.notes)
