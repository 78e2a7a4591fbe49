"""The tables of titles and summaries."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd

from sentorder.corpora.documents import COUNTS_FORMAT
from sentorder.evaluation.metrics import evaluate
from sentorder.evaluation.significance import bootstrap_interval, paired_differences, paired_test
from sentorder.generation.graphs import RESTORED_ORDERS
from sentorder.generation.rouge import ROUGE_TYPES
from sentorder.report.published import FEWSUM, TITLE_CONVERGENCE, TITLE_RESULTS
from sentorder.report.rendering.table import Table, make_frame
from sentorder.report.selection.run import SelectionRun, rouge_fractions

Row = dict[str, Any]

TIME_COLUMNS = ("mean_seconds", "median_seconds", "median_cpu_seconds", "median_first_hit_seconds")
FORMATS = {
    **dict.fromkeys(TIME_COLUMNS, ".2g"),
    **{f"{kind}{end}": ".4f" for kind in ROUGE_TYPES for end in ("", "_low", "_high")},
    **{f"published_{kind}": ".4f" for kind in ROUGE_TYPES},
    **dict.fromkeys(("difference", "low", "high"), "+.4f"),
    "p": ".4f",
}
BASELINES = {"titles": "tf_idf", "summaries": "lead"}
# The paired tests of what the commands write, as (decoder, baseline).
COMMAND_TESTS = (
    ("reranked", "exact"),
    ("reranked", "composed"),
    ("reranked_default_length", "exact_default_length"),
)

COMMAND_NOTE = (
    "Composed is the best path in the graph that the title or summarize command builds. Reranked "
    "is the language model's choice among the best few paths. The setting max_k does not cap its "
    "default length."
)
DECODER_NOTE = (
    "Optimal is the percentage of graphs on which a decoder matched a proved optimum, and Proved "
    "the percentage on which it gave the proof itself. The times of ILP and Exact include the "
    "proof, and that of Color-coding includes all its runs. The time to the first hit stops at "
    "the first run that finds the optimum, as the published times do. Intervals are 95% bootstrap "
    "intervals."
)
TASK_NOTES = {
    "titles": "The length k is the number of content words in the reference title, except in "
    "rows with the model's default length. TF-IDF is the top k words in the order of the text. "
    "Oracle is the reference without the words that the text lacks. Published figures are from "
    "Deshpande, Barzilay and Karger's talk, on their textbook and their machine.",
    "summaries": "Lead is the first sentence of the first k documents, and Lead of each that of "
    "every document. Oracle picks k sentences greedily by ROUGE-L against the references. "
    "Published figures are from Brazinskas, Lapata and Titov, whose FewSum is abstractive.",
}
TEST_NOTE = (
    "Difference is the decoder minus the baseline. p is two-sided, from a paired randomization "
    "test."
)
DROPPED_NOTE = (
    "Too short counts the sections with fewer words than min_words. Leaked ones are also in the "
    "test split."
)
CONVERGENCE_NOTE = (
    "The number of runs after which color-coding has found the optimum of 90% and of 100% of the "
    "graphs. The least beam width, found by bisection, solves every graph, and one less does not."
)
SWEEP_NOTE = (
    "Times on the largest graphs, for each path length k. A decoder is dropped once it fails to "
    "finish most of them."
)
ORDER_NOTE = (
    "The sentences of each human summary are shuffled, and then ordered by the transition scores. "
    "A random order has a tau of 0."
)


def selection_tables(runs: list[SelectionRun]) -> Iterator[Table]:
    """Yield every table but that of the claims."""
    by_task: dict[str, list[SelectionRun]] = {}
    for run in runs:
        by_task.setdefault(run.task, []).append(run)
    yield build_table("selection", "Every selection decoder", runs, decoder_rows, DECODER_NOTE)
    for task, task_runs in by_task.items():
        note = f"{TASK_NOTES[task]} {DECODER_NOTE}"
        table = build_table(task, task.capitalize(), task_runs, rows_beside_published, note)
        if any(run.has_command_outputs for run in task_runs):
            table.notes.append(COMMAND_NOTE)
        yield table
    for name, title, rows_of, note in (
        ("selection_by_k", "Selection decoders by k", rows_by_k, DECODER_NOTE),
        ("selection_significance", "Paired tests", significance_rows, TEST_NOTE),
        ("selection_dropped", "Sources read and dropped", dropped_rows, DROPPED_NOTE),
        ("convergence", "Color-coding convergence", convergence_rows, CONVERGENCE_NOTE),
        ("time_by_k", "Time against k", sweep_rows, SWEEP_NOTE),
    ):
        yield build_table(name, title, runs, rows_of, note)
    if summaries := by_task.get("summaries"):
        title = "Restoring human summaries"
        yield build_table("summary_order", title, summaries, summary_order_rows, ORDER_NOTE)


def build_table(
    name: str,
    title: str,
    runs: list[SelectionRun],
    rows_of: Callable[[SelectionRun], Iterable[Row]],
    note: str,
) -> Table:
    """Return a table with the rows that `rows_of` gives for each dataset."""
    rows = make_frame({"dataset": run.name} | row for run in runs for row in rows_of(run))
    return Table(name, title, rows, [note], FORMATS, sources=[run.description for run in runs])


def summarize_outputs(rows: pd.DataFrame) -> Row:
    """Return the times, ROUGE-L and optimality of some outputs. A baseline has only ROUGE-L."""
    is_decoder = rows["seconds"].notna().all()
    summary = {
        "mean_seconds": rows["seconds"].mean(),
        "median_seconds": rows["seconds"].median() if is_decoder else None,
        "rouge_l": rows["rouge_l"].mean(),
        "optimal_percent": 100 * rows["found"].mean() if is_decoder else None,
        "graphs": len(rows),
    }
    if is_decoder:
        first_hits = rows["hit_seconds"].dropna()
        summary |= {
            "proved_percent": 100 * rows["optimal"].mean(),
            "timeouts": int(rows["timed_out"].sum()),
            "refusals": int(rows["refused"].sum()),
            "median_cpu_seconds": rows["cpu_seconds"].median(),
            "median_first_hit_seconds": first_hits.median() if len(first_hits) else None,
        }
    return summary


def decoder_rows(run: SelectionRun) -> Iterator[Row]:
    """Yield each decoder's summary, with every ROUGE score and its bootstrap interval."""
    for decoder, rows in run.outputs.groupby("decoder", sort=False):
        row = {"decoder": decoder} | summarize_outputs(rows)
        bounds = bootstrap_interval(
            rouge_fractions(rows), run.settings.resamples, run.settings.seed
        )
        for kind, (low, high) in zip(ROUGE_TYPES, bounds.T, strict=True):
            row |= {kind: rows[kind].mean(), f"{kind}_low": low, f"{kind}_high": high}
        yield row


def rows_beside_published(run: SelectionRun) -> Iterator[Row]:
    """Yield each decoder's main figures with the published ones, and then methods we lack."""
    published = dict(TITLE_RESULTS) if run.task == "titles" else {}
    for name, scores in FEWSUM.get(run.published_as or "", {}).items():
        published[name] = dict(zip(ROUGE_TYPES, scores, strict=True))
    times = ["mean_seconds", "median_seconds", "median_first_hit_seconds"]
    rouges = ["rouge_l"] if run.task == "titles" else list(ROUGE_TYPES)
    columns = ["decoder", *times, "optimal_percent", "timeouts", *rouges]
    for summary in decoder_rows(run):
        row = {column: summary.get(column) for column in columns}
        row["rouge_l_interval"] = f"[{summary['rouge_l_low']:.3f}, {summary['rouge_l_high']:.3f}]"
        yield row | as_published(published.pop(summary["decoder"], {}))
    for name, figures in published.items():
        yield {"decoder": name} | as_published(figures)


def as_published(figures: Row) -> Row:
    """Prefix each column name with `published_`."""
    return {f"published_{column}": value for column, value in figures.items()}


def rows_by_k(run: SelectionRun) -> Iterator[Row]:
    """Yield each decoder's summary for each k, without baselines and `exact_default_length`."""
    decoded = run.outputs.dropna(subset="seconds").query("decoder != 'exact_default_length'")
    for k, same_length in decoded.groupby("k"):
        for decoder, rows in same_length.groupby("decoder", sort=False):
            yield {"k": k, "decoder": decoder} | summarize_outputs(rows)


def significance_rows(run: SelectionRun) -> Iterator[Row]:
    """Yield the paired tests of each ROUGE score, between decoders and their baselines."""
    pairs = [("exact", BASELINES[run.task]), ("exact", "select_then_order"), *COMMAND_TESTS]
    for decoder, baseline in pairs:
        rows = run.rows_of(decoder)
        if rows.empty:
            continue
        gains = paired_differences(rouge_fractions(rows), rouge_fractions(run.rows_of(baseline)))
        means = gains[:, 0].mean(axis=0)
        low, high, p = paired_test(gains, run.settings.resamples, run.settings.seed)
        for i, kind in enumerate(ROUGE_TYPES):
            yield {
                "baseline": baseline,
                "metric": kind,
                "difference": means[i],
                "low": low[i],
                "high": high[i],
                "p": p[i],
                "decoder": decoder,
            }


def dropped_rows(run: SelectionRun) -> Iterator[Row]:
    """Yield how many sources each split read, dropped and kept."""
    for split, counts in COUNTS_FORMAT.read_json(run.measured / "counts.json")["splits"].items():
        yield {"split": split} | counts


def convergence_rows(run: SelectionRun) -> Iterator[Row]:
    """Yield the runs and the beam width that solve the graphs, beside the published ones."""
    row = {
        "runs_for_90": run.runs_for(90),
        "theory_runs_for_90": run.runs_for(90, "theory"),
        "runs_for_100": run.runs_for(100),
        "least_beam_width": run.sweeps["least_width"],
    }
    yield row | as_published(TITLE_CONVERGENCE if run.task == "titles" else {})


def sweep_rows(run: SelectionRun) -> Iterator[Row]:
    """Yield each decoder's measured time for each path length."""
    yield from run.sweeps["time_by_k"]


def summary_order_rows(run: SelectionRun) -> Iterator[Row]:
    """Yield how well the transition scores restore the order of the human summaries."""
    orders = RESTORED_ORDERS.read_json(run.measured / "restored.json")["orders"]
    metrics = evaluate(orders) if max(map(len, orders)) > 1 else {}
    yield {name: metrics.get(name) for name in ("documents", "skipped", "pmr", "acc", "tau")}
