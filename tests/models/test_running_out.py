"""Too little memory, and too little disk."""

from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from safetensors import SafetensorError

from full_disk import files_up_to
from samples import as_text, recipes, save_tiny_language_model, write_splits
from sentorder import Orderer
from sentorder.models.int8.sessions import compiled
from sentorder.models.runtime import save_pretrained
from sentorder.reranking.language.loading import load_language_model
from sentorder.scoring.pair import Settings as PairTraining
from sentorder.scoring.set import Settings as SetTraining
from sentorder.scoring.settings import ScoreSettings
from sentorder.scoring.stage import score_split
from sentorder.scoring.training import train_scorer

TOO_MANY = 2**58


def in_onnx_runtime():
    huge = compiled(lambda graph: [graph.Expand(1.0, graph.input("shape", np.int64, 1))])
    huge.run(None, {"shape": np.array([TOO_MANY])})


def on_a_gpu():
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB.")


SHORTAGES = {
    "torch": lambda: torch.empty(TOO_MANY),
    "numpy": lambda: np.empty(TOO_MANY),
    "onnxruntime": in_onnx_runtime,
    "gpu": on_a_gpu,
}


@pytest.mark.parametrize("shortage", SHORTAGES)
@pytest.mark.parametrize(
    ("command", "place"),
    [
        ("order", "transformers.AutoModel.from_pretrained"),
        ("order", "sentorder.scoring.set.scorer.load_head"),
        ("order", "sentorder.scoring.set.network.SetNetwork.forward"),
        ("train", "transformers.AutoModel.from_pretrained"),
        ("train", "sentorder.models.training.take_step"),
    ],
)
def test_running_out_of_memory_is_called_that(
    command, place, shortage, sentorder, tiny_model, tiny_encoder, monkeypatch
):
    Path("a.txt").write_text(as_text(recipes(30, 0)))
    options = {
        "order": ["--model", tiny_model],
        "train": ["--encoder", tiny_encoder, "--out", "model"],
    }
    monkeypatch.setattr(place, lambda *_, **__: SHORTAGES[shortage]())
    message = sentorder(command, "a.txt", *options[command], fails=True)
    assert message.startswith("Error: The GPU ran out" if shortage == "gpu" else "Error: Out of")


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_a_language_model_runs_out_of_memory_alike_on_either_engine(
    precision, tmp_path, monkeypatch
):
    model = load_language_model(str(save_tiny_language_model(tmp_path, hidden_size=256)), precision)
    monkeypatch.setattr("sentorder.reranking.language.trie.Trie.of", lambda _: in_onnx_runtime())
    with pytest.raises(MemoryError, match="Out of memory"):
        model.log_probabilities([[1, 2]])


@pytest.fixture(params=[("set", SetTraining), ("pair", PairTraining)], ids=["set", "pair"])
def train(request, tiny_encoder, tmp_path):
    (scorer, kind), splits = request.param, write_splits(tmp_path)
    (tmp_path / "out").mkdir()

    def run(**choices):
        settings = kind(encoder=str(tiny_encoder), max_steps=2, evaluations=1, **choices)
        train_scorer(tmp_path / "out", scorer, splits, str(tiny_encoder), settings)

    return run


@pytest.mark.parametrize(("every", "file"), [(1, "checkpoint"), (9, "model")])
def test_a_failed_write_in_training_names_its_file(train, every, file, tmp_path):
    with files_up_to(20_000), pytest.raises(OSError, match=rf"too large: .*{file}\.safetensors'"):
        train(checkpoint_steps=every)
    assert not [
        path for path in tmp_path.glob("out/**/*") if path.is_file() and path.suffix != ".json"
    ]


def test_a_checkpoint_outlives_a_full_disk_and_a_lack_of_memory(train, tmp_path, monkeypatch):
    def cannot_map(*_):
        raise SafetensorError("Cannot allocate memory (os error 12)")

    train(checkpoint_steps=1)
    checkpoint = tmp_path / "out/resume/checkpoint.safetensors"
    before = checkpoint.read_bytes()
    with files_up_to(20_000), pytest.raises(OSError):
        train(checkpoint_steps=1)
    monkeypatch.setattr("sentorder.models.checkpoint.safe_open", cannot_map)
    with pytest.raises(MemoryError):
        train(checkpoint_steps=1)
    assert checkpoint.read_bytes() == before


def test_a_full_disk_ends_train_in_one_line_and_keeps_the_earlier_model(sentorder, tiny_encoder):
    Path("a.txt").write_text(as_text(recipes(30, 0)))
    command = ["train", "a.txt", "--encoder", tiny_encoder, "--max-steps", "1", "--out", "model"]
    sentorder(*command)
    before = {file: file.read_bytes() for file in Path("model").iterdir()}
    with files_up_to(20_000):
        assert "model.safetensors" in sentorder(*command, "--seed", "1", fails=True)
    assert {file: file.read_bytes() for file in Path("model").iterdir()} == before
    sentorder(*command, "--seed", "1")
    assert {path.name for path in Path().iterdir()} == {"a.txt", "model"}


def test_a_tokenizer_or_scores_that_cannot_be_written_are_named(tiny_model, tmp_path):
    scorer, documents = Orderer.load(tiny_model).scorer, write_splits(tmp_path) / "test.parquet"
    with files_up_to(1000):
        with pytest.raises(OSError, match=r"tokenizer\.json"):
            save_pretrained(Mock(), scorer.tokenizer, tmp_path)
        with pytest.raises(OSError, match=r"0\.parquet"):
            score_split(tmp_path, documents, tiny_model, ScoreSettings())
