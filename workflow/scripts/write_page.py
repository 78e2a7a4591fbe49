from pathlib import Path

from sentorder.pipeline.inputs import sha256_of
from sentorder.pipeline.job import run
from sentorder.pipeline.origin import history_of
from sentorder.report.page import read_section, write_page
from sentorder.report.provenance import line_of, write_provenance


def write(out, params, sections):
    history = history_of(sections)
    data = {name: sha256_of(file) for name, file in params.data.value.items()}
    sources = {"settings": params.settings, "data": data, "models": params.models}
    write_provenance(out, params.heading["experiment"], history, sources)
    write_page(
        out, params.heading, list(map(read_section, sections)), params.split, line_of(history)
    )


run(snakemake, write, snakemake.params, list(map(Path, snakemake.input.sections)))
