"""Write an experiment's report.html, metrics.json and provenance.json."""

from pathlib import Path

from sentorder.pipeline.history import history_of
from sentorder.pipeline.job import folder, run
from sentorder.report.page import SECTION, write_page
from sentorder.report.provenance import provenance_summary, remove_outdated, write_provenance


def write(out, params):
    """Write the three files into `out`, and delete tables that the report no longer has."""
    results = folder(snakemake.output.page)
    sections = [SECTION.read_json(Path(file)) for file in snakemake.input.sections]
    history, data = history_of(snakemake.input)
    files = [name for section in sections for name in section["files"]]
    remove_outdated(results, files)
    # The examples are not in git, and only some clones have their text.
    in_git = [name for name in files if not name.startswith("examples/")]
    sources = {"settings": params.settings, "data": data, "models": params.models, "files": in_git}
    write_provenance(out, params.heading["experiment"], history, sources)
    split = params.settings["score"]["split"]
    write_page(out, results, params.heading, sections, split, provenance_summary(history))


run(snakemake, write, snakemake.params)
