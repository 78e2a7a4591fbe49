"""The finding on the BerTSP paper's conjecture that other encoders would do better than BERT."""

from collections.abc import Iterator

from sentorder.report.ordering.comparison import with_interval
from sentorder.report.overview.experiments import ExperimentResults, Row, closeness_to_paper
from sentorder.report.published import ENCODER, SIZES
from sentorder.report.rendering.escaping import join_words, markdown_text


def encoder_finding(experiments: list[ExperimentResults]) -> Iterator[str]:
    """Yield the finding, from the first experiment that tests other encoders against BERT."""
    for experiment in experiments:
        if by_scorer := rows_against_bert(experiment):
            sentences = " ".join(map(verdict_sentence, by_scorer.values()))
            yield (
                "**Other encoders.** The paper conjectures that other encoders would do better "
                f"than BERT. {sentences} Each figure is the gain in tau over BERT, with its 95% "
                f"interval, from {experiment.link('tables/comparison.md')}."
            )
            return


def rows_against_bert(experiment: ExperimentResults) -> dict[str, dict[str, Row]]:
    """Return the `comparison` rows of other encoders, by scorer and by the paper's dataset.

    A row counts if its baseline is a pair scorer on BERT, under the same decoder. If several test
    sets stand for one dataset, the closest to the paper's is kept.
    """
    rows = experiment.table("comparison").to_dict("records")
    rows = [row for row in rows if row["kind"] == "pair" and row["published_as"] in SIZES]
    bert_systems = {
        (row["dataset"], row["scorer"], row["decoder"]) for row in rows if row["model"] == ENCODER
    }
    by_scorer: dict[str, dict[str, Row]] = {}
    for row in sorted(rows, key=lambda row: closeness_to_paper(row, row["published_as"])):
        is_against_bert = (row["dataset"], row["baseline"], row["decoder"]) in bert_systems
        if is_against_bert and row["model"] != ENCODER:
            by_scorer.setdefault(row["scorer"], {})[row["published_as"]] = row
    return {row["scorer"]: by_scorer[row["scorer"]] for row in rows if row["scorer"] in by_scorer}


def verdict_sentence(rows: dict[str, Row]) -> str:
    """Say on which of the paper's datasets one scorer's gain in tau is above or below zero."""
    groups: dict[str, list[str]] = {"holds": [], "is inconclusive": [], "fails": []}
    for dataset in filter(rows.get, SIZES):
        row = rows[dataset]
        if row["tau_gain_low"] > 0:
            verdict = "holds"
        elif row["tau_gain_high"] < 0:
            verdict = "fails"
        else:
            verdict = "is inconclusive"
        groups[verdict].append(f"{dataset} ({with_interval(row, 'tau_gain', '+.3f')})")
    clauses = [f"{verdict} on {join_words(names)}" for verdict, names in groups.items() if names]
    label = markdown_text(next(iter(rows.values()))["label"])
    return f"For {label}, the conjecture {', and '.join(clauses)}."
