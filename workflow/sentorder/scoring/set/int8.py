"""The set scorer on a CPU."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sentorder.models.card import verified_card
from sentorder.models.devices import documents_at_once
from sentorder.models.int8.configs import config_of
from sentorder.models.int8.files import tokenizer_of
from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.int8.sessions import compiled
from sentorder.models.weights import ENCODER_FILE, read_weights
from sentorder.scoring.set.calibration import Calibration
from sentorder.scoring.set.design import HEAD_FILE, NO_LOGITS, Logits, SetReader, Tokens
from sentorder.scoring.set.difference import DIFFERENCE_FILE, base_of, encoder_weights
from sentorder.scoring.set.graph import logits_of, set_network


class Int8SetScorer(SetReader):
    def __init__(self, folder: Path) -> None:
        card, base = verified_card(folder), base_of(folder)
        config = config_of(base)

        def build(graph: GraphBuilder) -> tuple[Value, Value]:
            encoder, head = encoder_weights(folder), read_weights(folder / HEAD_FILE)
            return set_network(graph, config, encoder, head)

        # A user's own weights are not copied to a place that they would not think of.
        made_of = [config, base / ENCODER_FILE, folder / DIFFERENCE_FILE, folder / HEAD_FILE]
        self.network = compiled(build, made_of if base != folder else ())
        self.max_sentence_tokens = card["settings"]["max_sentence_tokens"]
        self.max_document_tokens = card["settings"]["max_document_tokens"]
        self.calibration = Calibration(**card["calibration"])
        self.splitter = tokenizer_of(base)

    def token_ids(self, sentences: list[str]) -> Tokens:
        return [self.splitter.encode(sentence).ids for sentence in sentences]

    def predict(self, documents: Sequence[Tokens]) -> list[Logits]:
        with ThreadPoolExecutor(documents_at_once()) as pool:
            return list(
                pool.map(lambda d: logits_of(self.network, d) if d else NO_LOGITS, documents)
            )
