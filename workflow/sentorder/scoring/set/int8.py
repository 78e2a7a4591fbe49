"""The set scorer in int8, on ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sentorder.models.card import read_verified_card
from sentorder.models.devices import parallel_documents
from sentorder.models.int8.graph import GraphBuilder, Value
from sentorder.models.int8.pretrained import read_config, read_tokenizer
from sentorder.models.int8.sessions import create_session
from sentorder.models.weights import MODEL_FILE, read_weights
from sentorder.scoring.set.base import (
    EMPTY_DOCUMENT_LOGITS,
    HEAD_FILE,
    BaseSetScorer,
    Logits,
    TokenIds,
)
from sentorder.scoring.set.calibration import Calibration
from sentorder.scoring.set.delta import DELTA_FILE, base_encoder_folder, read_trained_encoder
from sentorder.scoring.set.graph import build_set_graph, run_set_graph


class Int8SetScorer(BaseSetScorer):
    """A set scorer that runs on the CPU, with one document per thread."""

    def __init__(self, folder: Path) -> None:
        card = read_verified_card(folder)
        base = base_encoder_folder(folder)
        config = read_config(base)

        def build(graph: GraphBuilder) -> tuple[Value, Value]:
            encoder_weights = read_trained_encoder(folder)
            head_weights = read_weights(folder / HEAD_FILE)
            return build_set_graph(graph, config, encoder_weights, head_weights)

        if base == folder:
            # A user's own weights are not copied to a cache, where the user would not expect them.
            self.session = create_session(build)
        else:
            cache_key = [config, base / MODEL_FILE, folder / DELTA_FILE, folder / HEAD_FILE]
            self.session = create_session(build, cache_key)
        self.max_sentence_tokens = card["settings"]["max_sentence_tokens"]
        self.max_document_tokens = card["settings"]["max_document_tokens"]
        self.calibration = Calibration(**card["calibration"])
        self.tokenizer = read_tokenizer(base)

    def token_ids(self, sentences: list[str]) -> TokenIds:
        """Return each sentence's token ids, with special tokens and without truncation."""
        return [self.tokenizer.encode(sentence).ids for sentence in sentences]

    def predict(self, documents: Sequence[TokenIds]) -> list[Logits]:
        """Return the uncalibrated logits of each tokenized document."""

        def predict_one(document: TokenIds) -> Logits:
            return run_set_graph(self.session, document) if document else EMPTY_DOCUMENT_LOGITS

        with ThreadPoolExecutor(parallel_documents()) as pool:
            return list(pool.map(predict_one, documents))
