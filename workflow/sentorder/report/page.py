"""An experiment's `report.html` and `metrics.json`, which are assembled from its sections.

A section is what the report says about one task: sentence ordering, or titles and summaries.
"""

from base64 import b64encode
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from sentorder.report.rendering import Origin
from sentorder.support.errors import escape_unprintable
from sentorder.support.storage import FileFormat

if TYPE_CHECKING:
    from sentorder.report.rendering.table import Table

METRICS_FORMAT = FileFormat("metrics", 2)
SECTION = FileFormat("report section", 2)
SECTION_FILE = "section.json"
# The keys of a section whose lists are concatenated for the page.
LIST_KEYS = ("findings", "claims", "tables", "samples", "samples_note", "generated")
# The tables that the page shows expanded. The others start collapsed.
MAIN_TABLES = ("table3_all", "comparison", "additions", "titles", "summaries")
CAPTIONS = {
    "indexing_leak": "Kendall's tau of each decoder under three numberings of the same sentences, "
    "with 95% intervals. If a decoder's three marks differ, the numbering affects its output.",
    "accuracy_by_length": "The percentage of sentences in the correct position, by document "
    "length, with 95% intervals. Rare lengths are pooled. Datasets with too little variation in "
    "length are left out. If that is all of them, each system gets one overall value.",
    "training_convergence": "The loss of each model, and the percentage of dev pairs that it puts "
    "in the right order. Bands are 95% intervals, and a star marks the checkpoint that was kept.",
    "accuracy_by_pairs": "The percentage of dev pairs in the right order, with 95% intervals, "
    "against the number of pairs that each model had been trained on so far.",
    "reliability": "The percentage of exactly correct orders against the model's confidence. A "
    "perfectly calibrated model lies on the diagonal.",
    "color_coding_convergence": "The percentage of graphs whose optimum color-coding has found "
    "after each random coloring, with its 95% interval, and the percentage that theory predicts.",
    "time_by_k": "Median decoding time on the largest graphs, by path length k.",
    "cost_by_colors": "With more colors, a run is more likely to succeed but takes longer. The "
    "dotted line marks the number of colors that the decoder uses.",
}


def write_section(
    out: Path, origin: Origin, tables: list["Table"], examples: list["Table"], **content: Any
) -> None:
    """Write one task's tables, and a `section.json` with everything that the page shows of it.

    `examples` quote corpus text, so they go to a folder that git ignores.
    """
    for table in tables:
        table.write(out / "tables", origin)
    for table in examples:
        table.write(out / "examples", origin)
    written = sorted(path.relative_to(out).as_posix() for path in out.glob("*/*"))
    content["tables"] = [table_for_page(table) for table in tables]
    content["generated"] = [table_for_page(table) for table in examples]
    content["files"] = [name for name in written if not name.startswith("resume/")]
    SECTION.write_json(out / SECTION_FILE, content)


def table_for_page(table: "Table") -> dict[str, Any]:
    """Return a table as the plain values that the template `page.html` renders."""
    notes = [*table.all_notes(), *table.sources]
    content = {"name": table.name, "title": table.title, "notes": notes}
    if layout := table.layout:
        return content | {
            "cells": [layout.header],
            "groups": layout.groups,
            "numeric": layout.numeric_columns(),
        }
    return content | {"cells": table.cells(), "numeric": table.numeric_columns()}


def write_page(
    out: Path,
    results: Path,
    heading: dict[str, str],
    sections: list[dict[str, Any]],
    split: str,
    origin: str,
) -> None:
    """Write `report.html`, with its figures embedded, and `metrics.json`.

    `results` is the folder that holds the sections' figures.
    """
    metrics = {task: values for section in sections for task, values in section["metrics"].items()}
    METRICS_FORMAT.write_json(out / "metrics.json", {"split": split} | metrics)
    lists = {
        key: [item for section in sections for item in section.get(key, ())] for key in LIST_KEYS
    }
    written = {name for section in sections for name in section["files"]}
    figures = [
        (b64encode((results / f"figures/{name}.png").read_bytes()).decode(), caption)
        for name, caption in CAPTIONS.items()
        if f"figures/{name}.png" in written
    ]
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    page = template.render(
        **heading,
        **lists,
        origin=origin,
        main_tables=[table for table in lists["tables"] if table["name"] in MAIN_TABLES],
        other_tables=[table for table in lists["tables"] if table["name"] not in MAIN_TABLES],
        figures=figures,
    )
    (out / "report.html").write_text(escape_unprintable(page), encoding="utf-8")
