"""Run every model on a GPU, and compare with the CPU: python gpu_check.py [DEVICE]

It trains, resumes and runs both scorers, runs a language model, and trains a judge. The models are
small and randomly initialized. It uses the installed torch, transformers and peft, and needs no
network, Snakemake, DVC or pydantic.
"""

import importlib
import importlib.util
import os
import sys
import tempfile
from contextlib import suppress
from itertools import permutations
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock, patch

import numpy as np

os.environ["HF_HUB_OFFLINE"] = "1"  # so that a model that needs the hub fails on any machine
ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "workflow"), str(ROOT / "tests")]
# pydantic only validates settings and fills in defaults, and every setting is given below.
if not importlib.util.find_spec("pydantic"):
    sys.modules["pydantic"] = MagicMock(BaseModel=object)

from samples import recipes, save_tiny_encoder, save_tiny_language_model  # noqa: E402
from sentorder.corpora.documents import Document  # noqa: E402
from sentorder.models.card import write_card  # noqa: E402
from sentorder.reranking.features import OrderFeatures  # noqa: E402
from sentorder.scoring.scorers import TrainingJob  # noqa: E402
from sentorder.support.errors import InputError  # noqa: E402

COMMON_SETTINGS = {
    "seed": 0,
    "epochs": 9,
    "learning_rate": 3e-3,
    "warmup_share": 0.1,
    "dropout": 0.0,
    "weight_decay": 0.0,
    "max_gradient_norm": 1.0,
    "train_word_vectors": True,
    "evaluations": 2,
    "select_by": "loss",
    "checkpoint_steps": 25,
    "precision": "auto",
}
SCORER_SETTINGS = {
    "pair": {
        "batch_size": 32,
        "max_steps": 120,
        "directions": "both",
        "max_tokens": 64,
        "max_pairs": None,
        "max_dev_pairs": None,
        "drop_above_tokens": None,
    },
    "set": {
        "batch_size": 8,
        "max_steps": 60,
        "token_dropout": 0.1,
        "max_sentence_tokens": 32,
        "as_difference": False,
        "max_document_tokens": 256,
        "max_documents": None,
        "max_dev_documents": None,
    },
}
JUDGE_SETTINGS = {"batch_size": 4, "max_steps": 25, "evaluations": 1, "rank": 4, "adapted_share": 1}
RERANKER_CONFIG = {
    "scorer_weight": 1.0,
    "weight": 0.1,
    "judge_weight": 0.0,
    "link_weight": None,
    "link_judge_weight": 0.0,
    "decay": 0.0,
    "bonus": 0.0,
}
ALL_ORDERS = [list(order) for order in permutations(range(3))]
TRAIN = recipes(120, 0)
DEV = recipes(20, 1)
TEST = recipes(40, 2)
MIN_PAIR_ACCURACY = 0.9  # guessing gives 0.5
MIN_JUDGE_ACCURACY = 0.5  # of whole documents, where guessing gives 1 in 6
# How far a score may be from the CPU's, relative to the largest score. bf16 has 8 significant bits.
TOLERANCES = {"fp32": 1e-3, "auto": 0.1}
STEPS_BEFORE_INTERRUPTION = 55  # just after the second checkpoint


def train(scorer, encoder, folder, device):
    """Train a scorer into `folder`, and return the device and precision that it used."""
    settings = COMMON_SETTINGS | SCORER_SETTINGS[scorer]
    folder.mkdir(exist_ok=True)
    job = TrainingJob(folder, TRAIN, DEV, SimpleNamespace(**settings), str(encoder), None, device)
    card = importlib.import_module(f"sentorder.scoring.{scorer}").train(job)
    write_card(folder, card | {"scorer": scorer, "settings": settings, "encoder": str(encoder)})
    return card["runtime"]


def train_with_interruption(scorer, encoder, folder, device):
    """Interrupt a training run and start it again. Return the step from which it resumed."""
    from sentorder.models import training

    take_step = training.take_step
    steps = []

    def interrupt_once(state, *arguments):
        steps.append(state.step)
        if len(steps) == STEPS_BEFORE_INTERRUPTION + 1:
            raise InterruptedError
        take_step(state, *arguments)

    with patch.object(training, "take_step", interrupt_once):
        with suppress(InterruptedError):
            train(scorer, encoder, folder, device)
        train(scorer, encoder, folder, device)
    return steps[STEPS_BEFORE_INTERRUPTION + 1]


def score(scorer, folder, precision, device):
    """Return a trained scorer's terms for each test document."""
    module = importlib.import_module(f"sentorder.scoring.{scorer}")
    return module.load(folder, precision, device).score(TEST)


def pair_accuracy(scores):
    """Return the fraction of sentence pairs whose gold direction scores higher."""
    is_correct = []
    for terms in scores:
        precedence = terms["precedence"]
        gold_pairs = np.triu_indices(len(precedence), 1)
        is_correct.append((precedence > precedence.T)[gold_pairs])
    return np.concatenate(is_correct).mean()


def relative_error(arrays, reference_arrays):
    """Return the largest difference between two lists of arrays, relative to the largest value."""
    actual = np.concatenate(arrays, axis=None)
    expected = np.concatenate(reference_arrays, axis=None)
    return np.abs(actual - expected).max() / np.abs(expected).max()


def term_arrays(scores):
    """Return every term of every document, in a fixed order."""
    return [terms[name] for terms in scores for name in sorted(terms)]


def scorer_checks(scorer, encoder, device, work):
    """Yield a description of each check of a scorer, and whether it passed."""
    training_devices = ["cpu"] if device == "cpu" else [device, "cpu"]
    for training_device in training_devices:
        folder = work / f"{scorer}_{training_device}"
        runtime = train(scorer, encoder, folder, training_device)
        name = f"{scorer}, trained on {runtime}"
        reference = score(scorer, folder, "fp32", "cpu")
        accuracy = pair_accuracy(reference)
        yield f"{name}: {accuracy:.1%} of pairs are right", accuracy >= MIN_PAIR_ACCURACY
        for precision, tolerance in TOLERANCES.items():
            scores = score(scorer, folder, precision, device)
            error = relative_error(term_arrays(scores), term_arrays(reference))
            yield f"{name}, scored on {device}, {precision}: off by {error:.1e}", error <= tolerance
    step = train_with_interruption(scorer, encoder, work / f"{scorer}_resumed", device)
    resumed = score(scorer, work / f"{scorer}_resumed", "fp32", "cpu")
    uninterrupted = score(scorer, work / f"{scorer}_{device}", "fp32", "cpu")
    error = relative_error(term_arrays(resumed), term_arrays(uninterrupted))
    # A GPU does not add in a fixed order, so two training runs there never agree to the last bit.
    passed = step == 2 * COMMON_SETTINGS["checkpoint_steps"] and error <= TOLERANCES["auto"]
    yield f"{scorer}, resumed on {device} from step {step}: off by {error:.1e}", passed


def features_of_all_orders(model, documents):
    """Return the features of all six orders of each three-unit document, gold order first."""
    tokenized = [model.tokenize_document(units) for units in documents]
    return [
        OrderFeatures.compute(model, document, ALL_ORDERS, with_judge_features=True)
        for document in tokenized
    ]


def reranker_checks(device, work):
    """Yield a description of each check of a language model and a judge, and whether it passed."""
    from sentorder.reranking.language.torch_model import TorchLanguageModel

    # The model is untrained, so its fluency is useless, and a judge must learn from its states.
    folder = save_tiny_language_model(work / "language", num_hidden_layers=4)
    model = TorchLanguageModel(folder, device)
    yield f"the language model scores a trie in one pass on {device}", model.uses_tree_attention

    test_documents = recipes(40, 3, sizes=[3])
    test_features = features_of_all_orders(model, test_documents)
    reference = features_of_all_orders(TorchLanguageModel(folder, "cpu"), test_documents)
    for name in ("log_probabilities", "judge_features"):
        actual = [getattr(features, name) for features in test_features]
        expected = [getattr(features, name) for features in reference]
        error = relative_error(actual, expected)
        description = f"the language model's {name} on {device}: off by {error:.1e}"
        yield description, error <= TOLERANCES["fp32"]

    yield judge_check(model, device, work)


def judge_check(model, device, work):
    """Train a judge on a language model, and return the check's description and result."""
    description = f"a judge trained on {device}"
    if not importlib.util.find_spec("peft"):
        return f"{description}: not run, because peft is not installed", False
    from sentorder.models.training import fit
    from sentorder.reranking.judge_examples import JudgeExample
    from sentorder.reranking.judge_task import LEARNING_RATE_FACTORS, JudgeTask

    train, test = (
        [JudgeExample(Document("", units), "", "orders", ALL_ORDERS, [0] * 6) for units in texts]
        for texts in (recipes(200, 4, sizes=[3]), recipes(40, 3, sizes=[3]))
    )
    settings = SimpleNamespace(**COMMON_SETTINGS | JUDGE_SETTINGS)
    task = JudgeTask(model, SimpleNamespace(**RERANKER_CONFIG), None, train, test, settings)
    metrics = fit(task.trainable, task, settings, work / "judge", LEARNING_RATE_FACTORS)["metrics"]
    accuracy = metrics["dev_accuracy"] / 100
    return f"{description}: {accuracy:.1%} of orders are right", accuracy >= MIN_JUDGE_ACCURACY


def all_checks(device, work):
    """Yield a description of each check, and whether it passed. `work` is a scratch folder."""
    encoder = save_tiny_encoder(work / "encoder", num_hidden_layers=2)
    for scorer in SCORER_SETTINGS:
        yield from scorer_checks(scorer, encoder, device, work)
    yield from reranker_checks(device, work)


def main(device="cuda"):
    """Run and print every check, and return the exit status."""
    import torch
    import transformers

    all_passed = True
    with tempfile.TemporaryDirectory() as work:
        for description, passed in all_checks(device, Path(work)):
            print("ok    " if passed else "FAILED", description, flush=True)
            if not passed:
                all_passed = False
    hardware = torch.cuda.get_device_name() if device == "cuda" else device
    print(f"torch {torch.__version__} and transformers {transformers.__version__} on {hardware}")
    return 0 if all_passed else 1


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except InputError as error:
        sys.exit(f"Error: {error}")
