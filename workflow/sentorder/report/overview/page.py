"""Assemble `results/README.md`: findings, Table 3, plots, claims, and the list of experiments."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sentorder.decoding.decoders import RERANKED
from sentorder.report.overview.experiments import (
    ExperimentResults,
    main_reproduction,
    our_best_rows,
)
from sentorder.report.overview.findings import findings
from sentorder.report.overview.table3 import table3_layout
from sentorder.report.page import CAPTIONS
from sentorder.report.provenance import PROVENANCE_FILE
from sentorder.report.rendering.escaping import join_words, markdown_text
from sentorder.report.rendering.table import markdown_grid
from sentorder.report.verdicts import SUMMARY_NOTE, summarize_claims

INTRODUCTION = (
    "The workflow generates this page from the experiments' tables. PMR (perfect match ratio) is "
    "the percentage of documents that are ordered exactly right, and tau is Kendall's rank "
    "correlation. [Concepts](../docs/concepts.md) defines the other terms, and "
    "[Experiments and results](../docs/results.md) describes the methods."
)
COMPARISON_NOTE = (
    "These comparisons use our 95% intervals. Our test sets are mostly samples or "
    "[other preparations](../docs/data.md) of the paper's, and ACL Anthology abstracts replace AAN."
)
TABLE_3_NOTE = (
    "The paper is Keswani and Jhamtani (INLG 2021). As in the paper, B-TSort is run under the "
    "reverse numbering. Each figure is from one seed."
)
OUTSIDE_DATA_NOTE = (
    "Reranking uses a pretrained language model, which may have seen the test documents."
)
PLOTS = ("training_convergence", "color_coding_convergence")


def overview(results: Path, notes: dict[str, str]) -> str:
    """Return the page for the experiments in `notes`, which has each one's description.

    Figures are taken only from runs on test data that have a provenance.
    """
    experiments = [ExperimentResults(results / name, note) for name, note in notes.items()]
    citable = [experiment for experiment in experiments if experiment.is_citable]
    main = main_reproduction(citable)
    citable.sort(key=lambda experiment: experiment is not main)
    parts = ["# Results", INTRODUCTION]
    if items := [f"- {finding}" for finding in findings(citable)]:
        parts += ["## Findings", "\n".join(items), COMPARISON_NOTE]
    parts += ["## Table 3 of the BerTSP paper, and ours", markdown_grid(table3_layout(citable))]
    parts.append(" ".join([TABLE_3_NOTE, *table3_sources(citable)]))
    if plots := list(plot_paragraphs(citable)):
        parts += ["## Convergence", *plots]
    if claims := list(claims_paragraphs(citable)):
        parts += ["## The papers' claims", SUMMARY_NOTE, *claims]
    parts += ["## Experiments", "\n".join(map(list_item, experiments))]
    return "\n\n".join(parts) + "\n"


def table3_sources(experiments: list[ExperimentResults]) -> Iterator[str]:
    """Yield sentences that link to the full tables behind Table 3."""
    if links := [each.link("tables/replication.md") for each in experiments if each.reproduction]:
        yield f"The intervals and any further test sets are in the tables of {join_words(links)}."
    best = our_best_rows(experiments)
    datasets_by_link = defaultdict(list)
    for dataset, row in best.items():
        datasets_by_link[row["experiment"].link("tables/additions.md")].append(dataset)
    sources = [f"{link} for {join_words(names)}" for link, names in datasets_by_link.items()]
    if sources:
        yield f"Our best method is from {join_words(sources)}."
    if any(row["decoder"] == RERANKED for row in best.values()):
        yield OUTSIDE_DATA_NOTE


def plot_paragraphs(experiments: list[ExperimentResults]) -> Iterator[str]:
    """Yield each convergence plot of the first experiment that has it, and links to the others."""
    for name in PLOTS:
        path = f"figures/{name}.png"
        having = [experiment for experiment in experiments if (experiment.folder / path).exists()]
        if having:
            yield f"![{name.replace('_', ' ')}]({having[0].name}/{path})"
            yield f"{CAPTIONS[name]} {sources_sentence(having, path)}"


def claims_paragraphs(experiments: list[ExperimentResults]) -> Iterator[str]:
    """Yield each paper's claims as the first experiment tested them, and links to the others."""
    for paper, table in (
        ("BerTSP", "claims_ordering"),
        ("Randomized decoding", "claims_selection"),
    ):
        having = [experiment for experiment in experiments if len(experiment.table(table))]
        if having:
            yield f"### {paper}"
            yield markdown_grid(summarize_claims(having[0].table(table)))
            yield sources_sentence(having, f"tables/{table}.md")


def sources_sentence(experiments: list[ExperimentResults], path: str) -> str:
    """Link to the first experiment's file as the source, and to the same file of the others."""
    first, *others = (experiment.link(path) for experiment in experiments)
    sentence = f"This is from {first}."
    return f"{sentence} See also {join_words(others)}." if others else sentence


def list_item(experiment: ExperimentResults) -> str:
    """Return an experiment's entry in the list, with its note and a link to its provenance."""
    # Simple code spans in a note are kept. Everything else is escaped.
    note = re.sub(r"\\`([\w -]+)\\`", r"`\1`", markdown_text(experiment.note))
    if summary := experiment.provenance.get("summary"):
        provenance = f"[Provenance]({experiment.name}/{PROVENANCE_FILE}): {markdown_text(summary)}"
        return f"- {experiment.link('tables/')}: {note} {provenance}"
    if (experiment.folder / "tables").is_dir():
        return f"- {experiment.link('tables/')}: {note} **Its provenance is not on record.**"
    return f"- `{experiment.name}`: {note} **It has no results here.**"
