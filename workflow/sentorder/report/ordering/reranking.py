"""The tables of each dataset's results and calibration, with and without reranking."""

from collections.abc import Iterator
from typing import Any

from sentorder.decoding.decoders import RERANKED, THOROUGH
from sentorder.evaluation.outcomes import System
from sentorder.report.ordering.reliability import exact_matches
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.table import Table, make_frame
from sentorder.reranking.settings import RerankerConfig, ThoroughConfig

NOTE = (
    "Gain is in points of PMR, and Low and High bound its 95% interval. Overconfidence is the mean "
    "confidence minus the PMR, in points, on documents of up to 16 sentences. The language model "
    "may have seen these texts in pre-training."
)


def reranking_tables(runs: list[OrderingRun]) -> list[Table]:
    """Return a table for reranking and one for thorough mode, each only if it was run."""
    tables = []
    for decoder, name, title, describe in (
        (RERANKED, "reranking", "With and without reranking", reranker_notes),
        (THOROUGH, "thorough", "Reranking with and without thorough mode", thorough_notes),
    ):
        rows = [row for run in runs for row in gain_rows(run, decoder)]
        if rows:
            notes = [NOTE, *dict.fromkeys(note for run in runs for note in describe(run))]
            formats = dict.fromkeys(rows[0], ".1f") | {"tau": ".3f", f"{decoder}_tau": ".3f"}
            tables.append(Table(name, title, make_frame(rows), notes, formats))
    return tables


def gain_rows(run: OrderingRun, decoder: str) -> Iterator[dict[str, Any]]:
    """Yield a row for each scorer that compares a decoder with the one that it builds on.

    Each row has the paired test of the gain in PMR.
    """
    for scorer in run.scores:
        before = System(scorer, RERANKED) if decoder == THOROUGH else run.default_system(scorer)
        after = System(scorer, decoder)
        if not run.has(after):
            continue
        row: dict[str, Any] = {
            "dataset": run.name,
            "scorer": scorer,
            "documents": run.subset_mask("all").sum(),
        }
        for prefix, system in (("", before), (f"{decoder}_", after)):
            metrics = run.system_metrics(system)
            row[f"{prefix}pmr"] = metrics["pmr"]
            row[f"{prefix}tau"] = metrics["tau"]
            row[f"{prefix}overconfidence"] = overconfidence(run, system)
        gain = run.paired_tests(after, before, "all")["pmr"]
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


def reranker_notes(run: OrderingRun) -> Iterator[str]:
    """Yield sentences with the language model and fitted weights of each reranker."""
    for name, scorer in run.scorers.items():
        if not scorer.reranker:
            continue
        config = RerankerConfig(**scorer.reranker["rerank"])
        fitted = "fitted on dev"
        if not scorer.reranker["is_fitted_with_language_model"]:
            fitted += " for another language model"
        limits = config.search or config
        yield (
            f"The {name} scorer of {scorer.model_of or run.name} is reranked by "
            f"{config.language_model}, among at most {limits.k} orders "
            f"within {limits.margin:g} of the best, with weights {config.scorer_weight:.2f} "
            f"and {config.weight:.2f}, a decay of {config.decay:.2f} and a bonus of "
            f"{config.bonus:.1f}, all {fitted}."
        )
        if config.search:
            yield "The language model reads only the promising ones among those orders."
        if judge_lists := scorer.reranker["judge_lists"]:
            yield (
                f"Its judge was trained on {judge_lists:,} lists of orders, and has "
                f"the weight {config.judge_weight:.2f}."
            )


def thorough_notes(run: OrderingRun) -> Iterator[str]:
    """Yield a sentence with the language model and the weights of each fitted thorough mode."""
    for scorer in run.scorers.values():
        if entry := scorer.reranker.get("thorough"):
            config = ThoroughConfig(**entry)
            yield (
                f"In thorough mode, {config.language_model} rereads at most "
                f"{config.k} orders within {config.margin:g} of the best, with weights "
                f"{config.prior_weight:.2f} and {config.weight:.2f}, a decay of {config.decay:.2f} "
                f"and a bonus of {config.bonus:.1f}, which were fitted on dev."
            )
