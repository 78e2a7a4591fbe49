"""Write results/README.md."""

from sentorder.pipeline.job import logged, path
from sentorder.report.overview.page import overview

page = path(snakemake.output.page)
with logged(snakemake):
    page.write_text(overview(page.parent, snakemake.params.notes), "utf-8")
