"""Replace the package's ready model, or parts of it, with an experiment's model."""

from sentorder.models.ready import READY_FOLDER
from sentorder.orderer.shipping import ship
from sentorder.pipeline.job import folder, job_logging, path

inputs = snakemake.input
# The mixes that each newly trained part was trained on. A part that is not new has none.
mixes = {}
for part in ("scorer", "judge"):
    if files := inputs.get(part):
        mixes[part] = [folder(file) for file in files]
with job_logging(snakemake):
    ship(
        READY_FOLDER, folder(inputs.model), mixes, path(inputs.get("table")), snakemake.params.notes
    )
