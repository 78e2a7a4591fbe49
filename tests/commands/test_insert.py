"""`sentorder insert`: where it puts the new unit, and what it prints."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from samples import RECIPE, as_text
from sentorder import Orderer
from sentorder.reranking.language.model import LanguageModel
from sentorder.reranking.language.output import LanguageModelOutput
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig

NEW_STEP = RECIPE[2]
OTHER_STEPS = [*RECIPE[:2], *RECIPE[3:]]


class RepeatedWordModel(LanguageModel):
    """A fake language model in which a word is likely only if it repeats the previous word."""

    def __init__(self):
        self.config = {}
        self.vocabulary = {}

    def word_id(self, word):
        return self.vocabulary.setdefault(word, len(self.vocabulary) + 1)

    def token_ids(self, pieces):
        return [list(map(self.word_id, re.findall(r"\w+", piece.lower()))) for piece in pieces]

    def score_tokens(self, texts, with_hidden_states=False):
        for text in texts:
            yield LanguageModelOutput(np.where(np.diff(text) == 0, -1.0, -99.0))


def numbered_list(steps):
    return "".join(f"{number}. {step}\n" for number, step in enumerate(steps, 1))


def test_insert_prints_the_text_with_the_new_sentence(with_model):
    output = with_model("insert", NEW_STEP, stdin=as_text([OTHER_STEPS]).encode())
    assert output == as_text([RECIPE])


def test_insert_renumbers_a_markdown_list(with_model):
    Path("a.md").write_text(numbered_list(OTHER_STEPS))
    for new_item in (NEW_STEP, f"7. {NEW_STEP}"):
        assert with_model("insert", new_item, "a.md", "--units", "items") == numbered_list(RECIPE)
    record = json.loads(with_model("insert", NEW_STEP, "a.md", "--units", "items", "--json"))
    assert record["position"] == 2
    assert len(record["probabilities"]) == 5


def test_insert_accepts_a_text_that_is_too_long_to_be_a_file_name(with_model):
    assert len(with_model("insert", "я" * 150, stdin=b"mix .\n").splitlines()) == 2


def test_insert_refuses_swapped_arguments_and_a_full_document(with_model):
    Path("a.md").write_text(numbered_list(OTHER_STEPS))
    assert "comes first" in with_model("insert", "a.md", NEW_STEP, fails=True)
    assert "limit of 200" in with_model("insert", NEW_STEP, stdin=b"mix .\n" * 200, fails=True)


def test_insert_warns_of_a_unit_that_belongs_nowhere(
    with_model, sentorder, tiny_language_model, monkeypatch
):
    monkeypatch.setattr("sentorder.mending.insertion.MIN_BELONGING_GAIN", 1e9)
    arguments = ["insert", "rates rose .", "--language-model", tiny_language_model]
    text = as_text([RECIPE]).encode()
    assert len(with_model(*arguments, stdin=text).splitlines()) == 6
    assert "belong nowhere" in sentorder.messages
    assert "%" not in sentorder.messages
    assert json.loads(with_model(*arguments, "--json", stdin=text))["belongs"] is False


def test_insert_tells_the_end_of_a_passage_from_the_start_of_the_next(with_model, monkeypatch):
    load = Orderer.load
    # The tiny scorer's opinion of these sentences differs between processors, so it gets no say.
    reranker = Reranker(RepeatedWordModel(), RerankerConfig(margin=999, scorer_weight=0))

    def load_with_fake_reranker(*arguments, **options):
        return replace(load(*arguments, **options), reranker=reranker)

    monkeypatch.setattr(Orderer, "load", load_with_fake_reranker)
    draft = "# Oven\n\nWe mix. We bake.\n\n# Salt\n\nWe knead. We warm.\n"
    Path("a.md").write_text(draft)
    starts_second_passage = draft.replace("We knead", "Salt flour. We knead")
    assert with_model("insert", "Salt flour.", "a.md") == starts_second_passage
    ends_first_passage = draft.replace("bake.", "bake. Bake flour.")
    assert with_model("insert", "Bake flour.", "a.md") == ends_first_passage

    record = json.loads(with_model("insert", "Salt flour.", "a.md", "--json"))
    assert (record["position"], len(record["probabilities"]), len(record["gaps"])) == (2, 5, 6)
    assert (record["gaps"][0]["passage"], record["gaps"][0]["position"]) == ("2", 0)
    assert sum(record["probabilities"]) == pytest.approx(1)
