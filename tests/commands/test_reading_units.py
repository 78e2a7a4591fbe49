"""How the commands divide a file into documents and units."""

from pathlib import Path

import pytest

from sentorder.corpora.readers.own_files import Options, read

pytestmark = pytest.mark.usefixtures("cases")


def document_sizes(records):
    return [len(record["order"]) for record in records]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("comma_steps/a.csv", [4, 3]),
        ("inline_code/a.md", [2]),
        ("answer_line/a.txt", [3]),
        ("exam_answers/a.txt", [4, 4]),
        ("position_column/a.csv", [3, 3]),
        ("inplace_wrapped/a.md", [3]),
        ("title_line/a.txt", [4]),
    ],
)
def test_each_document_has_the_expected_number_of_units(json_records, reverser, name, expected):
    assert document_sizes(json_records("order", name)) == expected


@pytest.mark.parametrize(
    ("file", "count", "sentence"),
    [
        ("line_steps_cell/a.csv", 3, "Mix the flour and butter"),
        ("citation/a.txt", 2, "The drift is given by Eq. (4) of that paper."),
        ("units/a.txt", 3, "Weigh out 3 lbs. of plums."),
        ("stray_quote/a.txt", 5, "They toured for years."),
        ("emoticon/a.txt", 5, "The lamp works."),
        ("footnote/a.txt", 4, "Tolls ended in 1990.[citation needed]"),
        ("pdf_hyphen/a.txt", 2, "The survey covered several valleys in the north."),
    ],
)
def test_prose_is_split_only_at_the_ends_of_sentences(order_records, file, count, sentence):
    sentences = order_records(file, "--layout", "paragraphs")[0]["sentences"]
    assert len(sentences) == count
    assert sentence in sentences


def test_the_language_option_selects_the_sentence_splitting_rules(order_records):
    Path("a.txt").write_text("Am 5. Mai kam er. Dann ging er.")
    documents = list(read({"train": Path("a.txt")}, Options(language="de")))
    assert len(documents[0].sentences) == 2
    assert len(order_records("a.txt", "--layout", "lines", "--language", "de")[0]["order"]) == 2
    assert len(order_records("a.txt", "--layout", "lines")[0]["order"]) == 3


def test_a_first_column_of_labels_is_ignored_and_an_ambiguous_one_is_refused(
    sentorder, json_records, reverser
):
    records = json_records("order", "label_column/a.tsv")
    assert [record["id"] for record in records] == ["1", "2", "3", "4"]
    assert document_sizes(records) == [4, 4, 4, 4]
    assert "the first column" in sentorder.messages
    assert "not used" in sentorder.messages
    assert "the first column" in sentorder("order", "first_cell_dropped/a.tsv", fails=True)


def test_a_code_fence_around_a_table_is_not_a_row(json_records, reverser):
    Path("a.csv").write_text("```csv\nid,text\n7,We met. We left.\n```\n")
    assert document_sizes(json_records("order", "a.csv")) == [2]


def test_a_first_sentence_with_trailing_words_is_not_a_title(json_records, reverser):
    Path("a.txt").write_text("We parted. (sic) x\nWe ate.\nWe left.\n")
    assert document_sizes(json_records("order", "a.txt")) == [3]
