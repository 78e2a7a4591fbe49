"""The stage that trains a judge on its lessons, and weighs it against the scorer on dev."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from sentorder.decoding.result import Result
from sentorder.models.card import copy_model, read_card
from sentorder.reranking import fitting
from sentorder.reranking.judge import (
    FITTED_WITH_IT,
    add_judge,
    language_model_facts,
    stored_reranking,
)
from sentorder.reranking.judge_examples import EXAMPLES, EXAMPLES_FILE
from sentorder.reranking.reranker import Shortlist
from sentorder.reranking.settings import RerankSettings
from sentorder.support.errors import InputError

WEIGHTS = fitting.WEIGHTS | {"judge_weight": 1.0}


# The precision of each weight's prior, with every trait scaled to a variance of 1.
RIDGE = 6000.0
STEPS = 60


class JudgeExample(NamedTuple):
    kind: str  # of text
    scores: np.ndarray
    fluency: np.ndarray
    features: np.ndarray  # a row an order
    right: int


def fit_judge(out: Path, model: Path, lessons: Path, choices: RerankSettings) -> None:
    named = {"language_model": choices.language_model}
    facts = {"rerank": read_card(model)["rerank"] | named}
    copy_model(out, model, facts | language_model_facts(choices.language_model))
    train_judge(out, [lessons], choices, is_mix=True)


def train_judge(
    model: Path, lessons: list[Path], choices: RerankSettings, is_mix: bool = False
) -> None:
    """A mix teaches `model` a new judge. A user's data is scarce, so that stays near its own."""
    held, start = (None, None) if is_mix else stored_reranking(model, {})
    usual = held.model_dump(include={*WEIGHTS}) if held and start is not None else WEIGHTS
    files = (EXAMPLES.open_parquet(folder / EXAMPLES_FILE) for folder in lessons)
    rows = [row for file in files for batch in file.iter_batches(256) for row in batch.to_pylist()]
    if not (train := [lesson_of(row, is_mix) for row in rows if row["split"] == "train"]):
        raise InputError(
            "No short training document has its right order among the scorer's best, so a judge "
            "has nothing to learn. Give more documents, or train the scorer for longer."
        )
    weights = fit_judge_weights(train, start)
    dev = [example(row, weights) for row in rows if row["split"] == "dev"]
    settings, tried = fitting.best_size(dev, fitting.widest(choices), choices, usual)
    _, without = fitting.best_size(dev, fitting.widest(choices), choices, fitting.WEIGHTS)
    for row, plain in zip(tried, without, strict=True):
        row["pmr_without"] = plain["pmr"]
    facts = {"lessons": len(train), "rerank": settings.model_dump(include=FITTED_WITH_IT)}
    add_judge(model, weights, facts | {"on_dev": tried})


def traits_in(row: dict[str, Any]) -> np.ndarray:
    others = np.frombuffer(row.pop("traits"), np.float16).reshape(len(row["orders"]) - 1, -1)
    return np.pad(others, ((1, 0), (0, 0)))


def lesson_of(row: dict[str, Any], is_mix: bool) -> JudgeExample:
    """In a mix an id begins with its kind. A user's may be a path, which names no kind."""
    right = row["orders"].index(sorted(row["orders"][0]))
    kind = row["id"].partition("/")[0] if is_mix else ""
    return JudgeExample(
        kind, np.array(row["scores"]), np.array(row["fluency"]), traits_in(row), right
    )


def example(row: dict[str, Any], weights: np.ndarray) -> fitting.Example:
    results = [Result(*each, False) for each in zip(row["orders"], row["scores"], strict=True)]
    gold = sorted(row["orders"][0])
    if not row["fluency"]:
        return Shortlist(results, np.zeros(len(results))), gold
    # In 32 bits, the fit of their weight would see no slope.
    judge_scores = (traits_in(row) @ weights).astype(float)
    return Shortlist(results, np.array(row["fluency"]), None, judge_scores), gold


def fit_judge_weights(
    lessons: Sequence[JudgeExample], start: np.ndarray | None = None
) -> np.ndarray:
    """The judge learns only what the scorer, the fluency and any earlier judge leave unexplained.

    Each kind has a weight of its own for the scorer, which is too sure of text that it has seen.
    """
    sizes = [len(lesson.scores) for lesson in lessons]
    firsts = np.cumsum([0, *sizes[:-1]])
    right = firsts + [lesson.right for lesson in lessons]
    features = np.empty((sum(sizes), lessons[0].features.shape[1]), np.float32)
    for lesson, rows in zip(lessons, np.split(features, firsts[1:]), strict=True):
        rows[:] = lesson.features - lesson.features.mean(0, np.float32)
    start = np.zeros(features.shape[1], np.float32) if start is None else start
    offsets = features @ start
    scales = np.sqrt(np.einsum("ij,ij->j", features, features) / len(features) * RIDGE).clip(1e-3)
    features /= scales
    _, kinds = np.unique([lesson.kind for lesson in lessons], return_inverse=True)
    known = np.zeros((len(features), kinds.max() + 2))
    known[:, -1] = np.concatenate([each.fluency - each.fluency.mean() for each in lessons])
    scores = np.concatenate([each.scores - each.scores.mean() for each in lessons])
    known[range(len(known)), kinds.repeat(sizes)] = scores
    # Columns of like length make for few steps.
    known /= np.linalg.norm(known, axis=0).clip(1) / 10

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, others = np.split(values, [features.shape[1]])
        odds = offsets + features @ weights.astype(np.float32) + known @ others
        odds -= np.logaddexp.reduceat(odds, firsts).repeat(sizes)
        errors = np.exp(odds)
        errors[right] -= 1
        slopes = np.concatenate([errors.astype(np.float32) @ features + weights, errors @ known])
        return weights @ weights / 2 - odds[right].sum(), slopes

    first = np.zeros(features.shape[1] + known.shape[1])
    found = minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
    return (start + found.x[: features.shape[1]] / scales).astype(np.float32)
