"""The stage that trains a judge on its lessons, and weighs it against the scorer on dev."""

from pathlib import Path
from typing import Any

import numpy as np

from sentorder.decoding.result import Result
from sentorder.evaluation.lessons import LESSONS, LESSONS_FILE
from sentorder.models.card import copy_model, read_card
from sentorder.reranking import fitting
from sentorder.reranking.judge import (
    FITTED_WITH_IT,
    add_judge,
    language_model_facts,
    stored_reranking,
)
from sentorder.reranking.reranker import Shortlist
from sentorder.reranking.settings import Reranking
from sentorder.reranking.teaching import Lesson, taught
from sentorder.support.errors import InputError

WEIGHTS = fitting.WEIGHTS | {"judge_weight": 1.0}


def fit_judge(out: Path, model: Path, lessons: Path, choices: Reranking) -> None:
    named = {"language_model": choices.language_model}
    facts = {"rerank": read_card(model)["rerank"] | named}
    copy_model(out, model, facts | language_model_facts(choices.language_model))
    train_judge(out, [lessons], choices, is_mix=True)


def train_judge(model: Path, lessons: list[Path], choices: Reranking, is_mix: bool = False) -> None:
    """A mix teaches `model` a new judge. A user's data is scarce, so that stays near its own."""
    held, start = (None, None) if is_mix else stored_reranking(model, {})
    usual = held.model_dump(include={*WEIGHTS}) if held and start is not None else WEIGHTS
    files = (LESSONS.open_parquet(folder / LESSONS_FILE) for folder in lessons)
    rows = [row for file in files for batch in file.iter_batches(256) for row in batch.to_pylist()]
    if not (train := [lesson_of(row, is_mix) for row in rows if row["split"] == "train"]):
        raise InputError(
            "No short training document has its right order among the scorer's best, so a judge "
            "has nothing to learn. Give more documents, or train the scorer for longer."
        )
    weights = taught(train, start)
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


def lesson_of(row: dict[str, Any], is_mix: bool) -> Lesson:
    """In a mix an id begins with its kind. A user's may be a path, which names no kind."""
    right = row["orders"].index(sorted(row["orders"][0]))
    kind = row["id"].partition("/")[0] if is_mix else ""
    return Lesson(kind, np.array(row["scores"]), np.array(row["fluency"]), traits_in(row), right)


def example(row: dict[str, Any], weights: np.ndarray) -> fitting.Example:
    results = [Result(*each, False) for each in zip(row["orders"], row["scores"], strict=True)]
    gold = sorted(row["orders"][0])
    if not row["fluency"]:
        return Shortlist(results, np.zeros(len(results))), gold
    # In 32 bits, the fit of their weight would see no slope.
    verdicts = (traits_in(row) @ weights).astype(float)
    return Shortlist(results, np.array(row["fluency"]), None, verdicts), gold
