"""Running out of memory or of disk space gives a clear error, and loses nothing."""

from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
import torch
from safetensors import SafetensorError

from full_disk import limit_file_size
from samples import as_text, recipes, save_tiny_language_model, write_splits
from sentorder import Orderer
from sentorder.models.int8.sessions import create_session
from sentorder.models.runtime import save_pretrained
from sentorder.reranking.language import load_language_model
from sentorder.scoring.pair import Settings as PairSettings
from sentorder.scoring.set import Settings as SetSettings
from sentorder.scoring.settings import ScoreSettings
from sentorder.scoring.stage import score_split
from sentorder.scoring.training import train_scorer

HUGE_SIZE = 2**58


def exhaust_onnxruntime_memory():
    session = create_session(lambda graph: [graph.Expand(1.0, graph.input("shape", np.int64, 1))])
    session.run(None, {"shape": np.array([HUGE_SIZE])})


def exhaust_gpu_memory():
    raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 20.00 MiB.")


EXHAUST_MEMORY = {
    "torch": lambda: torch.empty(HUGE_SIZE),
    "numpy": lambda: np.empty(HUGE_SIZE),
    "onnxruntime": exhaust_onnxruntime_memory,
    "gpu": exhaust_gpu_memory,
}


@pytest.mark.parametrize("allocator", EXHAUST_MEMORY)
@pytest.mark.parametrize(
    ("command", "failing_function"),
    [
        ("order", "transformers.AutoModel.from_pretrained"),
        ("order", "sentorder.scoring.set.scorer.load_head"),
        ("order", "sentorder.scoring.set.network.SetNetwork.forward"),
        ("train", "transformers.AutoModel.from_pretrained"),
        ("train", "sentorder.models.training.take_step"),
    ],
)
def test_any_failed_allocation_is_reported_as_out_of_memory(
    command, failing_function, allocator, sentorder, tiny_model, tiny_encoder, monkeypatch
):
    Path("a.txt").write_text(as_text(recipes(30, 0)))
    options = {
        "order": ["--model", tiny_model],
        "train": ["--encoder", tiny_encoder, "--out", "model"],
    }
    monkeypatch.setattr(failing_function, lambda *_, **__: EXHAUST_MEMORY[allocator]())
    message = sentorder(command, "a.txt", *options[command], fails=True)
    assert message.startswith("Error: The GPU ran out" if allocator == "gpu" else "Error: Out of")


@pytest.mark.parametrize("precision", ["auto", "fp32"])
def test_a_language_model_reports_out_of_memory_in_int8_and_in_torch(
    precision, tmp_path, monkeypatch
):
    folder = save_tiny_language_model(tmp_path, hidden_size=256)
    model = load_language_model(str(folder), precision)
    monkeypatch.setattr(
        "sentorder.reranking.language.trie.Trie.from_texts", lambda _: exhaust_onnxruntime_memory()
    )
    with pytest.raises(MemoryError, match="Out of memory"):
        model.log_probabilities([[1, 2]])


@pytest.fixture(params=[("set", SetSettings), ("pair", PairSettings)], ids=["set", "pair"])
def train(request, tiny_encoder, tmp_path):
    scorer, settings_class = request.param
    splits = write_splits(tmp_path)
    (tmp_path / "out").mkdir()

    def run(**overrides):
        encoder = str(tiny_encoder)
        settings = settings_class(encoder=encoder, max_steps=2, evaluations=1, **overrides)
        train_scorer(tmp_path / "out", scorer, splits, encoder, settings)

    return run


@pytest.mark.parametrize(("checkpoint_steps", "file"), [(1, "checkpoint"), (9, "model")])
def test_a_failed_write_in_training_names_its_file(train, checkpoint_steps, file, tmp_path):
    with (
        limit_file_size(20_000),
        pytest.raises(OSError, match=rf"too large: .*{file}\.safetensors'"),
    ):
        train(checkpoint_steps=checkpoint_steps)
    files_left = [path for path in tmp_path.glob("out/**/*") if path.is_file()]
    assert all(path.suffix == ".json" for path in files_left)


def test_a_checkpoint_survives_a_full_disk_and_a_lack_of_memory(train, tmp_path, monkeypatch):
    def fail_to_map(*_):
        raise SafetensorError("Cannot allocate memory (os error 12)")

    train(checkpoint_steps=1)
    checkpoint = tmp_path / "out/resume/checkpoint.safetensors"
    before = checkpoint.read_bytes()
    with limit_file_size(20_000), pytest.raises(OSError):
        train(checkpoint_steps=1)
    monkeypatch.setattr("sentorder.models.checkpoint.safe_open", fail_to_map)
    with pytest.raises(MemoryError):
        train(checkpoint_steps=1)
    assert checkpoint.read_bytes() == before


def test_train_on_a_full_disk_prints_one_error_and_keeps_the_earlier_model(sentorder, tiny_encoder):
    Path("a.txt").write_text(as_text(recipes(30, 0)))
    command = ["train", "a.txt", "--encoder", tiny_encoder, "--max-steps", "1", "--out", "model"]
    sentorder(*command)
    before = {file: file.read_bytes() for file in Path("model").iterdir()}
    with limit_file_size(20_000):
        assert "model.safetensors" in sentorder(*command, "--seed", "1", fails=True)
    assert {file: file.read_bytes() for file in Path("model").iterdir()} == before
    sentorder(*command, "--seed", "1")
    assert {path.name for path in Path().iterdir()} == {"a.txt", "model"}


def test_a_failed_write_of_a_tokenizer_or_of_scores_names_its_file(tiny_model, tmp_path):
    scorer = Orderer.load(tiny_model).scorer
    documents = write_splits(tmp_path) / "test.parquet"
    with limit_file_size(1000):
        with pytest.raises(OSError, match=r"tokenizer\.json"):
            save_pretrained(Mock(), scorer.tokenizer, tmp_path)
        with pytest.raises(OSError, match=r"0\.parquet"):
            score_split(tmp_path, documents, tiny_model, ScoreSettings())
