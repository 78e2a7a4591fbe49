"""The table of each dataset's results and calibration, with and without reranking."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sentorder.decoding.decoders import RERANKED
from sentorder.evaluation.outcomes import System
from sentorder.models.card import read_card
from sentorder.report.ordering.reliability import exact_matches
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.table import Table, make_frame
from sentorder.reranking.judge import is_fitted_with, read_config_and_judge

NOTE = (
    "Gain is in points of PMR, and Low and High bound its 95% interval. Overconfidence is the mean "
    "confidence minus the PMR, in points, on documents of up to 16 sentences. The language model "
    "may have seen these texts in pre-training."
)


def reranking_tables(runs: list[OrderingRun]) -> list[Table]:
    """Return the table, or no table if nothing was reranked."""
    rows = [row for run in runs for row in reranking_rows(run)]
    if not rows:
        return []
    rerankers = dict.fromkeys(note for run in runs for note in reranker_notes(run))
    notes = [NOTE, *rerankers]
    formats = dict.fromkeys(rows[0], ".1f") | {"tau": ".3f", "reranked_tau": ".3f"}
    return [Table("reranking", "With and without reranking", make_frame(rows), notes, formats)]


def reranking_rows(run: OrderingRun) -> Iterator[dict[str, Any]]:
    """Yield a row for each scorer that was reranked, with the paired test of its gain in PMR."""
    for scorer in run.scores:
        plain = run.default_system(scorer)
        reranked = System(scorer, RERANKED)
        if not run.has(reranked):
            continue
        row: dict[str, Any] = {
            "dataset": run.name,
            "scorer": scorer,
            "documents": run.subset_mask("all").sum(),
        }
        for prefix, system in (("", plain), ("reranked_", reranked)):
            metrics = run.system_metrics(system)
            row[f"{prefix}pmr"] = metrics["pmr"]
            row[f"{prefix}tau"] = metrics["tau"]
            row[f"{prefix}overconfidence"] = overconfidence(run, system)
        gain = run.paired_tests(reranked, plain, "all")["pmr"]
        yield row | {"gain": gain["difference"], "low": gain["low"], "high": gain["high"]}


def overconfidence(run: OrderingRun, system: System) -> float | None:
    """Return a system's mean confidence minus its PMR, in points.

    Only documents that have a confidence count. The result is None if there are none.
    """
    rows = run.sampled_predictions(system.scorer)
    rows = rows[(rows["decoder"] == system.decoder) & (rows["indexing"] == system.indexing)]
    rows = rows.dropna(subset="confidence")
    if rows.empty:
        return None
    return 100 * (rows["confidence"].mean() - exact_matches(rows["order"]).mean())


def public_name(source: str) -> str:
    """Return a model's name without its revision or, since captions get published, its path."""
    return Path(source).name if Path(source).is_absolute() else source.partition("@")[0]


def reranker_notes(run: OrderingRun) -> Iterator[str]:
    """Yield sentences with the language model and fitted weights of each reranker."""
    for name, scorer in run.scorers.items():
        if not scorer.reranker:
            continue
        card = read_card(scorer.reranker)
        overrides = {"language_model": scorer.language_model}
        config, judge = read_config_and_judge(scorer.reranker, overrides)
        fitted = "fitted on dev"
        if not is_fitted_with(card, config.language_model):
            fitted += " for another language model"
        yield (
            f"The {name} scorer of {scorer.model_of or run.name} is reranked by "
            f"{public_name(config.language_model)}, among at most {config.k} orders "
            f"within {config.margin:g} of the best, with weights {config.scorer_weight:.2f} "
            f"and {config.weight:.2f}, a decay of {config.decay:.2f} and a bonus of "
            f"{config.bonus:.1f}, all {fitted}."
        )
        if judge is not None:
            yield (
                f"Its judge was trained on {card['judge']['lessons']:,} lists of orders, and has "
                f"the weight {config.judge_weight:.2f}."
            )
