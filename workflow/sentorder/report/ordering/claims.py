"""The claims of Keswani and Jhamtani (INLG 2021), tested on pairwise scores."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from sentorder.evaluation.summary import System
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.published import SIZES, published_results
from sentorder.report.rendering.table import Table
from sentorder.report.verdicts import FEWEST_DOCUMENTS, Verdict, verdict_table

UNITS = {"pmr": "PMR", "tau": "tau"}
WORST, CORRECT = ("toposort", "reverse"), ("toposort", "correct")
APPROX, ENSEMBLE = ("approx", "shuffled"), ("ensemble", "shuffled")


class Gain(NamedTuple):
    words: str
    better: tuple[str, str]
    worse: tuple[str, str]
    metric: str
    subset: str = "all"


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
    notes = [run.provenance for run in runs]
    return [verdict_table("claims_ordering", "The claims of BerTSP", verdicts, notes)]


def claims_of(run: OrderingRun) -> Iterator[Verdict]:
    def untested(claim: str) -> Verdict:
        return Verdict(claim, run.title, run.model_name(run.lead))

    for gain in GAINS:
        yield gained(
            run, gain, untested(f"{gain.words} (gain in {UNITS.get(gain.metric, 'points')})")
        )
    yield steady(run, untested(STEADY))
    yield level(run, untested(LEVEL))


def published(run: OrderingRun, subset: str, method: tuple[str, str], metric: str) -> float:
    corpus = run.published_as if run.paper_scorer else None
    return published_results().get((corpus or "", subset, *method), {}).get(metric, math.nan)


def known(figure: float) -> float | None:
    return None if math.isnan(figure) else figure


def gained(run: OrderingRun, gain: Gain, found: Verdict) -> Verdict:
    methods = gain.better, gain.worse
    better, worse = (published(run, gain.subset, method, gain.metric) for method in methods)
    found = found._replace(
        theirs=known(better - worse), style="+.3f" if gain.metric == "tau" else "+.1f"
    )
    if (documents := run.members(gain.subset).sum()) < FEWEST_DOCUMENTS:
        return found._replace(remark=f"n = {documents}")
    systems = [System(run.lead, *method) for method in methods]
    if not (test := run.test(systems[0], systems[1], gain.subset).get(gain.metric)):
        return found
    found = found._replace(ours=test["difference"], low=test["low"], high=test["high"])
    return found.gaining(test["difference"], test["p"])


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
    return found.reaching(theirs, len(run.members("all")))
