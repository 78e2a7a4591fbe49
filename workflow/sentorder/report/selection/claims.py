"""The claims of Deshpande, Barzilay and Karger's slides (NAACL 2007), tested on titles."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from sentorder.evaluation.significance import paired_test
from sentorder.report.published import SLIDES, SLIDES_CONVERGENCE
from sentorder.report.rendering.table import Table
from sentorder.report.selection.run import SelectionRun
from sentorder.report.verdicts import Verdict, verdict_table

MODEL, OURS = "max. entropy, bigrams", "color_coding"
SHARE_MARGIN = 5  # in points


def selection_claims(runs: list[SelectionRun]) -> list[Table]:
    if not (runs := [run for run in runs if run.task == "titles"]):
        return []
    verdicts = [verdict for claim in zip(*map(claims_of, runs), strict=True) for verdict in claim]
    notes = [run.description for run in runs]
    title = "The claims of randomized decoding"
    return [verdict_table("claims_selection", title, verdicts, notes)]


def claims_of(run: SelectionRun) -> Iterator[Verdict]:
    def claim(words: str, theirs: float | None, style: str) -> Verdict:
        return Verdict(words, run.title, MODEL, f"{len(ours)} graphs", theirs, style=style)

    def rows(decoder: str) -> pd.DataFrame:
        """Only where the optimum is known can a decoder be said to miss it."""
        proved = run.outputs["id"][run.outputs["optimal"].isin([True])]
        return run.of(decoder)[lambda found: found["id"].isin(proved)].set_index("id")

    ours = rows(OURS)
    found = claim("Color-coding finds every optimum (% of graphs)", 100, ".1f")
    found = share(found, ours["found"])._replace(rests_on=f"{found.rests_on}; delta {run.delta:g}")
    yield always(found)
    for percent in (90, 100):
        runs = SLIDES_CONVERGENCE[f"runs_for_{percent}"]
        found = claim(f"{runs} runs find {percent}% of the optima (% of graphs)", percent, ".1f")
        found = share(found, ours["hit_run"].astype(float) <= runs)
        yield always(found) if percent == 100 else found.sized(SHARE_MARGIN)
    missed = ~rows("beam_80")["found"].astype(bool)
    theirs = 100 - SLIDES["beam_80"]["optimal_percent"]
    found = share(claim("A beam of 80 misses optima (% of graphs)", theirs, ".1f"), missed)
    yield found.holding(missed.any()).sized(SHARE_MARGIN) if len(missed) else found
    for rival, name in (("ilp", "the ILP"), ("beam_1345", "a beam of 1345")):
        theirs = SLIDES[rival]["mean_seconds"] / SLIDES[OURS]["mean_seconds"]
        words = f"Color-coding hits the optimum before {name} ends (ratio of mean times)"
        found, hits = claim(words, theirs, ",.2f"), ours["hit_seconds"]
        yield ratio(run, found, rows(rival)["seconds"], hits, 1) if hits.notna().all() else found
    for rival, words, gain in (
        ("beam_1", "a beam of 1", SLIDES[OURS]["rouge_l"] - SLIDES["beam_1"]["rouge_l"]),
        ("select_then_order", "selecting and then ordering", None),
    ):
        found = claim(f"The optimum beats {words} (gain in ROUGE-L)", gain, "+.3f")
        gains = (rows("exact")["rouge_l"] - rows(rival)["rouge_l"]).dropna()
        yield ratio(run, found, gains, pd.Series(1.0, gains.index), 0)


def share(found: Verdict, hits: pd.Series) -> Verdict:
    if hits.empty:
        return found
    test = binomtest(int(hits.sum()), len(hits))
    low, high = test.proportion_ci()
    return found._replace(ours=100 * test.statistic, low=100 * low, high=100 * high)


def always(found: Verdict) -> Verdict:
    return found if found.ours is None else found.holding(found.ours == 100)


def ratio(
    run: SelectionRun, found: Verdict, above: pd.Series, below: pd.Series, level: float
) -> Verdict:
    """Judge a claim that one sum over the graphs, divided by another, is more than `level`."""
    if above.empty:
        return found
    fractions = np.stack([above.to_numpy(float), below.to_numpy(float)], axis=1)[..., None]
    (low,), (high,), _ = paired_test(fractions, run.settings.resamples, run.settings.seed, level)
    return found._replace(ours=above.sum() / below.sum(), low=low, high=high).gaining(level)
