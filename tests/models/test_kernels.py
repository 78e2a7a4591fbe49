"""No network may fetch kernels from the hub, as transformers does by default on a GPU."""

from pathlib import Path

import pytest
from transformers import PreTrainedModel

from samples import as_text, recipes


@pytest.mark.parametrize("scorer", ["pair", "set"])
def test_training_and_ordering_ask_for_no_kernels(
    sentorder, monkeypatch, tiny_encoder, tiny_language_model, scorer
):
    asked = []
    monkeypatch.delenv("USE_HUB_KERNELS", raising=False)
    monkeypatch.setattr(PreTrainedModel, "set_use_kernels", lambda _, on, *rest: asked.append(on))
    Path("a.txt").write_text(as_text(recipes(20, 0)))
    given = "--scorer", scorer, "--encoder", tiny_encoder, "--max-steps", 1
    sentorder("train", "a.txt", "--out", "model", *given)
    sentorder("order", "a.txt", "-m", "model", "--language-model", tiny_language_model)
    assert asked == [False] * 4
