"""The findings at the top of the overview. Every comparison in them is computed from the tables."""

from collections.abc import Iterator

import pandas as pd

from sentorder.report.names import format_percent
from sentorder.report.ordering import claims
from sentorder.report.overview.against_bert import against_bert_finding, encoder_finding
from sentorder.report.overview.experiments import (
    ExperimentResults,
    Row,
    main_reproduction,
    our_best_rows,
)
from sentorder.report.published import published_results
from sentorder.report.rendering.escaping import join_words, markdown_text
from sentorder.report.selection.claims import OPTIMUM_CLAIM, SPEED_CLAIMS
from sentorder.report.verdicts import count_outcomes, format_range

PAPER_ROUNDING = 0.005  # the paper gives two decimals
NUMBER_FORMATS = {"pmr": (".1f", ".1f"), "tau": (".3f", ".2f")}  # ours, and the paper's
HIGHER = "higher"
LOWER = "lower"
SIMILAR = "within sampling error"


def findings(experiments: list[ExperimentResults]) -> Iterator[str]:
    """Yield each finding that the experiments' tables allow, as a paragraph of Markdown."""
    if main := main_reproduction(experiments):
        verdicts = main.table("claims_ordering")
        yield from leak_finding(verdicts)
        yield from baseline_finding(verdicts)
        yield from reproduction_finding(main)
    yield from encoder_finding(experiments)
    if best := our_best_rows(experiments):
        yield f"**Our best method against the paper's BerTSP-Ensemble.** {compare_with_paper(best)}"
    yield from against_bert_finding(experiments)
    for experiment in experiments:
        verdicts = experiment.table("claims_selection")
        if len(verdicts):
            yield from color_coding_finding(verdicts)
            break


def tested_rows(verdicts: pd.DataFrame, claim: str) -> pd.DataFrame:
    """Return the verdicts on one claim that have a figure of ours."""
    return verdicts[verdicts["claim"] == claim].dropna(subset="ours")


def describe_support(rows: pd.DataFrame) -> str:
    """Return "on 3 of 4 test sets" for the verdicts that support a gain, and note any losses."""
    supported, contradicted, _ = count_outcomes(rows)
    phrase = f"on {supported} of {len(rows)} test sets"
    return f"{phrase} (it is worse on {contradicted})" if contradicted else phrase


def leak_finding(verdicts: pd.DataFrame) -> Iterator[str]:
    """Yield the finding on how much the numbering changes B-TSort's results."""
    rows = tested_rows(verdicts, claims.LEAK.claim)
    if len(rows):
        yield (
            "**The numbering leak.** On documents whose pair scores form a cycle, B-TSort's tau "
            f"rises by {format_range(rows['ours'])} when the sentences are numbered in the "
            "correct order instead of in reverse. The gain is significant "
            f"{describe_support(rows)}."
        )


def baseline_finding(verdicts: pd.DataFrame) -> Iterator[str]:
    """Yield the finding on whether BerTSP beats the paper's baseline."""
    gains = claims.APPROX_TAU, claims.ENSEMBLE_PMR, claims.ENSEMBLE_TAU
    approx_tau, ensemble_pmr, ensemble_tau = (tested_rows(verdicts, gain.claim) for gain in gains)
    if len(approx_tau) and len(ensemble_pmr):
        yield (
            "**BerTSP against B-TSort under the reverse numbering.** BerTSP-Approx has a "
            f"significantly higher tau {describe_support(approx_tau)}. BerTSP-Ensemble has a "
            f"significantly higher PMR {describe_support(ensemble_pmr)}, and a significantly "
            f"higher tau {describe_support(ensemble_tau)}."
        )


def reproduction_finding(experiment: ExperimentResults) -> Iterator[str]:
    """Yield the finding on how our BerTSP-Ensemble compares with the published one."""
    rows = {
        dataset: by_decoder["ensemble"]
        for dataset, by_decoder in experiment.reproduction.items()
        if "ensemble" in by_decoder
    }
    if not rows:
        return
    models = dict.fromkeys(markdown_text(row["model"]) for row in rows.values())
    setup = f"It uses {join_words(list(models))}"
    if percents := experiment.training_percents:
        ends = dict.fromkeys(map(format_percent, (min(percents), max(percents))))
        setup += f", with {' to '.join(ends)} of the paper's training"
    yield f"**Our BerTSP-Ensemble against the paper's.** {setup}. {compare_with_paper(rows)}"


def compare_with_paper(rows: dict[str, Row]) -> str:
    """Return a sentence each on PMR and tau that compares rows with the paper's BerTSP-Ensemble.

    `rows` are keyed by the paper's dataset. Ours is higher or lower only if its 95% interval
    excludes the paper's figure.
    """
    sentences = []
    for metric, (our_format, paper_format) in NUMBER_FORMATS.items():
        groups: dict[str, list[str]] = {HIGHER: [], SIMILAR: [], LOWER: []}
        for dataset, row in rows.items():
            paper = published_results()[dataset, "all", *claims.ENSEMBLE][metric]
            if row[f"{metric}_low"] > paper + PAPER_ROUNDING:
                relation = HIGHER
            elif row[f"{metric}_high"] < paper - PAPER_ROUNDING:
                relation = LOWER
            else:
                relation = SIMILAR
            figures = f"{row[metric]:{our_format}} vs. {paper:{paper_format}}"
            groups[relation].append(f"{dataset} ({figures})")
        clauses = [f"{word} on {join_words(names)}" for word, names in groups.items() if names]
        sentences.append(f"Its {claims.METRIC_LABELS[metric]} is {', and '.join(clauses)}.")
    return " ".join(sentences)


def color_coding_finding(verdicts: pd.DataFrame) -> Iterator[str]:
    """Yield the finding on how reliably and how fast color-coding finds the best title."""
    optima = tested_rows(verdicts, OPTIMUM_CLAIM)
    if optima.empty:
        return
    sentences = [
        f"**Color-coding.** It finds the best title in {format_range(optima['ours'])}% of the "
        "graphs tested."
    ]
    for decoder, name in (("ilp", "The ILP"), ("beam_1345", "A beam search of width 1,345")):
        rows = tested_rows(verdicts, SPEED_CLAIMS[decoder])
        if len(rows):
            sentences.append(
                f"{name} takes {format_range(rows['ours'])} times as long as color-coding needs to "
                f"reach it (published: {format_range(rows['theirs'])})."
            )
    yield " ".join(sentences)
