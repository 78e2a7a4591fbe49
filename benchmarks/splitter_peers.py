"""Other sentence splitters.

`splitter_peers.py NAME < texts.json` prints each text's sentences and the total seconds, as JSON.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial


def load_splitter(name: str) -> Callable[[str], list[str]]:
    """Import the named library, and return its function from a text to a list of sentences."""
    if name == "sentencex":
        import sentencex

        return partial(sentencex.segment, "en")
    if name == "pysbd":
        import pysbd

        return pysbd.Segmenter(clean=False).segment
    if name == "blingfire":
        import blingfire

        return lambda text: blingfire.text_to_sentences(text).split("\n")
    from syntok import segmenter

    def split_with_syntok(text: str) -> list[str]:
        sentences = []
        for paragraph in segmenter.analyze(text):
            for tokens in paragraph:
                start = tokens[0].offset
                end = tokens[-1].offset + len(tokens[-1].value)
                sentences.append(text[start:end])
        return sentences

    return split_with_syntok


if __name__ == "__main__":
    split = load_splitter(sys.argv[1])
    texts = json.load(sys.stdin)
    started = time.perf_counter()
    documents = [list(split(text)) for text in texts]
    json.dump([documents, time.perf_counter() - started], sys.stdout)
