"""One dataset's results in sentences. The systems to compare do not depend on the results."""

from collections.abc import Iterator

from sentorder.decoding.decoders import RERANKED
from sentorder.evaluation.outcomes import System
from sentorder.evaluation.predictions import GIVEN, INDEXINGS
from sentorder.report.names import decoder_name
from sentorder.report.ordering.comparison import metric_columns, with_interval
from sentorder.report.ordering.paper_layout import user_decoder_systems
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.verdicts import describe_difference


def ordering_findings(run: OrderingRun) -> Iterator[str]:
    """Yield how the scorers compare, our method against other decoders, and the numbering leak."""
    yield from scorer_findings(run)
    ours = run.default_system(run.headline_scorer)
    reranked = System(ours.scorer, RERANKED)
    if run.has(reranked):
        ours = reranked
    metrics = run.system_metrics(ours)
    yield (
        f"{name_in_sentence(run, ours)} reaches tau {metrics['tau']:.3f} (95% interval "
        f"{metrics['tau_low']:.3f} to {metrics['tau_high']:.3f}), and orders {metrics['pmr']:.1f}% "
        f"of {metrics['documents']:,} {run.split} documents exactly right."
    )
    for system, name in compared_systems(run).items():
        if system != ours and run.has(system):
            test = run.paired_tests(ours, system, "all")["tau"]
            tau = run.system_metrics(system)["tau"]
            yield f"{name} reaches tau {tau:.3f}; {describe_difference(test)}."
    yield from numbering_findings(run)


def compared_systems(run: OrderingRun) -> dict[System, str]:
    """Return the systems that our method is compared with, and the name of each."""
    ours = run.headline_scorer
    systems = [run.baseline, run.default_system(ours), *user_decoder_systems(run, ours)]
    return {system: name_in_sentence(run, system) for system in systems}


def scorer_findings(run: OrderingRun) -> Iterator[str]:
    """Yield each scorer's gain in tau over the baseline, as in the table `comparison`."""
    baseline = name_in_sentence(run, run.baseline)
    for scorer in run.scorers:
        system = run.compared_system(scorer)
        if system != run.baseline:
            columns = metric_columns(run, system)
            yield (
                f"{name_in_sentence(run, system)} has a tau of {columns['tau']:z.3f}, which is "
                f"{with_interval(columns, 'tau_gain', '+.3f')} against {baseline} "
                f"(p = {columns['tau_p']:.4f})."
            )


def numbering_findings(run: OrderingRun) -> Iterator[str]:
    """Yield the tau under each numbering, for toposort and any other decoder that leaks."""
    for (scorer, decoder), effect in run.numbering.items():
        if scorer == run.first_scorer and (decoder == "toposort" or effect["leaks"]):
            correct, shuffled, reverse = (
                run.system_metrics(System(scorer, decoder, numbering))["tau"]
                for numbering in INDEXINGS
            )
            yield (
                f"{name_in_sentence(run, System(scorer, decoder))} gives tau {correct:.3f} if the "
                f"sentences are numbered in the correct order, {shuffled:.3f} if they are shuffled "
                f"and {reverse:.3f} if they are reversed."
            )


def name_in_sentence(run: OrderingRun, system: System) -> str:
    """Return a system's name as the subject of a sentence, such as "Set scorer (Joint)"."""
    scorer = run.scorer_label(system.scorer)
    return scorer if system.decoder == GIVEN else f"{scorer} ({decoder_name(system.decoder)})"
