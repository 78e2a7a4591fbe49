"""The set scorer on a CPU."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sentorder.models.card import verified_card
from sentorder.models.devices import documents_at_once
from sentorder.models.int8.configs import config_of
from sentorder.models.int8.files import tokenizer_of
from sentorder.models.weights import check_arrays, read_weights
from sentorder.scoring.set.calibration import Calibration
from sentorder.scoring.set.design import HEAD_FILE, NO_LOGITS, Logits, SetReader, Tokens
from sentorder.scoring.set.difference import base_of, encoder_weights
from sentorder.scoring.set.graph import SetGraph


class Int8SetScorer(SetReader):
    def __init__(self, folder: Path) -> None:
        card, base = verified_card(folder), base_of(folder)
        encoder, head = encoder_weights(folder), read_weights(folder / HEAD_FILE)
        check_arrays(folder, encoder | head)
        self.graph = SetGraph(config_of(base), encoder, head)
        self.max_sentence_tokens = card["settings"]["max_sentence_tokens"]
        self.max_document_tokens = card["settings"]["max_document_tokens"]
        self.calibration = Calibration(**card["calibration"])
        self.splitter = tokenizer_of(base)

    def token_ids(self, sentences: list[str]) -> Tokens:
        return [self.splitter.encode(sentence).ids for sentence in sentences]

    def predict(self, documents: Sequence[Tokens]) -> list[Logits]:
        with ThreadPoolExecutor(documents_at_once()) as pool:
            return list(pool.map(lambda d: self.graph(d) if d else NO_LOGITS, documents))
