"""The stage that trains a judge, from the examples that judge_examples.py wrote.

The judge's weights are fitted on the train examples, by a softmax regression over each document's
candidates. The reranker's weights and shortlist size are then fitted again on the dev examples.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import minimize

from sentorder.decoding.result import Result
from sentorder.models.card import copy_model, read_card
from sentorder.reranking.fitting import (
    PRIOR_WEIGHTS,
    DevExample,
    largest_shortlist_config,
    search_shortlist_size,
)
from sentorder.reranking.judge import (
    JUDGE_CONFIG_FIELDS,
    add_judge,
    language_model_identity,
    read_config_and_judge,
)
from sentorder.reranking.judge_examples import EXAMPLES_FILE, EXAMPLES_FORMAT, FEATURES_COLUMN
from sentorder.reranking.settings import RerankSettings
from sentorder.reranking.shortlist import Shortlist
from sentorder.support.errors import InputError

PRIOR_WEIGHTS_WITH_JUDGE = PRIOR_WEIGHTS | {"judge_weight": 1.0}
# The precision of the Gaussian prior on each weight, with every feature scaled to variance 1.
L2_REGULARIZATION = 6000.0
MAX_ITERATIONS = 60


class JudgeExample(NamedTuple):
    """One training document. Each array has an entry or a row for each candidate order."""

    dataset: str  # the part of a mix that the document is from, or ""
    scores: np.ndarray  # the scorer's
    fluencies: np.ndarray
    features: np.ndarray
    gold_index: int


def fit_judge(out: Path, model: Path, examples_folder: Path, settings: RerankSettings) -> None:
    """Write a copy of `model` with a new judge, trained on the examples of a mix of datasets."""
    rerank = read_card(model)["rerank"] | {"language_model": settings.language_model}
    copy_model(out, model, {"rerank": rerank} | language_model_identity(settings.language_model))
    train_judge(out, [examples_folder], settings, is_mix=True)


def train_judge(
    model: Path, examples_folders: list[Path], settings: RerankSettings, is_mix: bool = False
) -> None:
    """Train a judge, refit the reranker's config on dev, and write both into the folder `model`.

    With `is_mix`, the examples come from a mix of datasets, and the judge starts from zero.
    Otherwise they are a user's own, which are scarce, so the judge and the reranker's weights are
    regularized toward those of the model's judge, if any.
    """
    old_judge = None
    prior_weights = PRIOR_WEIGHTS_WITH_JUDGE
    if not is_mix:
        old_config, old_judge = read_config_and_judge(model, {})
        if old_judge is not None:
            prior_weights = old_config.model_dump(include=set(PRIOR_WEIGHTS_WITH_JUDGE))
    rows = read_example_rows(examples_folders)
    train = [training_example(row, is_mix) for row in rows if row["split"] == "train"]
    if not train:
        raise InputError(
            "No short training document has its correct order among the scorer's best, so a judge "
            "has nothing to learn from. Add more documents, or train the scorer for longer."
        )
    judge = fit_judge_weights(train, old_judge)
    dev = [dev_example(row, judge) for row in rows if row["split"] == "dev"]
    base_config = largest_shortlist_config(settings)
    config, trials = search_shortlist_size(dev, base_config, settings, prior_weights)
    _, trials_without_judge = search_shortlist_size(dev, base_config, settings, PRIOR_WEIGHTS)
    for trial, trial_without_judge in zip(trials, trials_without_judge, strict=True):
        trial["pmr_without"] = trial_without_judge["pmr"]
    card_entry = {
        "lessons": len(train),  # the stored name for the number of training examples
        "rerank": config.model_dump(include=JUDGE_CONFIG_FIELDS),
        "on_dev": trials,
    }
    add_judge(model, judge, card_entry)


def read_example_rows(folders: list[Path]) -> list[dict[str, Any]]:
    """Return the rows of the examples file in each folder."""
    rows = []
    for folder in folders:
        for batch in EXAMPLES_FORMAT.open_parquet(folder / EXAMPLES_FILE).iter_batches(256):
            rows.extend(batch.to_pylist())
    return rows


def pop_features(row: dict[str, Any]) -> np.ndarray:
    """Return a row's (orders, features) matrix, and remove its bytes from the row to free memory.

    The features are relative to those of the first order, which are therefore zeros.
    """
    values = np.frombuffer(row.pop(FEATURES_COLUMN), np.float16)
    later_orders = values.reshape(len(row["orders"]) - 1, -1)
    return np.pad(later_orders, ((1, 0), (0, 0)))


def training_example(row: dict[str, Any], is_mix: bool) -> JudgeExample:
    """Convert a row of the train split to a `JudgeExample`, and remove the row's features."""
    gold_order = sorted(row["orders"][0])
    # In a mix, an id is `DATASET/...`. A user's id may be a path, which names no dataset.
    dataset = row["id"].partition("/")[0] if is_mix else ""
    return JudgeExample(
        dataset,
        np.array(row["scores"]),
        np.array(row["fluency"]),
        pop_features(row),
        row["orders"].index(gold_order),
    )


def dev_example(row: dict[str, Any], judge: np.ndarray) -> DevExample:
    """Return a dev row's shortlist, scored by `judge`, and its gold order.

    The features are removed from the row. A row that has none gets zero fluencies and no judge
    scores.
    """
    candidates = [
        Result(order, score, optimal=False)
        for order, score in zip(row["orders"], row["scores"], strict=True)
    ]
    gold_order = sorted(row["orders"][0])
    if not row["fluency"]:
        return Shortlist(candidates, np.zeros(len(candidates))), gold_order
    # In float32, the numerical gradient of `judge_weight` would be rounded to zero.
    judge_scores = (pop_features(row) @ judge).astype(float)
    return Shortlist(candidates, np.array(row["fluency"]), None, judge_scores), gold_order


def fit_judge_weights(
    examples: Sequence[JudgeExample], old_judge: np.ndarray | None = None
) -> np.ndarray:
    """Return the judge's weights, by softmax regression with an L2 penalty toward `old_judge`.

    The scorer's score and the fluency are covariates with no penalty, so the judge learns only what
    they and any old judge leave unexplained. The candidates of all examples are rows of one matrix.
    """
    sizes = [len(example.scores) for example in examples]
    first_rows = np.cumsum([0, *sizes[:-1]])
    gold_rows = first_rows + [example.gold_index for example in examples]
    feature_count = examples[0].features.shape[1]
    features = np.empty((sum(sizes), feature_count), np.float32)
    for example, rows in zip(examples, np.split(features, first_rows[1:]), strict=True):
        rows[:] = example.features - example.features.mean(0, np.float32)
    if old_judge is None:
        old_judge = np.zeros(feature_count, np.float32)
    old_judge_scores = features @ old_judge
    # The scales include the regularization, so the penalty in the loss is simply |w|^2 / 2.
    variances = np.einsum("ij,ij->j", features, features) / len(features)
    scales = np.sqrt(variances * L2_REGULARIZATION).clip(1e-3)
    features /= scales
    covariates = covariate_matrix(examples)

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        weights, covariate_weights = np.split(parameters, [feature_count])
        judge_scores = old_judge_scores + features @ weights.astype(np.float32)
        logits = judge_scores + covariates @ covariate_weights
        log_probabilities = logits - np.logaddexp.reduceat(logits, first_rows).repeat(sizes)
        errors = np.exp(log_probabilities)
        errors[gold_rows] -= 1
        weight_gradient = errors.astype(np.float32) @ features + weights
        gradient = np.concatenate([weight_gradient, errors @ covariates])
        return weights @ weights / 2 - log_probabilities[gold_rows].sum(), gradient

    initial = np.zeros(feature_count + covariates.shape[1])
    solution = minimize(
        loss_and_gradient, initial, jac=True, method="L-BFGS-B", options={"maxiter": MAX_ITERATIONS}
    )
    return (old_judge + solution.x[:feature_count] / scales).astype(np.float32)


def covariate_matrix(examples: Sequence[JudgeExample]) -> np.ndarray:
    """Return a row for each candidate: its score in its dataset's column, and its fluency last.

    Both are centered within each example. Each dataset has its own column, and so its own weight,
    because the scorer is overconfident on text that it was trained on.
    """
    sizes = [len(example.scores) for example in examples]
    _, dataset_columns = np.unique([example.dataset for example in examples], return_inverse=True)
    scores = [example.scores - example.scores.mean() for example in examples]
    fluencies = [example.fluencies - example.fluencies.mean() for example in examples]
    covariates = np.zeros((sum(sizes), dataset_columns.max() + 2))
    covariates[:, -1] = np.concatenate(fluencies)
    covariates[range(len(covariates)), dataset_columns.repeat(sizes)] = np.concatenate(scores)
    # The optimizer converges in fewer steps when the columns have similar norms.
    covariates /= np.linalg.norm(covariates, axis=0).clip(1) / 10
    return covariates
