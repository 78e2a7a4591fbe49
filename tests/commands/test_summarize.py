import json
from pathlib import Path

import pandas as pd
import pytest

from sentorder import InputError, summarize, title

SHARED = ["First we mix  flour.", "Second we knead bread.", "Third we warm oven"]
REVIEWS = [f"Cousin{i} visited{i} town{i}. {SHARED[-i % 3]}" for i in range(6)]
SUMMARY = "".join(f"{sentence}\n" for sentence in SHARED)


def test_it_picks_what_documents_share_once_each_in_order_and_unchanged(sentorder, tiny_model):
    names = [f"review {i}.txt" for i in range(6)]
    for name, review in zip(names, REVIEWS, strict=True):
        Path(name).write_text(review)
    pd.DataFrame({"review": REVIEWS}).to_csv("all.csv", sep=";")
    options = ["--model", tiny_model, "--length", 3]
    assert sentorder("summarize", *names, *options) == SUMMARY
    assert sentorder("summarize", "all.csv", "--column", "review", *options) == SUMMARY
    for joint in ("\n", "\n\n", ". "):
        output = sentorder(
            "summarize", *options, stdin=joint.join(REVIEWS).replace("..", ".").encode()
        )
        assert output.replace("oven.", "oven") == SUMMARY
    assert (
        len(json.loads(sentorder("summarize", *names, "-m", tiny_model, "--json"))["sentences"])
        == 4
    )


def test_little_text_and_too_much(sentorder, tiny_model):
    assert sentorder("summarize", "-m", tiny_model, "--length", 2, stdin=b"We mix.") == "We mix.\n"
    assert "only 1 distinct" in sentorder.messages
    assert "no words" in sentorder("summarize", stdin=b"...", fails=True)
    assert "limit of 2,000" in sentorder("summarize", stdin=b"We mix.\n\n" * 2001, fails=True)


def test_the_library_gives_what_the_commands_print(sentorder, tiny_model):
    assert summarize(REVIEWS, length=3, model=tiny_model) == SHARED
    page = (
        "# Bridge\n\nThe council voted to repair the old bridge.\n\n# Otters\n\nOtters came back."
    )
    assert title(page, rerank=False) + "\n" == sentorder(
        "title", "--no-rerank", stdin=page.encode()
    )
    assert len(title(page, 2, sections=True, rerank=False).split("\n")) == 2
    for call in (lambda: title(page, 13), lambda: summarize(REVIEWS, 0), lambda: summarize([3])):
        with pytest.raises(InputError):
            call()
