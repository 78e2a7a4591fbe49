"""Export a split as prompts for a chat model, with the sentences shuffled and the answers apart."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from sentorder.corpora.documents import hash_uniform, read_documents

INSTRUCTION = (
    "These sentences come from one text, and have been shuffled. Put them back in their original "
    "order. Reply with only their numbers, separated by commas, from first to last."
)


def export_prompts(out: Path, split: Path) -> None:
    """Write `prompts.jsonl`, which cannot reveal the gold order, and `gold.jsonl`, which has it.

    Both have each document's `id` and shuffled `sentences`. A prompt numbers those from 1, and
    `gold` lists their indices, from 0, in the correct order.
    """
    prompts = []
    answers = []
    for document in read_documents(split):
        keys = [hash_uniform("prompt", document.id, i) for i in range(len(document.sentences))]
        shuffle = np.argsort(keys)
        sentences = [document.sentences[i] for i in shuffle]
        row = {"id": document.id, "sentences": sentences}
        lines = [f"{number}. {' '.join(text.split())}" for number, text in enumerate(sentences, 1)]
        prompts.append(row | {"prompt": "\n".join([INSTRUCTION, "", *lines])})
        answers.append(row | {"gold": np.argsort(shuffle).tolist()})
    write_json_lines(out / "prompts.jsonl", prompts)
    write_json_lines(out / "gold.jsonl", answers)


def write_json_lines(path: Path, rows: list[dict[str, Any]]) -> None:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
