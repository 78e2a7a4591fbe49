"""The findings that come from paired tests against our reproduction of BerTSP with BERT."""

from collections.abc import Callable, Iterator

from sentorder.decoding.decoders import RERANKED
from sentorder.report.ordering.comparison import with_interval
from sentorder.report.overview.experiments import ExperimentResults, Row, closeness_to_paper
from sentorder.report.published import ENCODER, SIZES
from sentorder.report.rendering.escaping import join_words, markdown_text


def encoder_finding(experiments: list[ExperimentResults]) -> Iterator[str]:
    """Yield the finding on the paper's conjecture that other encoders would do better than BERT.

    It is from the first experiment that tests one under the same decoder as BERT.
    """

    def is_other_encoder(row: Row, bert: Row) -> bool:
        is_other_model = row["kind"] == "pair" and row["model"] != ENCODER
        return is_other_model and row["decoder"] == bert["decoder"]

    for experiment in experiments:
        if by_scorer := rows_against_bert(experiment, is_other_encoder):
            sentences = " ".join(map(verdict_sentence, by_scorer.values()))
            yield (
                "**Other encoders.** The paper conjectures that other encoders would do better "
                f"than BERT. {sentences} Each figure is the gain in tau over BERT, with its 95% "
                f"interval, from {experiment.link('tables/comparison.md')}."
            )
            return


def against_bert_finding(experiments: list[ExperimentResults]) -> Iterator[str]:
    """Yield the finding on our best method's gain over our BerTSP-Ensemble, on the same documents.

    It is from the first experiment that tests a reranked set scorer against it.
    """

    def is_our_best(row: Row, bert: Row) -> bool:
        return (row["kind"], row["decoder"], bert["decoder"]) == ("set", RERANKED, "ensemble")

    for experiment in experiments:
        for rows in rows_against_bert(experiment, is_our_best).values():
            yield (
                "**Our best method against our BerTSP-Ensemble, on the same documents.** The gain "
                f"in PMR is {list_gains(rows, 'pmr', '+.1f')}. The gain in tau is "
                f"{list_gains(rows, 'tau', '+.3f')}. The 95% intervals are those of the paired "
                f"tests in {experiment.link('tables/comparison.md')}."
            )
            return


def rows_against_bert(
    experiment: ExperimentResults, is_wanted: Callable[[Row, Row], bool]
) -> dict[str, dict[str, Row]]:
    """Return the `comparison` rows whose baseline is BERT, by scorer and by the paper's dataset.

    `is_wanted` is given each such row and its baseline's. If several test sets stand for one
    dataset, the closest to the paper's is kept.
    """
    rows = experiment.table("comparison").to_dict("records")
    rows = [row for row in rows if row["published_as"] in SIZES]
    # A dataset's first row is its baseline.
    baselines = {row["dataset"]: row for row in reversed(rows)}
    by_scorer: dict[str, dict[str, Row]] = {}
    for row in sorted(rows, key=lambda row: closeness_to_paper(row, row["published_as"])):
        baseline = baselines[row["dataset"]]
        is_against_bert = (baseline["kind"], baseline["model"]) == ("pair", ENCODER)
        if is_against_bert and is_wanted(row, baseline):
            by_scorer.setdefault(row["scorer"], {})[row["published_as"]] = row
    return {row["scorer"]: by_scorer[row["scorer"]] for row in rows if row["scorer"] in by_scorer}


def list_gains(rows: dict[str, Row], metric: str, number_format: str) -> str:
    """Return the gain in a metric on each of the paper's datasets, as part of a sentence."""
    gains = [
        f"{with_interval(rows[dataset], f'{metric}_gain', number_format)} on {dataset}"
        for dataset in filter(rows.get, SIZES)
    ]
    return join_words(gains)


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
