"""Our int8 language models against llama.cpp in 8 bits, on documents' shortlists of orders."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.start import five_sentence_documents
from benchmarks.timing import PEERS_PYTHON, timed
from sentorder import Orderer
from sentorder.models.hub import fetch_model
from sentorder.report.rendering.table import Table, make_frame
from sentorder.reranking.language import load_language_model
from sentorder.reranking.language.trie import Trie
from sentorder.reranking.settings import DEFAULT_LANGUAGE_MODEL, THOROUGH_LANGUAGE_MODEL

DOCUMENTS_BY_MODEL = {DEFAULT_LANGUAGE_MODEL: 12, THOROUGH_LANGUAGE_MODEL: 3}
PEER_PROMPT_TOKENS = 128  # about as long as one order
NOTES = [
    "Both sides use one core. We score every token in the prefix tree of each document's orders.",
    "llama.cpp's time is for as many tokens, at the best rate that llama-bench reaches on "
    f"{PEER_PROMPT_TOKENS}-token prompts in Q8_0. That favors llama.cpp, because llama-bench "
    "computes only the last token's logits. Its speed depends on how it was compiled.",
]


def run(data: Path, out: Path) -> Iterator[Table]:
    """Yield the table of both engines' times, with a row for each language model."""
    shortlists = tokenized_shortlists()
    rows = []
    for source, count in DOCUMENTS_BY_MODEL.items():
        model = load_language_model(source, device="cpu")
        model.log_likelihoods(shortlists[-1])  # to warm up
        seconds = timed(list, map(model.log_likelihoods, shortlists[:count])).seconds
        tokens = sum(len(Trie.from_texts(texts).tokens) for texts in shortlists[:count])
        peer_seconds = tokens / max(result["avg_ts"] for result in run_llama_bench(source))
        rows.append(
            {
                "model": source.partition("@")[0],
                "tokens": tokens,
                "seconds": seconds,
                "peer_seconds": peer_seconds,
                "times_as_fast": peer_seconds / seconds,
            }
        )
    yield Table("llama_cpp", "Our language models against llama.cpp", make_frame(rows), NOTES)


def tokenized_shortlists() -> list[list[list[int]]]:
    """Return the token ids of each order in some documents' shortlists, for either model."""
    orderer = Orderer.load(device="cpu")
    reranker = orderer.reranker
    shortlists = []
    for document in five_sentence_documents():
        candidates = reranker.candidates(document, orderer.scores(document), None)
        tokenized = reranker.model.tokenize_document(document)
        shortlists.append([tokenized.tokens_in_order(result.order) for result in candidates])
    return shortlists


def run_llama_bench(source: str) -> list[dict]:
    """Convert a model for llama.cpp, and return llama-bench's results under several settings."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.gguf")
        converter = [PEERS_PYTHON, "-P", "benchmarks/write_gguf.py"]
        subprocess.check_call([*converter, fetch_model(source), file])
        options = {
            "--model": file,
            "--n-prompt": PEER_PROMPT_TOKENS,
            "--n-gen": 0,
            "--threads": 1,
            "--repetitions": 2,
            "--flash-attn": "0,1",
            "--ubatch-size": "16,128",  # only the larger batches go to a BLAS library
            "--output": "json",
        }
        command = ["llama-bench", *(str(part) for option in options.items() for part in option)]
        return json.loads(subprocess.check_output(command))
