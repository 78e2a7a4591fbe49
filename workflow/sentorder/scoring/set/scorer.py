"""The set scorer in torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoTokenizer

from sentorder.models.batching import token_batches
from sentorder.models.card import read_verified_card
from sentorder.models.runtime import (
    Runtime,
    load_network,
    load_pretrained,
    save_pretrained,
    tokenize_with_lock,
)
from sentorder.scoring.set.base import (
    EMPTY_DOCUMENT_LOGITS,
    HEAD_FILE,
    BaseSetScorer,
    Logits,
    TokenIds,
)
from sentorder.scoring.set.calibration import Calibration
from sentorder.scoring.set.delta import (
    base_encoder_folder,
    read_trained_encoder,
    required_base_models,
)
from sentorder.scoring.set.network import SetNetwork
from sentorder.support.errors import explain_out_of_memory
from sentorder.support.storage import explain_write_errors, unreadable_file_error

BATCH_TOKENS = {"cpu": 1024, "mps": 4096, "cuda": 16384}
PAD_TO_MULTIPLE_OF = 8


@dataclass
class SetScorer(BaseSetScorer):
    """A set scorer that runs a `SetNetwork` on any torch device."""

    network: SetNetwork
    tokenizer: Any
    max_sentence_tokens: int
    max_document_tokens: int
    runtime: Runtime
    calibration: Calibration = field(default_factory=Calibration)

    def __post_init__(self) -> None:
        self.is_more_accurate_unbatched = self.runtime.device.type == "cpu"

    @classmethod
    @explain_out_of_memory()
    def load(cls, folder: Path, precision: str = "auto", device: str = "auto") -> "SetScorer":
        """Load a trained set scorer from its model folder."""
        card = read_verified_card(folder)
        runtime = Runtime.choose(precision, device)
        source = str(base_encoder_folder(folder).resolve())
        # No pickle is loaded from a model folder. A delta's base is loaded as it was published.
        options = {} if required_base_models(card) else {"use_safetensors": True}
        network = SetNetwork(load_network(AutoModel, source, dtype=torch.float32, **options))
        load_trained_weights(network, folder)
        return cls(
            network.to(runtime.device).eval(),
            load_pretrained(AutoTokenizer, source),
            card["settings"]["max_sentence_tokens"],
            card["settings"]["max_document_tokens"],
            runtime,
            Calibration(**card["calibration"]),
        )

    def save(self, folder: Path) -> None:
        """Save the whole encoder, the tokenizer and the head."""
        save_pretrained(self.network.encoder, self.tokenizer, folder)
        with explain_write_errors(folder / HEAD_FILE):
            save_file(self.network.head.state_dict(), folder / HEAD_FILE)

    def token_ids(self, sentences: list[str]) -> TokenIds:
        """Return each sentence's token ids, with special tokens and without truncation."""
        return tokenize_with_lock(self.tokenizer, sentences, split_special_tokens=True)["input_ids"]

    def forward(self, documents: Sequence[TokenIds]) -> list[tuple[torch.Tensor, torch.Tensor]]:
        """Pad one batch of documents, and return each one's precedence and step logits."""
        max_length = int(document_lengths(documents).max())
        padding = -max_length % PAD_TO_MULTIPLE_OF
        # The input ids, position ids and sentence ids are stacked, to reach the device in one copy.
        inputs = np.zeros((3, len(documents), max_length + padding), np.int64)
        inputs[0] = self.tokenizer.pad_token_id
        inputs[2] = -1
        for row, document in enumerate(documents):
            columns = [
                (token_id, position, sentence_id)
                for sentence_id, sentence in enumerate(document)
                for position, token_id in enumerate(sentence)
            ]
            inputs[:, row, : len(columns)] = np.transpose(columns)
        with self.runtime.autocast():
            return self.network(*torch.from_numpy(inputs).to(self.runtime.device))

    def batches(self, documents: Sequence[TokenIds]) -> list[np.ndarray]:
        """Return batches of document indices that suit the device, without empty documents."""
        lengths = document_lengths(documents)
        nonempty = np.flatnonzero(lengths)
        batch_tokens = BATCH_TOKENS[self.runtime.device.type]
        return [nonempty[batch] for batch in token_batches(lengths[nonempty], batch_tokens)]

    def predict(self, documents: Sequence[TokenIds]) -> list[Logits]:
        """Return the uncalibrated logits of each tokenized document."""
        logits = [EMPTY_DOCUMENT_LOGITS] * len(documents)

        @torch.inference_mode()
        def predict_batch(batch: np.ndarray) -> None:
            outputs = self.forward([documents[i] for i in batch])
            arrays = copy_to_numpy([tensor for output in outputs for tensor in output])
            for i, precedence, steps in zip(batch, arrays[::2], arrays[1::2], strict=True):
                logits[i] = (precedence, steps)

        self.runtime.map(predict_batch, self.batches(documents))
        return logits


def copy_to_numpy(tensors: list[torch.Tensor]) -> list[np.ndarray]:
    """Return tensors as arrays, with one copy from the device, since each copy makes a GPU wait."""
    flat = torch.cat([tensor.flatten() for tensor in tensors]).cpu()
    pieces = flat.split([tensor.numel() for tensor in tensors])
    return [piece.view(tensor.shape).numpy() for piece, tensor in zip(pieces, tensors, strict=True)]


def load_trained_weights(network: SetNetwork, folder: Path) -> None:
    """Load a model's head, and its delta if it has one, into a network built on its base."""
    load_head(network, folder)
    if base_encoder_folder(folder) != folder:
        arrays = read_trained_encoder(folder)
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        network.encoder.load_state_dict(tensors, strict=False)


def load_head(network: SetNetwork, folder: Path) -> None:
    """Load a model's head weights into `network`."""
    try:
        network.head.load_state_dict(load_file(folder / HEAD_FILE))
    except (OSError, SafetensorError) as error:
        raise unreadable_file_error(folder / HEAD_FILE, error) from error


def document_lengths(documents: Sequence[TokenIds]) -> np.ndarray:
    """Return each document's length in tokens."""
    return np.array([sum(map(len, document)) for document in documents], int)
