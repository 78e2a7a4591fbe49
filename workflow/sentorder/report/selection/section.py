"""All that the report says of titles and summaries."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import TypeAdapter

from sentorder.generation.rouge import KINDS
from sentorder.report.names import decoder_name
from sentorder.report.page import write_section
from sentorder.report.rendering.figure import Gallery
from sentorder.report.rendering.table import Table
from sentorder.report.selection import figures
from sentorder.report.selection.claims import selection_claims
from sentorder.report.selection.run import SelectionRun
from sentorder.report.selection.tables import BASELINES, comparisons, selection_tables
from sentorder.report.verdicts import gap_in_words

BASELINE_NAMES = {"tf_idf": "top TF-IDF words", "lead": "lead sentences"}
GENERATED_EXAMPLES = 20
QUOTED_METHODS = ("reference", "exact", "reranked", "reranked_default_length")


def write_selection(out: Path, datasets: list[dict[str, Any]], origin: str) -> None:
    runs = TypeAdapter(list[SelectionRun]).validate_python(datasets)
    for draw in (figures.color_coding_convergence, figures.time_by_k, figures.cost_by_colors):
        draw(runs, Gallery(out / "figures", origin))
    write_section(
        out,
        origin,
        [*selection_claims(runs), *selection_tables(runs)],
        list(generated_examples(runs)),
        findings=[(run.title, list(selection_findings(run)), run.description) for run in runs],
        metrics={"selection": {run.name: selection_metrics(run) for run in runs}},
    )


def selection_metrics(run: SelectionRun) -> dict[str, Any]:
    return run.outputs.groupby("decoder")[list(KINDS)].mean().round(4).to_dict("index")


def selection_findings(run: SelectionRun) -> Iterator[str]:
    exact, name = run.of("exact"), BASELINES[run.task]
    test = next(t for t in comparisons(run) if (t["baseline"], t["metric"]) == (name, "rouge_l"))
    yield (
        f"The {len(exact):,} {run.task} reach ROUGE-L {exact['rouge_l'].mean():.3f}, and the "
        f"{BASELINE_NAMES[name]} {run.of(name)['rouge_l'].mean():.3f}: {gap_in_words(test)}."
    )
    milliseconds = {d: 1000 * run.of(d)["seconds"].median() for d in ("exact", "ilp")}
    yield (
        f"{decoder_name('exact')} proves {exact['optimal'].mean():.0%} of the graphs, in a median "
        f"of {milliseconds['exact']:.2f} ms, where the ILP takes {milliseconds['ilp']:,.0f} ms. "
        f"Color-coding finds {run.of('color_coding')['found'].mean():.0%} of the optima."
    )


def generated_examples(runs: list[SelectionRun]) -> Iterator[Table]:
    for task in dict.fromkeys(run.task for run in runs if run.texts):
        rows = [
            {"dataset": run.name, "id": name}
            | {method: text for method, text in texts.items() if method in QUOTED_METHODS}
            for run in runs
            if run.task == task
            for name, texts in list(run.texts.items())[:GENERATED_EXAMPLES]
        ]
        yield Table(task, f"The first {task} of each test split", pd.DataFrame(rows))
