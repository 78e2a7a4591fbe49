"""How `sentorder train` reads documents and their gold order from a user's files."""

import json
from pathlib import Path

import pytest

from sentorder.corpora.readers.own_files import Options, read
from sentorder.support.errors import InputError

pytestmark = pytest.mark.usefixtures("cases")

STORM = [
    "A storm hit the harbour on Monday.",
    "It sank two boats.",
    "Divers raised them on Friday.",
    "Both will be repaired.",
]


def read_for_training(file, text=None, **options):
    """Return the sentences of each document in a file, after writing `text` to it if given."""
    if text:
        Path(file).write_text(text)
    documents = read({"train": Path(file)}, Options(**options))
    return [list(document.sentences) for document in documents]


def test_documents_are_read_in_gold_order_without_their_labels():
    assert read_for_training("shuffled_with_answers/a.csv")[0] == STORM
    assert read_for_training("shuffled_with_answers/train30.csv")[0][-1].startswith("Finally")
    assert read_for_training("rebart_markers/data_a.jsonl")[0][0].startswith("Police shut")
    assert read_for_training("stack_data/a.tsv")[0] == STORM
    assert read_for_training("numbered_steps/a.txt")[1] == [
        "Boil the water.",
        "Add the rice.",
        "Drain it well.",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "sentence1,sentence2,sentence3,Answer\nTwo.,Three.,One.,3 1 2"),
        ("a.csv", "Sentence 1;Sentence 2;Sentence 3;Correct order\nTwo.;Three.;One.;CAB"),
        (
            "a.csv",
            "sent_0,sent_1,sent_2,sent_3,answer_0,answer_1,answer_2,answer_3\nTwo.,,Three.,One.,3,0,2,",
        ),
        ("a.jsonl", '{"sentences": ["A. Two.", "B. Three.", "C. One."], "gold": [2, 0, 1]}'),
        ("a.jsonl", '{"text": "Two. Three. One.", "answer": ["One.", "Two.", "Three."]}'),
        ("a.tsv", "d7\tOne.\tTwo.\tThree."),
        ("a.csv", "My stories\nOne.,Two.,Three."),
        ("a.tsv", "story_a\tTwo.\tThree.\tOne.\t2 0 1"),
        ("a.csv", 'text,answer\n"B. One.\nC. Two.\nA. Three.",BCA'),
        ("a.txt", "A.\nTwo.\nB.\nThree.\nC.\nOne.\nAnswer: CAB"),
        (
            "a.jsonl",
            '{"sentences": ["One.", "Two.", "Three."], "shuffled": ["Two."], "gold": [2, 0, 1]}',
        ),
    ],
    ids=range(11),
)
def test_the_gold_order_is_read_from_every_kind_of_answer_and_table(name, text):
    assert read_for_training(name, text) == [["One.", "Two.", "Three."]]


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("sentence1,sentence2,label\nTwo.,One.,1 0", "label"),
        ("sentence1,sentence2,rank1,rank2\nTwo.,One.,2,1", "rank"),
        ("id,sentence,order\n1,Two.,2\n1,One.,1", "order"),
        ("text,target\nTwo. One.,One. Two.", "target"),
    ],
)
def test_a_column_that_looks_like_an_order_requires_the_answer_option(text, column):
    with pytest.raises(InputError, match=f"`{column}` looks like an order"):
        read_for_training("a.csv", text)
    assert read_for_training("a.csv", answer="none") == [["Two.", "One."]]
    if column != "order":
        assert read_for_training("a.csv", answer=column) == [["One.", "Two."]]


def test_an_answer_column_without_orders_is_ignored_with_a_warning(caplog):
    assert read_for_training("a.csv", "text,answer\nTwo. One.,Paris") == [["Two.", "One."]]
    assert "`answer` in a.csv holds no orders" in caplog.text


@pytest.mark.parametrize("cell", [20240131, "random", "2024-01-31 09:30", [1, 2, 0]])
def test_a_metadata_field_named_shuffle_does_not_hide_the_answer(cell):
    row = {"sentences": ["Two.", "Three.", "One."], "answer": [2, 0, 1], "shuffle": cell}
    assert read_for_training("a.jsonl", json.dumps(row)) == [["One.", "Two.", "Three."]]


def test_no_row_of_a_table_is_silently_skipped():
    headerless = "It began,It went on.\nIt began.,It went on.\nIt rose.,It fell."
    assert len(read_for_training("a.csv", headerless)) == 3
    quote_across_rows = 'We met.\t"We shall fight.\nWe shall win."\tWe left.'
    assert len(read_for_training("a.tsv", quote_across_rows)) == 2
    unknown_header = "pmid\ttitle\tbody\n1\tIt is a title.\tIt is a body.\n2\tA b.\tC d."
    with pytest.raises(InputError, match="no column `text`"):
        read_for_training("a.tsv", unknown_header)
    numeric_answers = "text,answer\nOne. Two.,12\nOne. Two.,7\nOne. Two.,40"
    assert len(read_for_training("a.csv", numeric_answers)) == 3


def test_a_quotation_may_span_rows_or_cells_of_a_tsv():
    quotation = ['"Stop there.', "Wait for me.", 'Now go."']
    rows = "".join(f"1\t{sentence}\n" for sentence in quotation)
    assert read_for_training("a.tsv", f"id\tsentence\n{rows}") == [quotation]
    cells = [*quotation, "He went."]
    assert read_for_training("a.tsv", "\t".join(cells)) == [cells]
