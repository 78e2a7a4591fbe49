from sentorder.models.ready import READY
from sentorder.orderer.shipping import ship
from sentorder.pipeline.job import folder, logged, path

given = snakemake.input
mixes = {part: [*map(folder, files)] for part in ("scorer", "judge") if (files := given.get(part))}
with logged(snakemake):
    ship(READY, folder(given.model), mixes, path(given.get("table")), snakemake.params.notes)
