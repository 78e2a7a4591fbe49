"""Run every model on a GPU, and compare with the CPU: python gpu_check.py [DEVICE]

It trains, resumes and scores both scorers, reads with a language model, and trains a judge. The
models are small and random. It runs under the torch and transformers that it finds, and needs no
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
if not importlib.util.find_spec("pydantic"):  # it only checks settings, which are given whole below
    sys.modules["pydantic"] = MagicMock(BaseModel=object)

from samples import recipes, save_tiny_encoder, save_tiny_language_model  # noqa: E402
from sentorder.models.card import write_card  # noqa: E402
from sentorder.reranking.features import OrderFeatures  # noqa: E402
from sentorder.reranking.judge_training import JudgeExample, fit_judge_weights  # noqa: E402
from sentorder.scoring.scorers import TrainingJob  # noqa: E402
from sentorder.support.errors import InputError  # noqa: E402

SHARED = {"seed": 0, "epochs": 9, "learning_rate": 3e-3, "warmup_share": 0.1, "dropout": 0.0}
SHARED |= {"weight_decay": 0.0, "max_gradient_norm": 1.0, "train_word_vectors": True}
SHARED |= {"evaluations": 2, "select_by": "loss", "checkpoint_steps": 25, "precision": "auto"}
SETTINGS = {
    "pair": {"batch_size": 32, "max_steps": 120, "directions": "both", "max_tokens": 64}
    | dict.fromkeys(("max_pairs", "max_dev_pairs", "drop_above_tokens")),
    "set": {"batch_size": 8, "max_steps": 60, "token_dropout": 0.1, "max_sentence_tokens": 32}
    | {"as_difference": False}
    | {"max_document_tokens": 256, "max_documents": None, "max_dev_documents": None},
}
TRAIN, DEV, TEST = recipes(120, 0), recipes(20, 1), recipes(40, 2)
LEAST_RIGHT = 0.9  # of pairs, where chance is 0.5
# How far a score may be from the CPU's, as a share of the largest. bf16 keeps 8 bits.
TOLERANCES = {"fp32": 1e-3, "auto": 0.1}
STEPS_BEFORE_THE_CUT = 55  # after the second checkpoint
LEAST_JUDGED_RIGHT = 0.5  # of documents, where chance is 1 in 6


def train(scorer, encoder, folder, device):
    settings = SHARED | SETTINGS[scorer]
    folder.mkdir(exist_ok=True)
    job = TrainingJob(folder, TRAIN, DEV, SimpleNamespace(**settings), str(encoder), None, device)
    card = importlib.import_module(f"sentorder.scoring.{scorer}").train(job)
    write_card(folder, card | {"scorer": scorer, "settings": settings, "encoder": str(encoder)})
    return card["runtime"]


def train_in_two_parts(scorer, encoder, folder, device):
    """Cut a training off and start it again. Return the step from which it went on."""
    from sentorder.models import training

    take_step = training.take_step
    steps = []

    def counted(state, *arguments):
        steps.append(state.step)
        if len(steps) == STEPS_BEFORE_THE_CUT + 1:
            raise InterruptedError
        take_step(state, *arguments)

    with patch.object(training, "take_step", counted):
        with suppress(InterruptedError):
            train(scorer, encoder, folder, device)
        train(scorer, encoder, folder, device)
    return steps[STEPS_BEFORE_THE_CUT + 1]


def score(scorer, folder, precision, device):
    module = importlib.import_module(f"sentorder.scoring.{scorer}")
    return module.load(folder, precision, device).score(TEST)


def share_right(scores):
    pairs = (terms["precedence"] for terms in scores)
    return np.concatenate([(p > p.T)[np.triu_indices(len(p), 1)] for p in pairs]).mean()


def distance(scores, reference):
    ours, theirs = (
        np.concatenate([terms[name].ravel() for terms in each for name in sorted(terms)])
        for each in (scores, reference)
    )
    return np.abs(ours - theirs).max() / np.abs(theirs).max()


def scorer_checks(scorer, encoder, device, work):
    """Yield what was measured, and whether it is within its bound."""
    for trained_on in dict.fromkeys([device, "cpu"]):
        folder = work / f"{scorer}_{trained_on}"
        name = f"{scorer}, trained on {train(scorer, encoder, folder, trained_on)}"
        reference = score(scorer, folder, "fp32", "cpu")
        right = share_right(reference)
        yield f"{name}: {right:.1%} of pairs are right", right >= LEAST_RIGHT
        for precision, tolerance in TOLERANCES.items():
            off = distance(score(scorer, folder, precision, device), reference)
            yield f"{name}, scored on {device}, {precision}: off by {off:.1e}", off <= tolerance
    step = train_in_two_parts(scorer, encoder, work / f"{scorer}_resumed", device)
    resumed = score(scorer, work / f"{scorer}_resumed", "fp32", "cpu")
    off = distance(resumed, score(scorer, work / f"{scorer}_{device}", "fp32", "cpu"))
    # A GPU does not add in a fixed order, so two trainings there never agree to the last bit.
    is_sound = step == 2 * SHARED["checkpoint_steps"] and off <= TOLERANCES["auto"]
    yield f"{scorer}, resumed on {device} from step {step}: off by {off:.1e}", is_sound


def read_all_orders(model, documents):
    """Return how a language model reads each order of each document. The right one is first."""
    orders = list(map(list, permutations(range(3))))
    return [
        OrderFeatures.of(model, model.text_of(units), orders, judged=True) for units in documents
    ]


def reranker_checks(device, work):
    from sentorder.reranking.language.in_torch import TorchLanguageModel

    # It is untrained, so fluency says nothing, and a judge must learn from its states.
    folder = save_tiny_language_model(work / "language", num_hidden_layers=4)
    model = TorchLanguageModel(folder, device)
    yield f"the language model reads a trie in one pass on {device}", model.reads_tries
    tested = recipes(40, 3, sizes=[3])
    found = read_all_orders(model, tested)
    reference = read_all_orders(TorchLanguageModel(folder, "cpu"), tested)
    for name in ("log_probabilities", "traits"):
        off = distance(*([{name: getattr(r, name)} for r in each] for each in (found, reference)))
        yield (
            f"the language model's {name} on {device}: off by {off:.1e}",
            off <= TOLERANCES["fp32"],
        )
    readings = read_all_orders(model, recipes(200, 4, sizes=[3]))
    judge = fit_judge_weights(
        [JudgeExample("", np.zeros(6), np.zeros(6), each.features, 0) for each in readings]
    )
    right = np.mean([(each.features @ judge).argsort()[-1] == 0 for each in found])
    yield (
        f"a judge trained on {device}: {right:.1%} of orders are right",
        right >= LEAST_JUDGED_RIGHT,
    )


def checks(device, work):
    encoder = save_tiny_encoder(work / "encoder", num_hidden_layers=2)
    for scorer in SETTINGS:
        yield from scorer_checks(scorer, encoder, device, work)
    yield from reranker_checks(device, work)


def main(device="cuda"):
    import torch
    import transformers

    failures = 0
    with tempfile.TemporaryDirectory() as work:
        for measured, is_sound in checks(device, Path(work)):
            print("ok    " if is_sound else "FAILED", measured, flush=True)
            failures += not is_sound
    card = torch.cuda.get_device_name() if device == "cuda" else device
    print(f"torch {torch.__version__} and transformers {transformers.__version__} on {card}")
    return int(failures > 0)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except InputError as error:
        sys.exit(f"Error: {error}")
