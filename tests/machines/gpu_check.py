"""Train and score both scorers on a GPU, and compare with the CPU: python gpu_check.py [DEVICE]

It uses a small random encoder, and needs no network, Snakemake, DVC or pydantic.
"""

import importlib
import importlib.util
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "workflow"), str(ROOT / "tests")]
if not importlib.util.find_spec("pydantic"):  # it only checks settings, which are given whole below
    sys.modules["pydantic"] = MagicMock(BaseModel=object)

from samples import recipes, save_tiny_encoder  # noqa: E402
from sentorder.models.card import write_card  # noqa: E402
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


def train(scorer, encoder, folder, device):
    settings = SHARED | SETTINGS[scorer]
    folder.mkdir()
    job = TrainingJob(folder, TRAIN, DEV, SimpleNamespace(**settings), str(encoder), None, device)
    card = importlib.import_module(f"sentorder.scoring.{scorer}").train(job)
    write_card(folder, card | {"scorer": scorer, "settings": settings, "encoder": str(encoder)})
    return card["runtime"]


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


def checks(device, work):
    """Yield what was measured, and whether it is within its bound."""
    encoder = save_tiny_encoder(work / "encoder", num_hidden_layers=2)
    for scorer in SETTINGS:
        for trained_on in dict.fromkeys([device, "cpu"]):
            folder = work / f"{scorer}_{trained_on}"
            name = f"{scorer}, trained on {train(scorer, encoder, folder, trained_on)}"
            reference = score(scorer, folder, "fp32", "cpu")
            right = share_right(reference)
            yield f"{name}: {right:.1%} of pairs are right", right >= LEAST_RIGHT
            for precision, tolerance in TOLERANCES.items():
                off = distance(score(scorer, folder, precision, device), reference)
                yield (
                    f"{name}, scored on {device}, {precision}: off by {off:.1e}",
                    off <= tolerance,
                )


def main(device="cuda"):
    import torch

    failures = 0
    with tempfile.TemporaryDirectory() as work:
        for measured, is_sound in checks(device, Path(work)):
            print("ok    " if is_sound else "FAILED", measured, flush=True)
            failures += not is_sound
    card = torch.cuda.get_device_name() if device == "cuda" else device
    print(f"torch {torch.__version__} on {card}")
    return int(failures > 0)


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except InputError as error:
        sys.exit(f"Error: {error}")
