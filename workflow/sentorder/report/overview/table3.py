"""The BerTSP paper's Table 3, beside each reproduction of it and our best method."""

from collections.abc import Callable

import pandas as pd

from sentorder.report.names import decoder_name, format_percent, scorer_name
from sentorder.report.ordering.paper_layout import OVERALL
from sentorder.report.overview.experiments import ExperimentResults, Row, our_best_rows
from sentorder.report.published import ENCODER, SIZES, published_results
from sentorder.report.rendering.layout import Cell, Group, Layout
from sentorder.report.rendering.table import ABSENT


def table3_layout(experiments: list[ExperimentResults]) -> Layout:
    """Return the table, with a column for each dataset and a group of rows for each source."""
    groups = [paper_group()]
    if best := our_best_rows(experiments):
        groups.append(our_best_group(best))
    groups += [reproduction_group(each) for each in experiments if each.reproduction]
    return Layout(["PMR / tau", *SIZES], groups, [])


def table_line(name: str, rows: dict[str, Row], text_of: Callable[[Row], str]) -> list[Cell]:
    """Return a line with a cell for each of the paper's datasets, which `rows` may lack."""
    texts = (text_of(rows[dataset]) if dataset in rows else ABSENT for dataset in SIZES)
    return [Cell(name), *map(Cell, texts)]


def format_result(row: Row) -> str:
    """Format a row as "PMR / tau"."""
    return f"{row['pmr']:.1f} / {row['tau']:.3f}"


def format_training(row: Row) -> str:
    """Format a row's percentage of the paper's training, or a dash if it has none."""
    return ABSENT if pd.isna(row["training_percent"]) else format_percent(row["training_percent"])


def paper_group() -> Group:
    """Return the published rows."""
    lines = []
    for name, decoder, numbering in OVERALL:
        rows = {each: published_results()[each, "all", decoder, numbering] for each in SIZES}
        lines.append(table_line(name, rows, lambda row: f"{row['pmr']:.1f} / {row['tau']:.2f}"))
    lines.append(table_line("Test documents", dict(SIZES), lambda sizes: f"{sizes['test']:,}"))
    return f"The paper ({ENCODER})", lines


def our_best_group(best: dict[str, Row]) -> Group:
    """Return the rows of our best method, which may differ between the datasets."""
    by_method: dict[str, dict[str, Row]] = {}
    for dataset, row in best.items():
        method = f"{scorer_name(row['scorer'])}: {decoder_name(row['decoder'])}"
        by_method.setdefault(method, {})[dataset] = row
    lines = [table_line(method, rows, format_result) for method, rows in by_method.items()]
    lines.append(table_line("Test documents", best, lambda row: f"{row['documents']:,}"))
    return "Our best method", lines


def reproduction_group(experiment: ExperimentResults) -> Group:
    """Return the rows of the paper's methods, as one experiment measured them."""
    by_dataset = experiment.reproduction
    lines = []
    for name, decoder, _ in OVERALL:
        rows = {dataset: each[decoder] for dataset, each in by_dataset.items() if decoder in each}
        lines.append(table_line(name, rows, format_result))
    any_rows = {dataset: next(iter(each.values())) for dataset, each in by_dataset.items()}
    lines.append(table_line("Test set", any_rows, lambda row: row["label"]))
    lines.append(table_line("Test documents", any_rows, lambda row: f"{row['documents']:,}"))
    if experiment.training_percents:
        lines.append(table_line("Share of the paper's training", any_rows, format_training))
    models = ", ".join(dict.fromkeys(row["model"] for row in any_rows.values()))
    return f"Our experiment {experiment.name} ({models})", lines
