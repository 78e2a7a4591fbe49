"""The table that compares scorers: each under the same decoder, and tested against a baseline."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sentorder.decoding.decoders import RERANKED
from sentorder.evaluation.metrics import METRICS, pool_fractions
from sentorder.evaluation.outcomes import System
from sentorder.evaluation.predictions import GIVEN, REPAIRS
from sentorder.evaluation.significance import bootstrap_interval, paired_differences, paired_test
from sentorder.report.names import METRIC_NAMES, decoder_name
from sentorder.report.ordering.paper_layout import group_heading, has_several_seeds
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.layout import Cell, Layout
from sentorder.report.rendering.table import ABSENT, Table, make_frame

Record = dict[str, Any]
DECIMALS = {"pmr": 1, "tau": 3}  # the metrics that the table shows

NOTE = (
    "PMR is the percentage of documents that are ordered exactly right, and TAU is Kendall's tau, "
    "both with 95% bootstrap intervals. Gain is the difference from the baseline, with the 95% "
    "interval and the two-sided p-value of a paired randomization test over documents. There is no "
    "correction for multiple comparisons."
)
SEEDS_NOTE = (
    "Each document's result is averaged over a scorer's seeds. The intervals do not include the "
    "variation between seeds."
)
REPLIES_NOTE = (
    "Repaired counts the replies in which indices were repeated, unknown or missing. Unusable "
    "counts those with no order in them, which are scored as the reverse of the correct order."
)


def comparison_tables(runs: list[OrderingRun]) -> list[Table]:
    """Return the table, or no table unless a dataset has several scorers or a model's replies."""
    records_by_dataset = {run.name: list(comparison_records(run)) for run in runs}
    records = [record for each in records_by_dataset.values() for record in each]
    has_replies = any("unusable" in record for record in records)
    if all(len(run.scorers) == 1 for run in runs) and not has_replies:
        return []
    decoders = {record["decoder"] for record in records} - {GIVEN}
    header = ["Scorer", "Decoder"] if len(decoders) > 1 else ["Scorer"]
    label_count = len(header)
    for metric in DECIMALS:
        header += [METRIC_NAMES[metric], "Gain", "p"]
    if has_replies:
        header += map(str.capitalize, REPAIRS)
    groups = [
        (group_heading(run, "all"), [cells(each, header) for each in records_by_dataset[run.name]])
        for run in runs
    ]
    notes = [*decoder_notes(records), NOTE]
    if has_several_seeds(runs):
        notes.append(SEEDS_NOTE)
    if has_replies:
        notes.append(REPLIES_NOTE)
    layout = Layout(header, groups, notes, labels=label_count)
    title = f"Comparison of scorers on all {runs[0].split} documents"
    return [Table("comparison", title, make_frame(records), layout=layout)]


def decoder_notes(records: list[Record]) -> Iterator[str]:
    """Yield sentences that say which decoder the rows use, and which rows use none of ours."""
    decoders = {record["decoder"] for record in records} - {GIVEN}
    if len(decoders) > 1:
        yield "Not every row has the same decoder, so a gain may be due to the decoder."
    elif decoders:
        name = decoder_name(decoders.pop())
        yield f"All scores are decoded by {name}, under a shuffled numbering."
    for label in dict.fromkeys(each["label"] for each in records if each["decoder"] == GIVEN):
        yield f"The orders of {label} were imported, and not decoded here."


def comparison_records(run: OrderingRun) -> Iterator[Record]:
    """Yield a row of the CSV file for the baseline, and for each scorer and its reranking."""
    baseline = run.baseline
    systems = [baseline]
    for name in run.scorers:
        systems += [run.compared_system(name), System(name, RERANKED)]
    for system in filter(run.has, dict.fromkeys(systems)):
        scorer = run.scorers[system.scorer]
        record = {
            "dataset": run.name,
            "scorer": system.scorer,
            "decoder": system.decoder,
            "label": scorer.label,
            "model": scorer.model_name,
            "kind": scorer.kind,
            "published_as": run.published_as,
            "baseline": baseline.scorer,
            "documents": run.subset_mask("all").sum(),
        }
        yield record | metric_columns(run, system) | repair_counts(run, system.scorer)


def mean_fractions(run: OrderingRun, system: System) -> np.ndarray:
    """Return the metric fractions of each document, averaged over the scorer's seeds."""
    return np.mean(run.fractions_by_seed(system, "all"), axis=0)


def metric_columns(run: OrderingRun, system: System) -> Record:
    """Return PMR and tau with intervals and, except for the baseline, the tests of their gains."""
    fractions = mean_fractions(run, system)
    low, high = bootstrap_interval(fractions, run.settings.resamples, run.settings.seed)
    by_suffix = {"": pool_fractions(fractions), "_low": low, "_high": high}
    if system != run.baseline:
        gains = paired_differences(fractions, mean_fractions(run, run.baseline))
        low, high, p = paired_test(gains, run.settings.resamples, run.settings.seed)
        by_suffix |= {"_gain": pool_fractions(gains), "_gain_low": low, "_gain_high": high, "_p": p}
    return {
        f"{metric}{suffix}": values[METRICS.index(metric)]
        for metric in DECIMALS
        for suffix, values in by_suffix.items()
    }


def repair_counts(run: OrderingRun, scorer: str) -> Record:
    """Return how many of a model's replies were repaired or unusable. Other scorers have none."""
    repairs = run.sampled_predictions(scorer).get("repair")
    if repairs is None or repairs.isna().all():
        return {}
    return {name: int((repairs == name).sum()) for name in REPAIRS}


def cells(record: Record, header: list[str]) -> list[Cell]:
    """Return the cells that show a record under `header`."""
    texts = [record["label"]]
    if "Decoder" in header:
        texts.append(decoder_name(record["decoder"]))
    for metric, decimals in DECIMALS.items():
        texts.append(with_interval(record, metric, f"z.{decimals}f"))
        if f"{metric}_gain" not in record:
            texts += ["baseline", ABSENT]
        else:
            texts.append(with_interval(record, f"{metric}_gain", f"+z.{decimals}f"))
            texts.append(f"{record[f'{metric}_p']:.4f}")
    texts += [str(record.get(name, ABSENT)) for name in REPAIRS if name.capitalize() in header]
    return list(map(Cell, texts))


def with_interval(record: Record, column: str, number_format: str) -> str:
    """Format a column as "value [low, high]", without the interval if that is unbounded."""
    numbers = [record[column], record[f"{column}_low"], record[f"{column}_high"]]
    value, low, high = (format(number, number_format) for number in numbers)
    return f"{value} [{low}, {high}]" if np.isfinite(numbers).all() else value
