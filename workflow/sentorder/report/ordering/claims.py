"""The claims of the BerTSP paper (Keswani and Jhamtani, INLG 2021), tested on pair scores."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from sentorder.evaluation.outcomes import System
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.published import SIZES, published_results
from sentorder.report.rendering.table import Table
from sentorder.report.verdicts import Verdict, verdict_table

METRIC_LABELS = {"pmr": "PMR", "tau": "tau"}
ROUNDING = 0.01  # the possible error of a difference between two of the paper's figures
# If two systems agree on every document of a sample, the interval has no width. Yet the expected
# number of disagreements could be 3.7, the upper limit of the 95% Poisson interval for zero events.
# So an interval that misses the paper's gain by up to this many documents is inconclusive.
SLACK_DOCUMENTS = 4
PMR_MARGIN = 2  # in points: how close our interval must stay to the paper's PMR to match it

Method = tuple[str, str]  # a decoder and a numbering
TOPOSORT_REVERSE = ("toposort", "reverse")  # B-TSort's worst case, and the paper's baseline
TOPOSORT_CORRECT = ("toposort", "correct")
APPROX = ("approx", "shuffled")
ENSEMBLE = ("ensemble", "shuffled")


class Gain(NamedTuple):
    """A claim that one method is better than another in one metric, on a subset of documents."""

    statement: str
    better: Method
    worse: Method
    metric: str
    subset: str = "all"

    @property
    def claim(self) -> str:
        """The statement followed by the metric of the gain, as the tables show it."""
        return f"{self.statement} (gain in {METRIC_LABELS.get(self.metric, 'points')})"


LEAK = Gain(
    "Where there is a cycle, B-TSort gains from the correct numbering",
    TOPOSORT_CORRECT,
    TOPOSORT_REVERSE,
    "tau",
    "cyclic",
)
ENSEMBLE_PMR = Gain("BerTSP-Ensemble beats B-TSort's worst case", ENSEMBLE, TOPOSORT_REVERSE, "pmr")
ENSEMBLE_TAU = ENSEMBLE_PMR._replace(metric="tau")
APPROX_TAU = Gain("BerTSP-Approx beats B-TSort's worst case", APPROX, TOPOSORT_REVERSE, "tau")
GAINS = (
    LEAK,
    ENSEMBLE_PMR,
    ENSEMBLE_TAU,
    APPROX_TAU,
    Gain("BerTSP-Ensemble beats BerTSP-Approx", ENSEMBLE, APPROX, "pmr"),
    Gain(
        "BerTSP beats B-TSort's worst case on long documents",
        APPROX,
        TOPOSORT_REVERSE,
        "tau",
        "long",
    ),
    Gain("BerTSP finds more first sentences", APPROX, TOPOSORT_REVERSE, "first"),
    Gain("BerTSP finds more last sentences", APPROX, TOPOSORT_REVERSE, "last"),
    Gain(
        "BerTSP puts more sentences within one place of their own",
        APPROX,
        TOPOSORT_REVERSE,
        "window_1",
    ),
)
INVARIANCE_CLAIM = "BerTSP does not depend on the numbering (documents that it changes, ties aside)"
PUBLISHED_PMR_CLAIM = "BerTSP-Ensemble reaches its published level (PMR)"


def ordering_claims(runs: list[OrderingRun]) -> list[Table]:
    """Return the table of verdicts, or no table if no dataset has the paper's kind of scores."""
    runs = [run for run in runs if run.scores and run.follows_paper]
    if not runs:
        return []
    by_claim = zip(*map(dataset_verdicts, runs), strict=True)
    verdicts = [verdict for group in by_claim for verdict in group]
    covered = {run.published_as for run in runs}
    if missing := [name for name in SIZES if name not in covered]:
        verdicts.append(Verdict("Any of these, on the paper's other datasets", ", ".join(missing)))
    return [verdict_table("claims_ordering", "The claims of BerTSP", verdicts)]


def dataset_verdicts(run: OrderingRun) -> Iterator[Verdict]:
    """Yield a verdict on every claim for one dataset, always in the same order."""
    for gain in GAINS:
        yield gain_verdict(run, gain)
    yield invariance_verdict(run)
    yield published_pmr_verdict(run)


def base_verdict(run: OrderingRun, claim: str, subset: str, *methods: Method) -> Verdict:
    """Return a verdict with the claim, dataset, model and document count, but no figures yet.

    It reads as "not tested" until a caller adds figures. If `methods` include `ensemble`, it also
    states the length up to which that decoder is exact.
    """
    subsets = {"cyclic": "with a cycle", "long": f"of over {run.settings.long_above} sentences"}
    basis = f"{run.subset_mask(subset).sum():,} {subsets.get(subset, 'documents')}"
    if ENSEMBLE in methods:
        basis += f"; exact up to {run.exact_up_to}"
    scorer = run.scorers[run.first_scorer]
    same_model = [each for each in run.scorers.values() if each.model_name == scorer.model_name]
    has_variants = sum(each.is_bertsp for each in same_model) > 1
    return Verdict(claim, run.title, scorer.label if has_variants else scorer.model_name, basis)


def published_figure(run: OrderingRun, subset: str, method: Method, metric: str) -> float | None:
    """Return the paper's figure for a method, or None if it has none comparable with this run."""
    if not run.published_as or not run.paper_scorer:
        return None
    figure = published_results().get((run.published_as, subset, *method), {}).get(metric, math.nan)
    return None if math.isnan(figure) else figure


def published_gain(run: OrderingRun, gain: Gain) -> float | None:
    """Return the paper's gain on this dataset, or None if it lacks either figure."""
    better = published_figure(run, gain.subset, gain.better, gain.metric)
    worse = published_figure(run, gain.subset, gain.worse, gain.metric)
    return None if better is None or worse is None else round(better - worse, 2)


def gain_verdict(run: OrderingRun, gain: Gain) -> Verdict:
    """Decide a claimed gain with the paired test of its two methods.

    The verdict is "not tested" if either method was not run, or if the subset is empty.
    """
    verdict = base_verdict(run, gain.claim, gain.subset, gain.better, gain.worse)
    number_format = "+.3f" if gain.metric == "tau" else "+.2f"
    verdict = verdict._replace(theirs=published_gain(run, gain), number_format=number_format)
    better = System(run.first_scorer, *gain.better)
    worse = System(run.first_scorer, *gain.worse)
    test = run.paired_tests(better, worse, gain.subset).get(gain.metric)
    if not test:
        return verdict
    verdict = verdict._replace(ours=test["difference"], low=test["low"], high=test["high"])
    counts_documents = gain.metric in ("pmr", "first", "last")
    slack = 100 * SLACK_DOCUMENTS / run.subset_mask(gain.subset).sum() if counts_documents else 0
    return verdict.as_gain(rounding=ROUNDING, slack=slack)


def invariance_verdict(run: OrderingRun) -> Verdict:
    """Test the claim that the numbering changes no order of `ensemble`, apart from ties."""
    verdict = base_verdict(run, INVARIANCE_CLAIM, "all", ENSEMBLE)
    effect = run.numbering.get((run.first_scorer, "ensemble"))
    if not effect:
        return verdict
    verdict = verdict._replace(theirs=0, ours=effect["leaks"], number_format="d")
    return verdict.with_direction(not effect["leaks"])


def published_pmr_verdict(run: OrderingRun) -> Verdict:
    """Decide whether the PMR of `ensemble` matches the paper's, or is smaller or larger.

    It matches if our 95% interval contains the paper's figure and stays within `PMR_MARGIN` of it.
    It is smaller or larger if the interval excludes that figure, and otherwise inconclusive.
    """
    verdict = base_verdict(run, PUBLISHED_PMR_CLAIM, "all", ENSEMBLE)
    paper_pmr = published_figure(run, "all", ENSEMBLE, "pmr")
    system = System(run.first_scorer, *ENSEMBLE)
    if paper_pmr is None or not run.has(system):
        return verdict
    ours = run.system_metrics(system)
    verdict = verdict._replace(
        theirs=paper_pmr,
        ours=ours["pmr"],
        low=ours["pmr_low"],
        high=ours["pmr_high"],
        number_format=".1f",
    )
    return verdict.with_size(PMR_MARGIN)
