"""The set scorer on a CPU."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import Any

from sentorder.scoring.calibration import Calibration
from sentorder.scoring.card import check_values, verified_card
from sentorder.scoring.devices import documents_at_once, usable_device
from sentorder.scoring.difference import base_of, encoder_weights, read_weights
from sentorder.scoring.int8.configs import ENCODER_TYPES, config_of
from sentorder.scoring.int8.files import is_worth_rounding, tokenizer_of
from sentorder.scoring.int8.set_graph import SetGraph
from sentorder.scoring.set_design import HEAD_FILE, NO_LOGITS, Logits, SetReader, Tokens


def suits(folder: Path, precision: str, device: str) -> bool:
    base = base_of(folder)
    if precision != "auto" or usable_device(device) != "cpu" or not is_worth_rounding(base):
        return False
    config = config_of(base)
    is_bert = config["model_type"] in ENCODER_TYPES and config["hidden_act"] == "gelu"
    return is_bert and not config.get("is_decoder")


class Int8SetScorer(SetReader):
    reads_apart = True  # so no document can move the scores of another

    def __init__(self, folder: Path) -> None:
        card, base = verified_card(folder), base_of(folder)
        encoder, head = encoder_weights(folder), read_weights(folder / HEAD_FILE)
        for name, weights in (encoder | head).items():
            if "position_ids" not in name:
                check_values(folder, name, weights.ndim, weights.min(), weights.max())
        self.folder, self.graph = folder, SetGraph(config_of(base), encoder, head)
        self.max_sentence_tokens = card["settings"]["max_sentence_tokens"]
        self.max_document_tokens = card["settings"]["max_document_tokens"]
        self.calibration = Calibration(**card["calibration"])
        self.splitter = tokenizer_of(base)

    def token_ids(self, sentences: list[str]) -> Tokens:
        return [self.splitter.encode(sentence).ids for sentence in sentences]

    def predict(self, documents: Sequence[Tokens]) -> list[Logits]:
        if "in_torch" in vars(self):  # whose weights may have been changed since
            return [self.in_torch.predict([document])[0] for document in documents]
        with ThreadPoolExecutor(documents_at_once()) as pool:
            return list(pool.map(lambda d: self.graph(d) if d else NO_LOGITS, documents))

    @cached_property
    def in_torch(self) -> Any:
        from sentorder.scoring.set import SetScorer

        return SetScorer.load(self.folder, "fp32", "cpu")

    def __getattr__(self, name: str) -> Any:
        """A program that reaches for the network of a loaded scorer finds it."""
        if name not in {"network", "tokenizer", "runtime", "save", "forward", "batches"}:
            raise AttributeError(name)
        return getattr(self.in_torch, name)
