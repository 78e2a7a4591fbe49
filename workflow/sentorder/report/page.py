"""`report.html`, one page that needs no other file, and `metrics.json`: both from the sections."""

from base64 import b64encode
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from sentorder.support.errors import printable
from sentorder.support.storage import FileFormat

if TYPE_CHECKING:
    from sentorder.report.rendering.table import Table

METRICS_FILE = FileFormat("metrics", 2)
SECTION = FileFormat("report section", 2)
SECTION_FILE = "section.json"
LISTS = ("findings", "tables", "samples", "samples_note", "generated")
CLAIMS = ("claims_ordering", "claims_selection")
OPEN_TABLES = ("table3_all", "additions", "seeds", "seed_gains", "titles", "summaries")
CAPTIONS = {
    "indexing_leak": "Each decoder under three numberings of the same sentences. Where a decoder's "
    "three marks differ, the numbering reaches its answer.",
    "accuracy_by_length": "The share of sentences put in their right place, by the length of the "
    "document. Rare lengths are pooled.",
    "training_convergence": "Each model's loss, and its accuracy on dev. The dotted line marks the "
    "checkpoint that was kept, and the star is on the measure that picked it.",
    "reliability": "How often an order is exactly right, against the model's confidence in it. On "
    "the diagonal, confidence can be taken at its word.",
    "color_coding_convergence": "The share of graphs whose optimum color-coding has found, after "
    "each random colouring, beside the share that theory expects.",
    "time_by_k": "Median time on the largest graphs, as the length of the path is forced up.",
    "cost_by_colors": "More colours make a run likelier to succeed, and dearer. The dotted line is "
    "the number that the decoder takes.",
}


def write_section(
    out: Path, origin: str, tables: list["Table"], quoted: list["Table"], **content: Any
) -> None:
    """Write one task's tables, and what the page shows of it. `quoted` tables hold corpus text."""
    for folder, group in (("tables", tables), ("examples", quoted)):
        for table in group:
            table.write(out / folder, origin)
    grids = {"tables": list(map(shown, tables)), "generated": list(map(shown, quoted))}
    written = sorted(path.relative_to(out).as_posix() for path in out.glob("*/*"))
    listed = {"files": [name for name in written if not name.startswith("resume/")]}
    SECTION.write_json(out / SECTION_FILE, content | grids | listed)


def shown(table: "Table") -> dict[str, Any]:
    content = {"name": table.name, "title": table.title, "notes": table.shown_notes()}
    if layout := table.layout:
        return content | {
            "cells": [layout.header],
            "groups": layout.groups,
            "numeric": layout.numeric(),
        }
    return content | {"cells": table.cells(), "numeric": table.numeric()}


def write_page(
    out: Path,
    results: Path,
    heading: dict[str, str],
    sections: list[dict[str, Any]],
    split: str,
    origin: str,
) -> None:
    """Write `report.html` and `metrics.json`. `results` is the folder of the sections' files."""
    metrics = {task: values for section in sections for task, values in section["metrics"].items()}
    METRICS_FILE.write_json(out / "metrics.json", {"split": split} | metrics)
    items = {name: [item for s in sections for item in s.get(name, ())] for name in LISTS}
    pictures = {name for section in sections for name in section["files"]}
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    page = template.render(
        **heading,
        **items,
        origin=origin,
        claims=[table for table in items["tables"] if table["name"] in CLAIMS],
        main_tables=[table for table in items["tables"] if table["name"] in OPEN_TABLES],
        other_tables=[t for t in items["tables"] if t["name"] not in OPEN_TABLES + CLAIMS],
        figures=[
            (b64encode((results / f"figures/{name}.png").read_bytes()).decode(), caption)
            for name, caption in CAPTIONS.items()
            if f"figures/{name}.png" in pictures
        ],
    )
    (out / "report.html").write_text(printable(page), encoding="utf-8")
