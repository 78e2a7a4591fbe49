"""What `sentorder order` prints for plain text and JSON."""

import json
from pathlib import Path

import pytest

from project import names_in
from samples import as_text, recipes
from sentorder import Orderer

RECIPES = recipes(5, 1)
SHUFFLED = as_text(document[::-1] for document in RECIPES)


@pytest.fixture
def order(with_model):
    """Write a text to "my file.txt", and order it with the tiny model."""

    def run(text, *arguments, fails=False):
        Path("my file.txt").write_bytes(text.encode())
        return with_model("order", "my file.txt", *arguments, fails=fails)

    return run


def test_order_reads_and_writes_files_and_standard_streams(order, sentorder, tiny_model):
    assert order(SHUFFLED) == as_text(RECIPES)
    assert sentorder.messages == ""
    assert sentorder("order", "-m", tiny_model, stdin=SHUFFLED.encode("utf-16")) == as_text(RECIPES)
    assert order(SHUFFLED, "--output", "my file.txt") == ""
    assert Path("my file.txt").read_text() == as_text(RECIPES)
    assert names_in() == ["my file.txt"]


def test_sentences_are_printed_unchanged_with_a_warning_about_truncation(order, sentorder):
    lines = [
        "a  b\tc",
        "# <script> [SEP] =SUM(A1)",
        "café\u2028☕",
        "twice",
        "twice",
        "mix " * 500 + ".",
    ]
    output = order("".join(f"  {line} \r\n" for line in lines))
    assert sorted(output.split("\n")[:-1]) == sorted(lines)
    assert "my file.txt, line 1: the model read a truncated copy" in sentorder.messages
    assert json.loads(order("\n".join(lines), "--json"))["truncated"] == [5]


def test_confidence_and_alternatives_agree_between_json_and_comment_lines(order):
    gold = RECIPES[0]
    shuffled = gold[::-1]
    record = json.loads(order(as_text([shuffled]), "--json", "--alternatives", 2))
    assert record["sentences"] == gold
    assert record["optimal"]
    assert record["order"] == list(range(len(gold)))[::-1]
    alternatives = record["alternatives"]
    probabilities = [record["confidence"], *(other["confidence"] for other in alternatives)]
    assert probabilities == sorted(probabilities, reverse=True)
    assert 0.5 < sum(probabilities) <= 1

    output = order(as_text([shuffled]), "--alternatives", 1)
    confidence_line, alternative_line, *sentences = output.splitlines()
    assert confidence_line == f"# confidence {probabilities[0]:.3f}"
    assert sentences == gold
    next_best = [gold[int(number) - 1] for number in alternative_line.partition(": ")[2].split()]
    assert next_best == [shuffled[i] for i in alternatives[0]["order"]]


def test_prose_stays_prose_unless_a_layout_is_named(order):
    prose = "Second we bake. First we\nmix."
    assert order(prose, "--layout", "paragraphs") == "First we mix.\nSecond we bake.\n"
    assert order(prose) == "First we\nmix. Second we bake."
    assert order(prose, "--layout", "sentences").count("\n") == 2
    assert "--layout sentences" in order("We mix. We bake.\nWe eat. We rest.\n", fails=True)
    assert order('["a", "b"]\n["c", "d"]').count("\n") == 5


def test_order_warns_when_it_reaches_the_time_limit(order, sentorder):
    text = "".join(f"mix {'we ' * (i % 7)}{'salt ' * (i // 7)}\n" for i in range(40))
    output = order(text, "--time-limit", 0)
    assert len(output.splitlines()) == 40
    assert "not proved best" in sentorder.messages


def test_indices_in_json_count_the_empty_strings_of_the_input(order_records):
    items = ["", *RECIPES[0][::-1], " "]
    items.insert(2, "")
    Path("a.jsonl").write_text(json.dumps(items))
    (record,) = order_records("a.jsonl", "--alternatives", 1)
    assert [items[i] for i in record["order"]] == record["sentences"] == RECIPES[0]
    assert sorted(record["alternatives"][0]["order"]) == sorted(record["order"])


def test_labels_do_not_affect_the_order_and_stay_in_the_output(cases, order_records, tiny_model):
    labeled_records = order_records("jumble_labels/a.txt")
    plain_records = order_records("jumble_labels/a_plain.txt")
    for labeled, plain in zip(labeled_records, plain_records, strict=True):
        assert labeled["order"] == plain["order"]
        assert labeled["confidence"] == plain["confidence"]
        labels = [sentence[0] for sentence in labeled["sentences"]]
        assert labels == ["ABCD"[i] for i in labeled["order"]]

    model = Orderer.load(tiny_model)
    duplicates = ["1. we mix .", "2. we mix .", "3. first salt ."]
    assert model.order(duplicates).sentences == model.order(duplicates[::-1]).sentences


def test_order_keeps_the_ids_of_documents(cases, order_records):
    def ids_in(file):
        return [record["id"] for record in order_records(file)]

    assert ids_in("roc_ids/a.csv") == ["k-07f", "k-17f", "k-27f"]
    Path("a.csv").write_text("id,sentence\nm²,a\nm²,b\nm2,c\nm2,d", "utf-8")
    assert ids_in("a.csv") == ["m²", "m2"]
    Path("a.csv").write_text("user_id,paper_id,text\nu,p1,A. B.\nu,p2,C. D.")
    assert ids_in("a.csv") == ["p1", "p2"]


def test_a_marked_title_on_standard_input_stays_on_top(cases, sentorder, reverser):
    title, *lines = f"# {Path('title_line/a.txt').read_text()}".splitlines()
    output = sentorder("order", stdin="\n".join([title, *lines]).encode())
    assert output.splitlines() == [title, *lines[::-1]]
