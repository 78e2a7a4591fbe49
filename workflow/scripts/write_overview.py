"""Write results/README.md."""

from sentorder.pipeline.job import job_logging, path
from sentorder.report.overview.page import overview

page = path(snakemake.output.page)
with job_logging(snakemake):
    page.write_text(overview(page.parent, snakemake.params.notes), "utf-8")
