"""Each dataset with and without reranking, and how far the stated confidence can be trusted."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from sentorder.decoding.decoders import RERANKED
from sentorder.evaluation.summary import System
from sentorder.models.card import read_card
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.table import Table, frame
from sentorder.reranking.judge import is_fitted_with, stored_reranking

NOTE = (
    "gain is in points of pmr, and low and high bound its 95% interval. overconfidence "
    "is the mean stated chance of being exactly right, less the share that is, in points, on "
    "documents of up to 16 sentences. The language model may have met these texts in pre-training."
)
TAUS = dict.fromkeys(("tau", "reranked_tau"), ".3f")


def reranking_tables(runs: list[OrderingRun]) -> list[Table]:
    if not (rows := [row for run in runs for row in rows_of(run)]):
        return []
    fitted = dict.fromkeys(note for run in runs for note in fitted_notes(run))
    notes = [NOTE, *fitted, *(run.description for run in runs)]
    numbers = (column for column in rows[0] if column not in ("dataset", "scorer", "documents"))
    formats = dict.fromkeys(numbers, ".1f") | TAUS
    return [Table("reranking", "With and without reranking", frame(rows), notes, formats)]


def rows_of(run: OrderingRun) -> Iterator[dict[str, Any]]:
    for scorer in run.scores:
        plain, reranked = run.best_of(scorer), System(scorer, RERANKED)
        if reranked not in run.outcomes.fractions:
            continue
        gain = run.test(reranked, plain, "all")["pmr"]
        row: dict[str, Any] = {
            "dataset": run.name,
            "scorer": scorer,
            "documents": run.members("all").sum(),
        }
        for prefix, system in (("", plain), ("reranked_", reranked)):
            row |= {prefix + metric: run.measured(system)[metric] for metric in ("pmr", "tau")}
            row[f"{prefix}overconfidence"] = overconfidence(run, system)
        yield row | {"gain": gain["difference"], "low": gain["low"], "high": gain["high"]}


def overconfidence(run: OrderingRun, system: System) -> float | None:
    rows = run.rows(system.scorer)
    rows = rows[(rows["decoder"] == system.decoder) & (rows["indexing"] == system.indexing)]
    if not len(rows := rows.dropna(subset="confidence")):
        return None
    right = np.mean([(np.diff(order) > 0).all() for order in rows["order"]])
    return 100 * (rows["confidence"].mean() - right)


def public_name(source: str) -> str:
    """A caption is published, and where a folder lies is the researcher's own affair."""
    return Path(source).name if Path(source).is_absolute() else source.partition("@")[0]


def fitted_notes(run: OrderingRun) -> Iterator[str]:
    for scorer, model in run.reranking.items():
        card = read_card(model)
        used, judge = stored_reranking(model, {"language_model": run.language_model})
        is_fitted = is_fitted_with(card, used.language_model)
        yield (
            f"The {scorer} scorer of {run.model_of or run.name} is reranked by "
            f"{public_name(used.language_model)}, among at most {used.k} orders "
            f"within {used.margin:g} of the best, with weights {used.scorer_weight:.2f} "
            f"and {used.weight:.2f}, a decay of {used.decay:.2f} and a bonus of {used.bonus:.1f}, "
            f"all fitted on dev{'' if is_fitted else ' for another language model'}."
        )
        if judge is not None:
            yield (
                f"Its judge learnt from {card['judge']['lessons']:,} lists of orders, and has the "
                f"weight {used.judge_weight:.2f}."
            )
