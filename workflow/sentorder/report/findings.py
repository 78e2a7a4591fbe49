"""The results of an experiment, in sentences. Which systems they compare is fixed beforehand."""

from collections.abc import Iterator
from typing import Any

from sentorder.decoding.decoders import PAIRWISE
from sentorder.evaluation.predictions import GIVEN, INDEXINGS
from sentorder.evaluation.significance import SIGNIFICANCE
from sentorder.evaluation.summary import System
from sentorder.report.names import decoder_name, scorer_name
from sentorder.report.ordering_run import OrderingRun
from sentorder.report.selection_run import SelectionRun
from sentorder.report.selection_tables import BASELINES, comparisons

BASELINE_NAMES = {"tf_idf": "top TF-IDF words", "lead": "lead sentences"}


def ordering_findings(run: OrderingRun) -> Iterator[str]:
    ours = run.best_of("set" if "set" in run.models else run.lead)
    row = run.measured(ours)
    yield (
        f"{name_of(ours)} reaches tau {row['tau']:.3f} (95% interval "
        f"{row['tau_low']:.3f} to {row['tau_high']:.3f}; chance is 0), and gets {row['pmr']:.1f}% "
        f"of {row['documents']:,} {run.split} documents exactly right."
    )
    rivals = {System(run.lead, "ensemble"): "BerTSP's method, {},"} if run.lead != "set" else {}
    rivals |= {run.best_of(scorer): "{}" for scorer in run.own}
    rivals |= {System(ours.scorer, d): "{}" for _, d in run.numbering if d not in PAIRWISE}
    for rival, words in rivals.items():
        if rival != ours and rival in run.outcomes.fractions:
            test = run.test(ours, rival, "all")["tau"]
            tau = run.measured(rival)["tau"]
            yield f"{words.format(name_of(rival))} reaches {tau:.3f}: {verdict(test)}."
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


def selection_findings(run: SelectionRun) -> Iterator[str]:
    exact, name = run.of("exact"), BASELINES[run.task]
    test = next(t for t in comparisons(run) if (t["baseline"], t["metric"]) == (name, "rouge_l"))
    yield (
        f"The {len(exact):,} {run.task} reach ROUGE-L {exact['rouge_l'].mean():.3f}, and the "
        f"{BASELINE_NAMES[name]} {run.of(name)['rouge_l'].mean():.3f}: {verdict(test)}."
    )
    milliseconds = {d: 1000 * run.of(d)["seconds"].median() for d in ("exact", "ilp")}
    yield (
        f"{decoder_name('exact')} proves {exact['optimal'].mean():.0%} of the graphs, in a median "
        f"of {milliseconds['exact']:.2f} ms, where the ILP takes {milliseconds['ilp']:,.0f} ms. "
        f"Color-coding finds {run.of('color_coding')['found'].mean():.0%} of the optima."
    )


def verdict(test: dict[str, Any]) -> str:
    gap = f"{abs(test['difference']):.3f}"
    if test["p"] >= SIGNIFICANCE:
        return f"a gap of {gap}, which could be chance (p = {test['p']:.2f})"
    return f"{gap} {'lower' if test['difference'] > 0 else 'higher'} (p = {test['p']:.4f})"
