"""`sentorder summarize` and `sentorder.summarize`."""

import json
from pathlib import Path

import pandas as pd
import pytest

from sentorder import InputError, summarize

SHARED = ["First we mix  flour.", "Second we knead bread.", "Third we warm oven"]
REVIEWS = [f"Cousin{i} visited{i} town{i}. {SHARED[-i % 3]}" for i in range(6)]
SUMMARY = "".join(f"{sentence}\n" for sentence in SHARED)


def test_a_summary_has_each_shared_sentence_once_in_order_and_unchanged(with_model):
    names = [f"review {i}.txt" for i in range(6)]
    for name, review in zip(names, REVIEWS, strict=True):
        Path(name).write_text(review)
    assert with_model("summarize", *names, "--length", 3) == SUMMARY

    pd.DataFrame({"review": REVIEWS}).to_csv("all.csv", sep=";")
    assert with_model("summarize", "all.csv", "--column", "review", "--length", 3) == SUMMARY

    for separator in ("\n", "\n\n", ". "):
        text = separator.join(REVIEWS).replace("..", ".")
        output = with_model("summarize", "--length", 3, stdin=text.encode())
        assert output.replace("oven.", "oven") == SUMMARY

    default_summary = json.loads(with_model("summarize", *names, "--json"))
    assert len(default_summary["sentences"]) == 4


def test_summarize_warns_of_a_short_text_and_refuses_a_wordless_or_huge_one(sentorder, tiny_model):
    assert sentorder("summarize", "-m", tiny_model, "--length", 2, stdin=b"We mix.") == "We mix.\n"
    assert "only 1 distinct" in sentorder.messages
    assert "no words" in sentorder("summarize", stdin=b"...", fails=True)
    assert "limit of 2,000" in sentorder("summarize", stdin=b"We mix.\n\n" * 2001, fails=True)


def test_a_summary_of_numbered_steps_has_only_whole_steps(cases, with_model):
    summary = with_model("summarize", "numbered_steps/a.txt").splitlines()
    steps = Path("numbered_steps/a.txt").read_text().split("\n")
    assert len(summary) == 4
    assert set(summary) < set(steps)


def test_a_summary_of_markdown_has_only_sentences_of_its_prose(cases, with_model):
    summary = with_model("summarize", "summary_markup/a.md", "--length", 9).splitlines()
    lines = Path("summary_markup/a.md").read_text().split("\n")
    paragraphs = lines[2] + lines[-2]
    assert len(summary) >= 4
    assert all(sentence in paragraphs for sentence in summary)


def test_the_summarize_function_matches_the_command_and_validates_its_arguments(tiny_model):
    assert summarize(REVIEWS, length=3, model=tiny_model) == SHARED
    with pytest.raises(InputError):
        summarize(REVIEWS, 0)
    with pytest.raises(InputError):
        summarize([3])
