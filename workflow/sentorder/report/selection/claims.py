"""The claims of randomized decoding (Deshpande et al., NAACL 2007), tested on titles."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from sentorder.evaluation.significance import paired_test
from sentorder.report.published import TITLE_CONVERGENCE, TITLE_RESULTS
from sentorder.report.rendering.table import Table
from sentorder.report.selection.run import SelectionRun
from sentorder.report.verdicts import Verdict, verdict_table

MODEL = "max. entropy, bigrams"
PERCENT_MARGIN = 5  # in points: how close our interval must stay to the paper's figure to match it
OPTIMUM_CLAIM = "Color-coding finds every optimum (% of graphs)"
SPEED_CLAIMS = {
    "ilp": "Color-coding hits the optimum before the ILP ends (ratio of mean times)",
    "beam_1345": "Color-coding hits the optimum before a beam of 1345 ends (ratio of mean times)",
}


def selection_claims(runs: list[SelectionRun]) -> list[Table]:
    """Return the table of verdicts, or no table if there is no dataset of titles."""
    runs = [run for run in runs if run.task == "titles"]
    if not runs:
        return []
    by_claim = zip(*map(dataset_verdicts, runs), strict=True)
    verdicts = [verdict for group in by_claim for verdict in group]
    title = "The claims of randomized decoding"
    return [verdict_table("claims_selection", title, verdicts)]


def dataset_verdicts(run: SelectionRun) -> Iterator[Verdict]:
    """Yield a verdict on every claim for one dataset, always in the same order."""
    yield from optimality_verdicts(run)
    yield from speed_verdicts(run)
    yield from rouge_verdicts(run)


def solved_rows(run: SelectionRun, decoder: str) -> pd.DataFrame:
    """Return a decoder's rows, indexed by id, for the graphs whose optimum has been proved."""
    proved_ids = run.outputs["id"][run.outputs["optimal"].isin([True])]
    rows = run.rows_of(decoder)
    return rows[rows["id"].isin(proved_ids)].set_index("id")


def base_verdict(
    run: SelectionRun, claim: str, published: float | None, number_format: str
) -> Verdict:
    """Return a verdict with the paper's figure and the number of graphs, but no figure of ours."""
    basis = f"{len(solved_rows(run, 'color_coding'))} graphs"
    return Verdict(claim, run.title, MODEL, basis, published, number_format=number_format)


def optimality_verdicts(run: SelectionRun) -> Iterator[Verdict]:
    """Test the claims on how often color-coding and a beam search find the optimum."""
    color_coding = solved_rows(run, "color_coding")
    verdict = base_verdict(run, OPTIMUM_CLAIM, 100, ".1f")
    verdict = verdict._replace(rests_on=f"{verdict.rests_on}; delta {run.delta:g}")
    yield holds_if_all(with_percentage(verdict, color_coding["found"]))

    for percent in (90, 100):
        runs = TITLE_CONVERGENCE[f"runs_for_{percent}"]
        claim = f"{runs} runs find {percent}% of the optima (% of graphs)"
        verdict = base_verdict(run, claim, percent, ".1f")
        verdict = with_percentage(verdict, color_coding["hit_run"].astype(float) <= runs)
        yield holds_if_all(verdict) if percent == 100 else verdict.with_size(PERCENT_MARGIN)

    missed = ~solved_rows(run, "beam_80")["found"].astype(bool)
    published = 100 - TITLE_RESULTS["beam_80"]["optimal_percent"]
    verdict = base_verdict(run, "A beam of 80 misses optima (% of graphs)", published, ".1f")
    if len(missed):
        verdict = with_percentage(verdict, missed)
        verdict = verdict.with_direction(missed.any()).with_size(PERCENT_MARGIN)
    yield verdict


def speed_verdicts(run: SelectionRun) -> Iterator[Verdict]:
    """Test the claims that color-coding reaches the optimum before other decoders finish.

    They are "not tested" if color-coding missed any proved optimum.
    """
    hit_seconds = solved_rows(run, "color_coding")["hit_seconds"]
    published_seconds = TITLE_RESULTS["color_coding"]["mean_seconds"]
    for decoder, claim in SPEED_CLAIMS.items():
        published = TITLE_RESULTS[decoder]["mean_seconds"] / published_seconds
        verdict = base_verdict(run, claim, published, ",.2f")
        if hit_seconds.notna().all():
            verdict = with_ratio(run, verdict, solved_rows(run, decoder)["seconds"], hit_seconds, 1)
        yield verdict


def rouge_verdicts(run: SelectionRun) -> Iterator[Verdict]:
    """Test the claims that the optimal path makes a better title than a greedy one does."""
    published_gain = TITLE_RESULTS["color_coding"]["rouge_l"] - TITLE_RESULTS["beam_1"]["rouge_l"]
    for decoder, name, published in (
        ("beam_1", "a beam of 1", published_gain),
        ("select_then_order", "selecting and then ordering", None),
    ):
        claim = f"The optimum beats {name} (gain in ROUGE-L)"
        verdict = base_verdict(run, claim, published, "+.3f")
        gains = solved_rows(run, "exact")["rouge_l"] - solved_rows(run, decoder)["rouge_l"]
        gains = gains.dropna()
        # With denominators of 1, the ratio is the mean gain.
        yield with_ratio(run, verdict, gains, pd.Series(1.0, gains.index), 0)


def with_percentage(verdict: Verdict, successes: pd.Series) -> Verdict:
    """Add our percentage of successes to a verdict, with its exact binomial interval."""
    if successes.empty:
        return verdict
    test = binomtest(int(successes.sum()), len(successes))
    low, high = test.proportion_ci()
    return verdict._replace(ours=100 * test.statistic, low=100 * low, high=100 * high)


def holds_if_all(verdict: Verdict) -> Verdict:
    """Decide a claim about every graph, which holds only if our percentage is 100."""
    return verdict if verdict.ours is None else verdict.with_direction(verdict.ours == 100)


def with_ratio(
    run: SelectionRun,
    verdict: Verdict,
    numerators: pd.Series,
    denominators: pd.Series,
    no_gain: float,
) -> Verdict:
    """Add the ratio of two sums over the graphs to a verdict, and decide if it exceeds `no_gain`.

    The interval comes from a paired test. With no graphs, the verdict is returned unchanged.
    """
    if numerators.empty:
        return verdict
    fractions = np.stack([numerators.to_numpy(float), denominators.to_numpy(float)], axis=1)
    settings = run.settings
    (low,), (high,), _ = paired_test(
        fractions[..., None], settings.resamples, settings.seed, no_gain
    )
    ratio = numerators.sum() / denominators.sum()
    return verdict._replace(ours=ratio, low=low, high=high).as_gain(no_gain)
