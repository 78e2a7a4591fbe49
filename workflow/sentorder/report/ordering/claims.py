"""The claims of the BerTSP paper (Keswani and Jhamtani, INLG 2021), tested on pair scores."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from sentorder.evaluation.outcomes import System
from sentorder.report.ordering.run import OrderingRun, descriptions
from sentorder.report.published import SIZES, published_results
from sentorder.report.rendering.table import Table
from sentorder.report.verdicts import Verdict, verdict_table

UNITS = {"pmr": "PMR", "tau": "tau"}
ROUNDING = 0.01  # the possible error of a difference between two of the paper's figures
# If two systems agree on every document of a sample, the interval has no width. Yet the expected
# number of disagreements could be 3.7, so a miss of up to this many documents is inconclusive.
SLACK_DOCUMENTS = 4
LEVEL_MARGIN = 2  # in points of PMR

Method = tuple[str, str]  # a decoder and a numbering
WORST = ("toposort", "reverse")
CORRECT = ("toposort", "correct")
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
        """The statement with its unit, as the tables show it."""
        return f"{self.statement} (gain in {UNITS.get(self.metric, 'points')})"


LEAK = Gain(
    "Where there is a cycle, B-TSort gains from the correct numbering",
    CORRECT,
    WORST,
    "tau",
    "cyclic",
)
ENSEMBLE_PMR = Gain("BerTSP-Ensemble beats B-TSort's worst case", ENSEMBLE, WORST, "pmr")
ENSEMBLE_TAU = ENSEMBLE_PMR._replace(metric="tau")
APPROX_TAU = Gain("BerTSP-Approx beats B-TSort's worst case", APPROX, WORST, "tau")
GAINS = (
    LEAK,
    ENSEMBLE_PMR,
    ENSEMBLE_TAU,
    APPROX_TAU,
    Gain("BerTSP-Ensemble beats BerTSP-Approx", ENSEMBLE, APPROX, "pmr"),
    Gain("BerTSP beats B-TSort's worst case on long documents", APPROX, WORST, "tau", "long"),
    Gain("BerTSP finds more first sentences", APPROX, WORST, "first"),
    Gain("BerTSP finds more last sentences", APPROX, WORST, "last"),
    Gain("BerTSP puts more sentences within one place of their own", APPROX, WORST, "window_1"),
)
INVARIANCE_CLAIM = "BerTSP does not depend on the numbering (documents that it changes, ties aside)"
LEVEL_CLAIM = "BerTSP-Ensemble reaches its published level (PMR)"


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
    return [verdict_table("claims_ordering", "The claims of BerTSP", verdicts, descriptions(runs))]


def dataset_verdicts(run: OrderingRun) -> Iterator[Verdict]:
    """Yield a verdict on every claim for one dataset, always in the same order."""
    for gain in GAINS:
        yield gain_verdict(run, gain)
    yield invariance_verdict(run)
    yield level_verdict(run)


def untested_verdict(run: OrderingRun, claim: str, subset: str, *methods: Method) -> Verdict:
    """Return a verdict without figures, which says what documents a claim would be tested on."""
    subsets = {"cyclic": "with a cycle", "long": f"of over {run.settings.long_above} sentences"}
    basis = f"{run.subset_mask(subset).sum():,} {subsets.get(subset, 'documents')}"
    if ENSEMBLE in methods:
        basis += f"; exact up to {run.exact_up_to}"
    return Verdict(claim, run.title, run.model_name(run.first_scorer), basis)


def published_figure(run: OrderingRun, subset: str, method: Method, metric: str) -> float | None:
    """Return the paper's figure for a method on this dataset, or None if it has none."""
    corpus = run.published_as if run.paper_scorer else None
    figure = published_results().get((corpus or "", subset, *method), {}).get(metric, math.nan)
    return None if math.isnan(figure) else figure


def published_gain(run: OrderingRun, gain: Gain) -> float | None:
    """Return the paper's gain on this dataset, or None if it lacks either figure."""
    better = published_figure(run, gain.subset, gain.better, gain.metric)
    worse = published_figure(run, gain.subset, gain.worse, gain.metric)
    return None if better is None or worse is None else round(better - worse, 2)


def gain_verdict(run: OrderingRun, gain: Gain) -> Verdict:
    """Test a claimed gain with the paired test of its two methods."""
    verdict = untested_verdict(run, gain.claim, gain.subset, gain.better, gain.worse)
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
    verdict = untested_verdict(run, INVARIANCE_CLAIM, "all", ENSEMBLE)
    effect = run.numbering.get((run.first_scorer, "ensemble"))
    if not effect:
        return verdict
    verdict = verdict._replace(theirs=0, ours=effect["leaks"], number_format="d")
    return verdict.with_direction(not effect["leaks"])


def level_verdict(run: OrderingRun) -> Verdict:
    """Compare the PMR of `ensemble` with the paper's."""
    verdict = untested_verdict(run, LEVEL_CLAIM, "all", ENSEMBLE)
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
    return verdict.with_size(LEVEL_MARGIN)
