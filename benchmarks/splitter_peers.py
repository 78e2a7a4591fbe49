"""Other sentence splitters: `splitter_peers.py NAME < texts.json` prints pieces and seconds."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial


def splitter(name: str) -> Callable[[str], list[str]]:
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

    return lambda text: [
        text[sentence[0].offset : sentence[-1].offset + len(sentence[-1].value)]
        for paragraph in segmenter.analyze(text)
        for sentence in paragraph
    ]


if __name__ == "__main__":
    split, texts = splitter(sys.argv[1]), json.load(sys.stdin)
    started = time.perf_counter()
    pieces = [list(split(text)) for text in texts]
    json.dump([pieces, time.perf_counter() - started], sys.stdout)
