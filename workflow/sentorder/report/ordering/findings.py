"""The results of an experiment, in sentences. Which systems they compare is fixed beforehand."""

from collections.abc import Iterator

from sentorder.decoding.decoders import PAIRWISE
from sentorder.evaluation.predictions import GIVEN, INDEXINGS
from sentorder.evaluation.summary import System
from sentorder.report.names import decoder_name, scorer_name
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.verdicts import gap_in_words


def ordering_findings(run: OrderingRun) -> Iterator[str]:
    ours = run.best_of(run.ours)
    row = run.measured(ours)
    yield (
        f"{name_of(ours)} reaches tau {row['tau']:.3f} (95% interval "
        f"{row['tau_low']:.3f} to {row['tau_high']:.3f}; chance is 0), and gets {row['pmr']:.1f}% "
        f"of {row['documents']:,} {run.split} documents exactly right."
    )
    rivals = {System(run.lead, "ensemble"): "BerTSP's method, {},"} if run.follows_paper else {}
    rivals |= {run.best_of(scorer): "{}" for scorer in run.own}
    rivals |= {System(ours.scorer, d): "{}" for _, d in run.numbering if d not in PAIRWISE}
    for rival, words in rivals.items():
        if rival != ours and rival in run.outcomes.fractions:
            test = run.test(ours, rival, "all")["tau"]
            tau = run.measured(rival)["tau"]
            yield f"{words.format(name_of(rival))} reaches {tau:.3f}: {gap_in_words(test)}."
    for (scorer, decoder), effect in run.numbering.items():
        if scorer == run.lead and (decoder == "toposort" or effect["leaks"]):
            correct, shuffled, reverse = (
                run.measured(System(scorer, decoder, i))["tau"] for i in INDEXINGS
            )
            yield (
                f"{name_of(System(scorer, decoder))} gives tau {correct:.3f} if sentences are "
                f"numbered in the right order, {shuffled:.3f} if shuffled and "
                f"{reverse:.3f} if reversed."
            )


def name_of(system: System) -> str:
    scorer = scorer_name(system.scorer)
    return scorer if system.decoder == GIVEN else f"{scorer} ({decoder_name(system.decoder)})"
