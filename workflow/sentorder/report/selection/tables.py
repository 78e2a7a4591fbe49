"""The tables of titles and summaries."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from sentorder.corpora.documents import COUNTS
from sentorder.evaluation.metrics import evaluate
from sentorder.evaluation.significance import difference, interval, paired_test
from sentorder.generation.graphs import RESTORED
from sentorder.generation.rouge import KINDS
from sentorder.report.published import FEWSUM, SLIDES, SLIDES_CONVERGENCE
from sentorder.report.rendering.table import Table, frame
from sentorder.report.selection.run import SelectionRun, rouge_fractions

TIMES = ("mean_seconds", "median_seconds", "median_cpu_seconds", "median_first_hit_seconds")
ROUGES = [f"{kind}{end}" for kind in KINDS for end in ("", "_low", "_high")]
FORMATS = dict.fromkeys(TIMES, ".2g") | dict.fromkeys(ROUGES, ".4f")
FORMATS |= {f"published_{kind}": ".4f" for kind in KINDS}
BASELINES = {"titles": "tf_idf", "summaries": "lead"}
WRITTEN_PAIRS = (
    *(("reranked", "exact"), ("reranked", "composed")),
    ("reranked_default_length", "exact_default_length"),
)
WRITTEN_NOTE = (
    "composed is the best path in the graph that the title or summarize command builds, and "
    "reranked is the language model's choice among the best several. max_k does not cap "
    "reranked_default_length."
)
COMMON_NOTE = (
    "optimal_percent is the share of graphs on which a decoder matched a proved optimum, and "
    "proved_percent the share on which it proved that itself. Times of ilp and exact include the "
    "proof, and that of color_coding all its runs; median_first_hit_seconds stops at the first run "
    "that finds the optimum, as the slides' clock does. Intervals are 95%, by bootstrap."
)
NOTES = {
    "titles": "k is the reference title's number of content words, which is an oracle length; "
    "exact_default_length uses the model's own. tf_idf is the top k words in the text's order. "
    "oracle is the reference without the words that the text lacks. Published figures are from "
    "Deshpande, Barzilay and Karger's slides, on their textbook and their machine.",
    "summaries": "lead is the first sentence of the first k documents, and lead_of_each that of "
    "every document. oracle picks k sentences greedily by ROUGE-L against the references. "
    "Published figures are from Brazinskas, Lapata and Titov, whose FewSum is abstractive.",
}


def selection_tables(runs: list[SelectionRun]) -> Iterator[Table]:
    def table(name: str, title: str, rows_of: Any, note: str, task: str | None = None) -> Table:
        chosen = [run for run in runs if task in (None, run.task)]
        rows = frame({"dataset": run.name} | row for run in chosen for row in rows_of(run))
        notes = [note, *(run.description for run in chosen)]
        notes += [WRITTEN_NOTE] * (name in NOTES and any(run.is_written for run in chosen))
        gains = {"difference": "+.4f", "low": "+.4f", "high": "+.4f", "p": ".4f"}
        return Table(name, title, rows, notes, FORMATS | gains)

    tasks = dict.fromkeys(run.task for run in runs)
    yield table("selection", "Every selection decoder", decoder_rows, COMMON_NOTE)
    for task in tasks:
        yield table(task, task.capitalize(), slide_rows, f"{NOTES[task]} {COMMON_NOTE}", task)
    yield table("selection_by_k", "Selection decoders by k", rows_by_k, COMMON_NOTE)
    note = "difference is the decoder minus the baseline. p is two-sided, by paired randomisation."
    yield table("selection_significance", "Paired tests", comparisons, note)
    note = "too_short counts sections under min_words. leaked ones are also in the test split."
    yield table("selection_dropped", "Sources read and dropped", dropped, note)
    note = (
        "The runs after which color-coding has the optimum of 90% and 100% of the graphs. "
        "least_beam_width, found by bisection, solves every graph where one less does not."
    )
    yield table("convergence", "Color-coding convergence", convergence, note)
    note = "The largest graphs, with k forced. A decoder is dropped once it mostly fails to finish."
    yield table("time_by_k", "Time against k", lambda run: run.sweeps["time_by_k"], note)
    if "summaries" in tasks:
        note = "The human summaries, shuffled and then ordered by the transitions. Chance is tau 0."
        yield table("summary_order", "Restoring human summaries", restored, note, "summaries")


def measure(rows: pd.DataFrame) -> dict[str, Any]:
    decoded = rows["seconds"].notna().all()
    row = {
        "mean_seconds": rows["seconds"].mean(),
        "median_seconds": rows["seconds"].median() if decoded else None,
        "rouge_l": rows["rouge_l"].mean(),
        "optimal_percent": 100 * rows["found"].mean() if decoded else None,
        "graphs": len(rows),
    }
    if decoded:
        first_hits = rows["hit_seconds"].dropna()
        row |= {
            "proved_percent": 100 * rows["optimal"].mean(),
            "timeouts": int(rows["timed_out"].sum()),
            "refusals": int(rows["refused"].sum()),
            "median_cpu_seconds": rows["cpu_seconds"].median(),
            "median_first_hit_seconds": first_hits.median() if len(first_hits) else None,
        }
    return row


def decoder_rows(run: SelectionRun) -> Iterator[dict[str, Any]]:
    for decoder, rows in run.outputs.groupby("decoder", sort=False):
        row = {"decoder": decoder} | measure(rows)
        ends = interval(rouge_fractions(rows), run.settings.resamples, run.settings.seed)
        for kind, (low, high) in zip(KINDS, ends.T, strict=True):
            row |= {kind: rows[kind].mean(), f"{kind}_low": low, f"{kind}_high": high}
        yield row


def slide_rows(run: SelectionRun) -> Iterator[dict[str, Any]]:
    published = dict(SLIDES) if run.task == "titles" else {}
    for name, scores in FEWSUM.get(run.published_as or "", {}).items():
        published[name] = dict(zip(KINDS, scores, strict=True))
    kinds = ["rouge_l"] if run.task == "titles" else list(KINDS)
    columns = ["decoder", *TIMES[:2], TIMES[3], "optimal_percent", "timeouts", *kinds]
    for row in decoder_rows(run):
        ours = {column: row.get(column) for column in columns}
        ours["rouge_l_interval"] = f"[{row['rouge_l_low']:.3f}, {row['rouge_l_high']:.3f}]"
        yield ours | {f"published_{c}": v for c, v in published.pop(row["decoder"], {}).items()}
    for name, theirs in published.items():
        yield {"decoder": name} | {f"published_{column}": v for column, v in theirs.items()}


def rows_by_k(run: SelectionRun) -> Iterator[dict[str, Any]]:
    decoded = run.outputs.dropna(subset="seconds").query("decoder != 'exact_default_length'")
    for k, of_length in decoded.groupby("k"):
        for decoder, rows in of_length.groupby("decoder", sort=False):
            yield {"k": k, "decoder": decoder} | measure(rows)


def comparisons(run: SelectionRun) -> Iterator[dict[str, Any]]:
    resampling = run.settings.resamples, run.settings.seed
    pairs = [("exact", BASELINES[run.task]), ("exact", "select_then_order"), *WRITTEN_PAIRS]
    for decoder, baseline in (pair for pair in pairs if len(run.of(pair[0]))):
        gains = difference(rouge_fractions(run.of(decoder)), rouge_fractions(run.of(baseline)))
        columns = gains[:, 0].mean(axis=0), *paired_test(gains, *resampling)
        for kind, *values in zip(KINDS, *columns, strict=True):
            tested = dict(zip(("difference", "low", "high", "p"), values, strict=True))
            yield {"baseline": baseline, "metric": kind} | tested | {"decoder": decoder}


def dropped(run: SelectionRun) -> Iterator[dict[str, Any]]:
    for split, tally in COUNTS.read_json(run.measured / "counts.json")["splits"].items():
        yield {"split": split} | tally


def convergence(run: SelectionRun) -> Iterator[dict[str, Any]]:
    slides = SLIDES_CONVERGENCE if run.task == "titles" else {}
    yield {
        "runs_for_90": run.runs_for(90),
        "theory_runs_for_90": run.runs_for(90, "theory"),
        "runs_for_100": run.runs_for(100),
        "least_beam_width": run.sweeps["least_width"],
    } | {f"published_{name}": value for name, value in slides.items()}


def restored(run: SelectionRun) -> Iterator[dict[str, Any]]:
    orders = RESTORED.read_json(run.measured / "restored.json")["orders"]
    metrics = evaluate(orders) if max(map(len, orders)) > 1 else {}
    yield {name: metrics.get(name) for name in ("documents", "skipped", "pmr", "acc", "tau")}
