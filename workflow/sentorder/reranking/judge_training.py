"""The stage that trains a judge, from the examples that judge_examples.py wrote.

The adapters and the head are trained on the train examples. The reranker's weights and shortlist
size are then fitted again on dev documents, with the language model run as users run it.
"""

from pathlib import Path

from sentorder.corpora.documents import read_documents
from sentorder.models.card import copy_model, read_card
from sentorder.models.hub import fetch_model
from sentorder.models.training import fit
from sentorder.models.weights import read_weights
from sentorder.reranking.fitting import PRIOR_WEIGHTS_WITH_JUDGE, refit_reranker
from sentorder.reranking.judge import (
    JUDGE_CONFIG_FIELDS,
    Judge,
    add_judge,
    language_model_identity,
)
from sentorder.reranking.judge_examples import JudgeExample, read_judge_examples
from sentorder.reranking.judge_task import LEARNING_RATE_FACTORS, JudgeTask
from sentorder.reranking.language.adapters import combine_adapters
from sentorder.reranking.language.lora import export_adapters
from sentorder.reranking.language.torch_model import TorchLanguageModel
from sentorder.reranking.settings import JudgeTraining, RerankerConfig, RerankSettings
from sentorder.support.errors import InputError


def fit_judge(
    out: Path,
    model: Path,
    examples: Path,
    splits: Path,
    rerank: RerankSettings,
    settings: JudgeTraining,
) -> None:
    """Write a copy of `model` with a new judge, trained on the examples of a mix of datasets."""
    card_config = read_card(model)["rerank"] | {"language_model": rerank.language_model}
    identity = language_model_identity(rerank.language_model)
    copy_model(out, model, {"rerank": card_config} | identity)
    documents = {split: read_documents(splits / f"{split}.parquet") for split in ("train", "dev")}
    train, dev = (read_judge_examples(examples, split, documents[split]) for split in documents)
    config = RerankerConfig(**card_config)
    train_judge(out, config, None, train, dev[: settings.max_dev_examples], settings)
    refit_reranker(out, documents["dev"], rerank, PRIOR_WEIGHTS_WITH_JUDGE)


def train_judge(
    model: Path,
    config: RerankerConfig,
    old_judge: Judge | None,
    train: list[JudgeExample],
    dev: list[JudgeExample],
    settings: JudgeTraining,
    device: str = "auto",
) -> None:
    """Train a judge, starting from any `old_judge`, and add it to the folder `model`."""
    old_file = old_judge.adapter_file if old_judge else None
    language_model = TorchLanguageModel(fetch_model(config.language_model), device, old_file)
    if not language_model.uses_tree_attention:
        raise InputError(
            f"A judge cannot be trained on {config.language_model}, which cannot read a prefix "
            "tree. Name a transformer, such as a Llama or GPT-2."
        )
    old_head = old_judge.head if old_judge else None
    task = JudgeTask(language_model, config, old_head, train, dev, settings)
    if not task.train:
        raise InputError(
            "A judge has nothing to learn from, because every training document is too long, or "
            "too easy for the scorer. Add more documents, with shorter units."
        )
    if not task.dev:
        raise InputError("Every dev document is too long for a judge. Add some with shorter units.")
    history = fit(task.trainable, task, settings, model, LEARNING_RATE_FACTORS)
    old_adapters = read_weights(old_file) if old_file else {}
    adapters = combine_adapters(old_adapters, export_adapters(language_model.model))
    card_entry = {
        "lessons": len(task.train),  # the stored name for the number of training examples
        "settings": settings.model_dump(exclude={"checkpoint_steps"}),
        "rerank": task.trained_config().model_dump(include=JUDGE_CONFIG_FIELDS),
    }
    add_judge(model, task.trained_head(), adapters, card_entry | history)
