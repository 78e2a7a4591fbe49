"""`results/README.md`: the experiments side by side, from the tables that they published."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentorder.report.names import percent
from sentorder.report.ordering.paper_layout import OVERALL
from sentorder.report.page import CAPTIONS
from sentorder.report.provenance import PROVENANCE, PROVENANCE_FILE
from sentorder.report.published import SIZES, published_results
from sentorder.report.rendering.escaping import markdown_text
from sentorder.report.rendering.layout import Cell, Group, Layout
from sentorder.report.rendering.table import ABSENT, markdown_grid
from sentorder.report.verdicts import HOLDS, MATCHES, RULE

INTRODUCTION = (
    "`snakemake --cores all` makes `bert`, `published` and `writing` from the shipped scores, and "
    "then this page. [Results](../docs/results.md) has the methods, and what the figures mean."
)
TABLE_3 = (
    "Keswani and Jhamtani (INLG 2021). Each cell is documents exactly right (%) / Kendall's tau, "
    "from one seed. B-TSort is under the reverse numbering, as in the paper. Training is the share "
    "of the paper's training pairs that the classifier saw. Each experiment's `replication` table "
    "has the intervals, and says how its data differs from the paper's."
)
PAPERS = {"BerTSP": "claims_ordering", "randomized decoding": "claims_selection"}
PLOTS = ("training_convergence", "color_coding_convergence")

Row = dict[str, str]


@dataclass(frozen=True)
class Published:
    """One experiment's folder under results/."""

    folder: Path

    @property
    def provenance(self) -> dict[str, Any]:
        file = self.folder / PROVENANCE_FILE
        return PROVENANCE.read_json(file) if file.exists() else {}

    @property
    def is_citable(self) -> bool:
        return bool(record := self.provenance) and record["settings"]["score"]["split"] == "test"

    def rows(self, table: str) -> list[Row]:
        file = self.folder / "tables" / f"{table}.csv"
        lines = file.read_text("utf-8").splitlines() if file.exists() else []
        return list(csv.DictReader(lines))

    def link(self, path: str) -> str:
        return f"[`{self.folder.name}`]({self.folder.name}/{path})"


def overview(results: Path, notes: dict[str, str]) -> str:
    """Figures are taken only from runs on test data whose origin is on record."""
    experiments = {Published(results / name): note for name, note in notes.items()}
    citable = [experiment for experiment in experiments if experiment.is_citable]
    parts = ["# Results", INTRODUCTION, "## BerTSP's Table 3, and ours", TABLE_3]
    parts += [table_3(citable), "## Verdicts", RULE]
    parts += [*verdicts(citable), "## Convergence", *plots(citable)]
    parts += ["## Experiments", "\n".join(map(entry, experiments, experiments.values()))]
    return "\n\n".join(parts) + "\n"


def table_3(experiments: list[Published]) -> str:
    groups: list[Group] = []
    for dataset, sizes in SIZES.items():
        theirs = (published_results()[dataset, "all", *method[1:]] for method in OVERALL)
        figures = (f"{row['pmr']:.1f} / {row['tau']:.2f}" for row in theirs)
        paper = ["the paper", "its own", "bert-base-uncased", f"{sizes['test']:,}", "100%"]
        lines = [[*paper, *figures, ABSENT]]
        lines += [line for each in experiments for line in replications(each, dataset)]
        groups.append((dataset, [list(map(Cell, line)) for line in lines]))
    header = ["Source", "Test set", "Model", "Documents", "Training"]
    header += [*(name for name, *_ in OVERALL), "Our own method"]
    return markdown_grid(Layout(header, groups, [], labels=3))


def replications(experiment: Published, paper_dataset: str) -> Iterator[list[str]]:
    rows = [row for row in experiment.rows("replication") if row["published_as"] == paper_dataset]
    for dataset, row in {row["dataset"]: row for row in rows}.items():
        by_decoder = {each["decoder"]: each for each in rows if each["dataset"] == dataset}
        share = row["training_percent"]
        yield [
            *(experiment.folder.name, row["label"], row["model"], f"{int(row['documents']):,}"),
            percent(float(share)) if share else ABSENT,
            *(headline(by_decoder.get(decoder)) for _, decoder, _ in OVERALL),
            f"{headline(row, 'own_')} ({row['own_method']})",
        ]


def headline(row: Row | None, prefix: str = "") -> str:
    return f"{float(row[prefix + 'pmr']):.1f} / {float(row[prefix + 'tau']):.3f}" if row else ABSENT


def verdicts(experiments: list[Published]) -> Iterator[str]:
    for paper, table in PAPERS.items():
        for experiment in experiments:
            if rows := [row for row in experiment.rows(table) if row["model"]]:
                yield f"### On {paper}, from {experiment.link(f'tables/{table}.md')}"
                yield markdown_grid(claims_by_dataset(rows))


def claims_by_dataset(rows: list[Row]) -> Layout:
    claims: dict[str, list[Cell]] = {}
    for row in rows:
        is_reproduced = {row["direction"], row["size"]} - {""} <= {HOLDS, MATCHES}
        cell = Cell(row["verdict"], bold=is_reproduced and bool(row["ours"]))
        claims.setdefault(row["claim"], []).append(cell)
    header = ["Claim", *(row["dataset"] for row in rows if row["claim"] == rows[0]["claim"])]
    lines = [[Cell(claim), *cells] for claim, cells in claims.items()]
    return Layout(header, [("", lines)], [], labels=len(header))


def plots(experiments: list[Published]) -> Iterator[str]:
    for name in PLOTS:
        path = f"figures/{name}.png"
        for experiment in (each for each in experiments if (each.folder / path).exists()):
            yield f"From {experiment.link('figures/')}. {CAPTIONS[name]}"
            yield f"![{name.replace('_', ' ')}]({experiment.folder.name}/{path})"


def entry(experiment: Published, note: str) -> str:
    # A note's simple spans of code stay so. All else in it is text.
    note = re.sub(r"\\`([\w -]+)\\`", r"`\1`", markdown_text(note))
    name = experiment.folder.name
    if origin := experiment.provenance.get("summary"):
        record = f"[Provenance]({name}/{PROVENANCE_FILE})"
        return f"- {experiment.link('tables/')}: {note} {record}: {markdown_text(origin)}"
    if (experiment.folder / "tables").is_dir():
        return f"- {experiment.link('tables/')}: {note} **Its provenance is not on record.**"
    return f"- `{name}`: {note} **It has no results here.**"
