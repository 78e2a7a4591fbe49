"""Read the same documents from every file format and encoding, and refuse malformed files."""

import csv
import io
import json
from pathlib import Path

import pandas as pd
import pytest

from reversal import contents_of
from samples import as_text, eos_lines
from sentorder.corpora.readers.own_files import Options, read
from sentorder.support.errors import InputError

CASES = Path(__file__).parents[1] / "cases"
STORIES = [
    ["The café  opened, at last.", 'Dr. Rye said "soup"; it was €2.50.', "We ate.", "We ate."],
    ["Crème brûlée — for two!", "Why not?"],
]
PROSE = [" ".join(story) for story in STORIES]


def as_csv(rows, separator=","):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, lineterminator="\n").writerows(rows)
    return content.getvalue()


def as_json_lines(values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def as_rebart_row(story):
    """Return a story in Re-BART's format, with its first sentence moved to the end."""
    gold = [(index - 1) % len(story) for index in range(len(story))]
    return {"shuf_sents": story[1:] + story[:1], "orig_sents": list(map(str, gold))}


# Each story's rows are in reverse, so that only `position` gives their order.
SENTENCE_ROWS = [
    (number, position, story[position])
    for number, story in enumerate(STORIES)
    for position in reversed(range(len(story)))
]
TABLES = {
    "prose": [("id", "text"), *enumerate(PROSE)],
    "one column": [["text"], *([text] for text in PROSE)],
    "json lists": [("sentences", "year"), *((json.dumps(story), 1) for story in STORIES)],
    "pandas lists": [("", "sentences"), *enumerate(map(str, STORIES))],
    "lines in a cell": [("", "sentences"), *enumerate(map("\n".join, STORIES))],
    "a sentence a row": [("doc_id", "position", "sentence"), *SENTENCE_ROWS],
    "a sentence a column": [[f"sentence{n}" for n in (1, 2, 3, 10)], *STORIES],
}
FILES = {
    "sentences.txt": as_text(STORIES),
    "paragraphs.txt": "\n\n".join(PROSE),
    "wrapped.txt": "\n\n".join(PROSE).replace(" at ", "\nat "),
    "lines.txt": "\n".join(PROSE),
    "eos.txt": eos_lines(STORIES),
    "lists.jsonl": as_json_lines(STORIES),
    "objects.jsonl": as_json_lines({"Sentences": story} for story in STORIES),
    "prose.jsonl": as_json_lines({"text": text} for text in PROSE),
    "array.json": json.dumps([{"sentences": story} for story in STORIES], indent=2),
    "rebart.jsonl": as_json_lines(map(as_rebart_row, STORIES)),
    **{f"{name}.CSV": as_csv(rows) for name, rows in TABLES.items()},
}
ENCODERS = {
    "clean": lambda text: text.encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "blank lines": lambda text: f"\n \n{text}\n\t\n\n".encode(),
}


@pytest.fixture
def read_documents(tmp_path):
    def read_file(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        documents = read({"train": tmp_path / name}, Options(**options))
        return [document.sentences for document in documents]

    return read_file


@pytest.mark.parametrize("encode", ENCODERS.values(), ids=ENCODERS)
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_documents_in_every_encoding(read_documents, name, encode):
    assert read_documents(name, encode(FILES[name])) == STORIES


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("name", TABLES)
def test_a_title_row_empty_rows_and_padded_headers_are_ignored(read_documents, name, separator):
    header, *rows = TABLES[name]
    header = [f" {cell.upper()} " for cell in header]
    empty = [""] * len(header)
    title = ["My text, exported", *empty[1:]]
    saved = [title, empty, header, rows[0], empty, *rows[1:], empty]
    assert read_documents("a.csv", as_csv(saved, separator)) == STORIES


def test_stray_spaces_and_extra_blank_lines_are_ignored(read_documents):
    padded = as_text(STORIES).replace("\n", " \n\t")
    padded = padded.replace("\n\t \n", "\n\n \n")
    assert read_documents("a.txt", padded) == STORIES


def test_sentence_columns_are_sorted_by_their_numbers(read_documents):
    content = "sentence10,sentence1,sentence2\nTen.,One.,Two.\n"
    assert read_documents("a.csv", content) == [["One.", "Two.", "Ten."]]


TWO_DOCUMENTS = [["A one.", "A two."], ["B one.", "B two."]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.csv",
            "split,id,position,sentence\ntrain,1,1,A one.\ntest,1,2,B two.\n"
            "test,1,1,B one.\ntrain,1,2,A two.",
        ),
        ("a.csv", "doc,text\n1,A one.\n1,A two.\n2,B one.\n2,B two."),
        ("a.csv", "id,text\n1,A one. A two.\n1,B one. B two."),
        ("a.csv", "Text,\n\nid,text\n1,A one. A two.\n2,B one. B two."),
        ("a.csv", 'id , text\n1 , "A one. A two." \n2 , "B one. B two."  '),
        ("a.csv", "sentences,text\n2,A one. A two.\n2,B one. B two."),
        ("a.csv", "abstract,sentence1,sentence2\nx,A one.,A two.\ny,B one.,B two."),
        ("a.csv", 'shuf_sents;orig_sents\n["A two.", "A one."];[1, 0]\n["B one.", "B two."];0 1'),
        ("a.json", '["A one. A two.", "B one. B two."]'),
        ("a.txt", "\ufeffA one.\nA two.\n\n\ufeffB one.\nB two."),
        ("a.txt", "A\none.\nA\ntwo.\n\nB\none.\nB\ntwo."),
    ],
    ids=range(11),
)
def test_files_that_resemble_another_format_are_read_correctly(read_documents, name, content):
    assert read_documents(name, content) == TWO_DOCUMENTS


def test_an_unquoted_tsv_keeps_its_quotation_marks(read_documents):
    content = 'id\tsentence\n1\t"Stop," he said.\n1\t"Why?"'
    assert read_documents("a.tsv", content) == [['"Stop," he said.', '"Why?"']]


def test_parquet_may_hold_lists_of_sentences_or_prose(read_documents):
    for column in ({"Sentences": STORIES}, {"text": PROSE}):
        assert read_documents("a.parquet", pd.DataFrame(column).to_parquet()) == STORIES


def test_the_encoding_option_overrides_detection(read_documents):
    russian = [["Один.", "Два."]]
    content = as_text(russian).encode("koi8-r")
    assert read_documents("a.txt", content) != russian
    assert read_documents("a.txt", content, encoding="koi8-r") == russian


def test_the_layout_option_overrides_detection(read_documents):
    assert read_documents("a.txt", "\n".join(PROSE)) == STORIES
    assert read_documents("a.txt", "\n".join(PROSE), layout="sentences") == [PROSE]


@pytest.mark.parametrize("name", ["a.dat", "a.jsonl"])
def test_the_kind_and_column_options_override_detection(read_documents, name):
    content = as_csv([("text", "Full Story"), *(("x", text) for text in PROSE)])
    assert read_documents(name, content, kind="csv", column="full story") == STORIES


def test_a_split_column_overrides_the_split_that_the_file_was_given_as(tmp_path):
    rows = [{"text": PROSE[0], "split": split} for split in ("Train", "validation", None)]
    (tmp_path / "a.jsonl").write_text(as_json_lines(rows))
    documents = read({"test": tmp_path / "a.jsonl"}, Options())
    assert [document.split for document in documents] == ["train", "dev", "test"]


@pytest.mark.parametrize("name", ["a.asc", "a.txt", "a"])
def test_asciidoc_is_refused_under_any_name(name):
    with pytest.raises(InputError, match="is AsciiDoc source"):
        contents_of((CASES / "asciidoc_prose/a.asc").read_text(), name=name)


def test_asciidoc_is_recognized_by_its_title_alone():
    with pytest.raises(InputError, match="is AsciiDoc source"):
        contents_of("= Guide\nAnn Lee\n\nFeed it daily.\nThrow half away.\n", name="a.txt")


def test_asciidoc_is_recognized_by_its_suffix_alone():
    with pytest.raises(InputError, match="is AsciiDoc source"):
        contents_of("Feed it daily.\nThrow half away.\n", name="a.asc")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n\n", "a.txt is empty"),
        ("a.txt", "One.\nTwo.\n".encode("utf-16-le"), "NUL characters"),
        ("a.txt", b"\x81\x8d\xff\x90\x9d", "not UTF-8, UTF-16 or Windows-1252"),
        ("a.txt", "\n" + "One\n" * 201, "line 2: 201 sentences.*limit of 200"),
        ("a.txt", "One.\n" + "o" * 10_001, "sentence 2 has 10,001 characters"),
        ("a.csv", "id,text\n", "no row with text"),
        ("a.csv", "id;body\n1;One.\n", "line 2: there is no column `text`.*only: id, body"),
        ("a.csv", "id,text\n1,One.\n2,Two, three.\n", "line 3: 3 cells under a header of 2"),
        ("a.csv", 'id,text\n1,"One.\n2,Two.\n', "line 2: unexpected end"),
        ("a.csv", "text,Text\nOne.,Two.\n", "two columns are named text"),
        ("a.csv", "sentence\nOne.\nTwo.\n", "line 2: the sentence has no document id"),
        ("a.csv", "id,sentence\n1,One.\n2,Two.\n1,Three.\n", "line 4: .*not next to"),
        ("a.csv", "id,position,sentence\n1,1,One.\n1,1,Two.\n", "line 3: `position` is '1'"),
        ("a.csv", "doc,position,sentence\n1,x,One.\n1,2,Two.\n", "line 2: `position` is 'x'"),
        ("a.csv", "sentences\n['One.' 'Two.']\n", "line 2: the list of sentences"),
        ("a.jsonl", '["One."]\n\n["Two."\n', "line 3: not valid JSON"),
        ("a.jsonl", '{"sentences": ["One.", 2]}', "line 1: expected text"),
        ("a.jsonl", '["\\ud83d"]', "half a character"),
        ("a.jsonl", '{"text": "One.", "split": "exam"}', "`split` is 'exam'"),
        ("a.jsonl", '{"shuf_sents": ["a", "b"], "orig_sents": ["0", "0"]}', "`orig_sents` must"),
        ("a.parquet", "PAR1", "not a complete Parquet file"),
    ],
    ids=range(21),
)
def test_a_malformed_file_is_refused_with_its_place_and_cause(
    read_documents, name, content, message
):
    with pytest.raises(InputError, match=message):
        read_documents(name, content)
