"""The claims of Keswani and Jhamtani (INLG 2021), tested on pairwise scores."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from sentorder.evaluation.summary import System
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.published import SIZES, published_results
from sentorder.report.rendering.table import Table
from sentorder.report.verdicts import Verdict, verdict_table

UNITS = {"pmr": "PMR", "tau": "tau"}
ROUNDING = 0.01  # of a difference between two of the paper's figures
# A sample in which no document differs has no interval, yet may come of a mean of 3.7 that do.
UNSEEN_DOCUMENTS = 4
LEVEL_MARGIN = 2  # in points of PMR
WORST, CORRECT = ("toposort", "reverse"), ("toposort", "correct")
APPROX, ENSEMBLE = ("approx", "shuffled"), ("ensemble", "shuffled")


class Gain(NamedTuple):
    words: str
    better: tuple[str, str]
    worse: tuple[str, str]
    metric: str
    subset: str = "all"

    @property
    def claim(self) -> str:
        return f"{self.words} (gain in {UNITS.get(self.metric, 'points')})"


GAINS = (
    Gain(
        "Where there is a cycle, B-TSort gains from the correct numbering",
        CORRECT,
        WORST,
        "tau",
        "cyclic",
    ),
    Gain("BerTSP-Ensemble beats B-TSort's worst case", ENSEMBLE, WORST, "pmr"),
    Gain("BerTSP-Ensemble beats B-TSort's worst case", ENSEMBLE, WORST, "tau"),
    Gain("BerTSP-Approx beats B-TSort's worst case", APPROX, WORST, "tau"),
    Gain("BerTSP-Ensemble beats BerTSP-Approx", ENSEMBLE, APPROX, "pmr"),
    Gain("BerTSP beats B-TSort's worst case on long documents", APPROX, WORST, "tau", "long"),
    Gain("BerTSP finds more first sentences", APPROX, WORST, "first"),
    Gain("BerTSP finds more last sentences", APPROX, WORST, "last"),
    Gain("BerTSP puts more sentences within one place of their own", APPROX, WORST, "window_1"),
)
STEADY = "BerTSP does not depend on the numbering (documents that it changes, ties aside)"
LEVEL = "BerTSP-Ensemble reaches its published level (PMR)"


def ordering_claims(runs: list[OrderingRun]) -> list[Table]:
    """A scorer that is no part of the paper tests none of its claims."""
    if not (runs := [run for run in runs if run.scores and run.follows_paper]):
        return []
    verdicts = [verdict for claim in zip(*map(claims_of, runs), strict=True) for verdict in claim]
    if absent := [name for name in SIZES if name not in {run.published_as for run in runs}]:
        verdicts.append(Verdict("Any of these, on the paper's other datasets", ", ".join(absent)))
    notes = [run.description for run in runs]
    return [verdict_table("claims_ordering", "The claims of BerTSP", verdicts, notes)]


def claims_of(run: OrderingRun) -> Iterator[Verdict]:
    def untested(claim: str, subset: str, *methods: tuple[str, str]) -> Verdict:
        kinds = {"cyclic": "with a cycle", "long": f"of over {run.settings.long_above} sentences"}
        rests_on = f"{run.members(subset).sum():,} {kinds.get(subset, 'documents')}"
        rests_on += f"; exact up to {run.exact_up_to}" * (ENSEMBLE in methods)
        return Verdict(claim, run.title, run.model_name(run.lead), rests_on)

    for gain in GAINS:
        yield gained(run, gain, untested(gain.claim, gain.subset, gain.better, gain.worse))
    yield steady(run, untested(STEADY, "all", ENSEMBLE))
    yield level(run, untested(LEVEL, "all", ENSEMBLE))


def published(run: OrderingRun, subset: str, method: tuple[str, str], metric: str) -> float:
    corpus = run.published_as if run.paper_scorer else None
    return published_results().get((corpus or "", subset, *method), {}).get(metric, math.nan)


def known(figure: float) -> float | None:
    return None if math.isnan(figure) else figure


def published_gain(run: OrderingRun, gain: Gain) -> float | None:
    better, worse = (published(run, gain.subset, m, gain.metric) for m in (gain.better, gain.worse))
    return known(round(better - worse, 2))


def gained(run: OrderingRun, gain: Gain, found: Verdict) -> Verdict:
    style = "+.3f" if gain.metric == "tau" else "+.2f"
    found = found._replace(theirs=published_gain(run, gain), style=style)
    better, worse = System(run.lead, *gain.better), System(run.lead, *gain.worse)
    if not (test := run.test(better, worse, gain.subset).get(gain.metric)):
        return found
    found = found._replace(ours=test["difference"], low=test["low"], high=test["high"])
    is_share = gain.metric in ("pmr", "first", "last")
    slack = 100 * UNSEEN_DOCUMENTS / run.members(gain.subset).sum() if is_share else 0
    return found.gaining(rounding=ROUNDING, slack=slack)


def steady(run: OrderingRun, found: Verdict) -> Verdict:
    if not (effect := run.numbering.get((run.lead, "ensemble"))):
        return found
    return found._replace(theirs=0, ours=effect["leaks"], style="d").holding(not effect["leaks"])


def level(run: OrderingRun, found: Verdict) -> Verdict:
    theirs, system = known(published(run, "all", ENSEMBLE, "pmr")), System(run.lead, *ENSEMBLE)
    if theirs is None or system not in run.outcomes.fractions:
        return found
    ours, low, high = (run.measured(system)[f"pmr{end}"] for end in ("", "_low", "_high"))
    found = found._replace(theirs=theirs, ours=ours, low=low, high=high, style=".1f")
    return found.sized(LEVEL_MARGIN)
