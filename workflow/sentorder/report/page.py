"""`report.html`: one page that needs no other file."""

from base64 import b64encode
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from scipy.special import expit

from sentorder.corpora.documents import read_documents
from sentorder.report.examples import NOTE, choose
from sentorder.report.findings import ordering_findings, selection_findings
from sentorder.report.ordering_run import OrderingRun
from sentorder.report.selection_run import SelectionRun
from sentorder.report.table import Table
from sentorder.scoring.scores import read_scores

OPEN_TABLES = ("table3_all", "seeds", "titles", "summaries")
CAPTIONS = {
    "indexing_leak": "Each decoder under three numberings of the same sentences. Where a decoder's "
    "three marks differ, the numbering reaches its answer.",
    "accuracy_by_length": "The share of sentences put in their right place, by the length of the "
    "document. Rare lengths are pooled.",
    "training_convergence": "Loss on training and dev data. The star marks the weights kept.",
    "reliability": "How often an order is exactly right, against the model's confidence in it. On "
    "the diagonal, confidence can be taken at its word.",
    "color_coding_convergence": "The share of graphs whose optimum color-coding has found, after "
    "each random colouring, beside the share that theory expects.",
    "time_by_k": "Median time on the largest graphs, as the length of the path is forced up.",
    "cost_by_colors": "More colours make a run likelier to succeed, and dearer. The dotted line is "
    "the number that the decoder takes.",
}


def write_page(
    out: Path,
    heading: dict[str, str],
    ordering: list[OrderingRun],
    selection: list[SelectionRun],
    tables: list[Table],
    generated: list[Table],
) -> None:
    findings = {run.name: list(ordering_findings(run)) for run in ordering}
    findings |= {run.name: list(selection_findings(run)) for run in selection}
    pictures = {name: out / "figures" / f"{name}.png" for name in CAPTIONS}
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    template = environment.from_string(files(__package__).joinpath("page.html").read_text("utf-8"))
    page = template.render(
        **heading,
        findings=findings,
        provenance=[run.provenance for run in ordering] + [run.provenance for run in selection],
        main_tables=[table for table in tables if table.name in OPEN_TABLES],
        other_tables=[table for table in tables if table.name not in OPEN_TABLES],
        figures=[
            (b64encode(path.read_bytes()).decode(), CAPTIONS[name])
            for name, path in pictures.items()
            if path.exists()
        ],
        samples=[sample for run in ordering for sample in samples(run)],
        samples_note=NOTE,
        generated=generated,
    )
    (out / "report.html").write_text(page, encoding="utf-8")


def samples(run: OrderingRun) -> Iterator[dict[str, Any]]:
    chosen = dict(iter(choose(run).groupby("id", sort=False)))
    texts = {d.id: d.sentences for d in read_documents(run.splits / "test.parquet")}
    heat: dict[str, dict[str, np.ndarray]] = {name: {} for name in chosen}
    for scorer, path in run.scores.items():
        for document in (d for d in read_scores(path) if d.id in chosen):
            gold = np.argsort(document.positions)
            heat[document.id][scorer] = expit(document.terms["precedence"][np.ix_(gold, gold)])
    for name, rows in chosen.items():
        yield {
            "title": f"{run.name}, {name}",
            "sentences": texts[name],
            "heat": heat[name],
            "orders": [
                (row.scorer, row.decoder, list(map(int, row.order.split())))
                for row in rows.itertuples()
            ],
        }
