import csv
import io
import json

import pandas as pd
import pytest

from samples import as_text, eos_lines
from sentorder.corpora.readers.own_files import Options, read
from sentorder.support.errors import InputError

STORIES = [
    ["The café  opened, at last.", 'Dr. Rye said "soup"; it was €2.50.', "We ate.", "We ate."],
    ["Crème brûlée — for two!", "Why not?"],
]
PROSE = [" ".join(story) for story in STORIES]


def table(rows, separator=","):
    content = io.StringIO()
    csv.writer(content, delimiter=separator, lineterminator="\n").writerows(rows)
    return content.getvalue()


def json_lines(values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


BY_SENTENCE = [(n, i, s) for n, story in enumerate(STORIES) for i, s in enumerate(story)]
TABLES = {
    "prose": [("id", "text"), *enumerate(PROSE)],
    "one column": [["text"], *([text] for text in PROSE)],
    "json lists": [("sentences", "year"), *((json.dumps(story), 1) for story in STORIES)],
    "pandas lists": [("", "sentences"), *enumerate(map(str, STORIES))],
    "lines in a cell": [("", "sentences"), *enumerate(map("\n".join, STORIES))],
    "a sentence a row": [
        ("doc_id", "position", "sentence"),
        *sorted(BY_SENTENCE, key=lambda r: (r[0], -r[1])),
    ],
    "a sentence a column": [[f"sentence{n}" for n in (1, 2, 3, 10)], *STORIES],
}
FILES = {
    "sentences.txt": as_text(STORIES),
    "paragraphs.txt": "\n\n".join(PROSE),
    "wrapped.txt": "\n\n".join(PROSE).replace(" at ", "\nat "),
    "lines.txt": "\n".join(PROSE),
    "eos.txt": eos_lines(STORIES),
    "lists.jsonl": json_lines(STORIES),
    "objects.jsonl": json_lines({"Sentences": story} for story in STORIES),
    "prose.jsonl": json_lines({"text": text} for text in PROSE),
    "array.json": json.dumps([{"sentences": story} for story in STORIES], indent=2),
    "rebart.jsonl": json_lines(
        {"shuf_sents": s[1:] + s[:1], "orig_sents": [str((i - 1) % len(s)) for i in range(len(s))]}
        for s in STORIES
    ),
    **{f"{name}.CSV": table(rows) for name, rows in TABLES.items()},
}
AS_SAVED = {
    "clean": lambda text: text.encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "blank lines": lambda text: f"\n \n{text}\n\t\n\n".encode(),
}


@pytest.fixture
def sentences(tmp_path):
    def read_file(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [d.sentences for d in read({"train": tmp_path / name}, Options(**options))]

    return read_file


@pytest.mark.parametrize("save", AS_SAVED.values(), ids=AS_SAVED)
@pytest.mark.parametrize("name", FILES)
def test_every_form_however_it_is_saved(sentences, name, save):
    assert sentences(name, save(FILES[name])) == STORIES


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("name", TABLES)
def test_tables_as_spreadsheets_save_them(sentences, name, separator):
    header, *rows = TABLES[name]
    header, empty = [f" {cell.upper()} " for cell in header], [""] * len(header)
    saved = [["My text, exported", *empty[1:]], empty, header, rows[0], empty, *rows[1:], empty]
    assert sentences("a.csv", table(saved, separator)) == STORIES


def test_stray_spaces_and_runs_of_blank_lines(sentences):
    assert (
        sentences("a.txt", as_text(STORIES).replace("\n", " \n\t").replace("\n\t \n", "\n\n \n"))
        == STORIES
    )


TWO = [["A one.", "A two."], ["B one.", "B two."]]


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
def test_files_that_look_like_another_form(sentences, name, content):
    assert sentences(name, content) == TWO


def test_quotes_in_a_plain_tsv(sentences):
    content = 'id\tsentence\n1\t"Stop," he said.\n1\t"Why?"'
    assert sentences("a.tsv", content) == [['"Stop," he said.', '"Why?"']]


def test_parquet(sentences):
    for column in ({"Sentences": STORIES}, {"text": PROSE}):
        assert sentences("a.parquet", pd.DataFrame(column).to_parquet()) == STORIES


def test_options_override_what_is_recognised(sentences):
    russian = [["Один.", "Два."]]
    assert sentences("a.txt", as_text(russian).encode("koi8-r"), encoding="koi8-r") == russian
    assert sentences("a.txt", "\n".join(PROSE), layout="sentences") == [PROSE]
    content = table([("text", "Full Story"), *(("x", text) for text in PROSE)])
    assert sentences("a.dat", content, kind="csv", column="full story") == STORIES


def test_a_split_column_and_a_files_role(tmp_path):
    rows = [{"text": PROSE[0], "split": split} for split in ("Train", "validation", None)]
    (tmp_path / "a.jsonl").write_text(json_lines(rows))
    found = read({"test": tmp_path / "a.jsonl"}, Options())
    assert [document.split for document in found] == ["train", "dev", "test"]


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
        ("a.csv", "sentence\nOne.\nTwo.\n", "line 2: the sentence names no document"),
        ("a.csv", "id,sentence\n1,One.\n2,Two.\n1,Three.\n", "line 4: .*not next to"),
        ("a.csv", "id,position,sentence\n1,1,One.\n1,1,Two.\n", "line 3: `position` is '1'"),
        ("a.csv", "doc,position,sentence\n1,x,One.\n1,2,Two.\n", "line 2: `position` is 'x'"),
        ("a.csv", "sentences\n['One.' 'Two.']\n", "line 2: the list of sentences"),
        ("a.jsonl", '["One."]\n\n["Two."\n', "line 3: not valid JSON"),
        ("a.jsonl", '{"sentences": ["One.", 2]}', "line 1: expected text"),
        ("a.jsonl", '["\\ud83d"]', "half a character"),
        ("a.jsonl", '{"text": "One.", "split": "exam"}', "`split` is 'exam'"),
        ("a.jsonl", '{"shuf_sents": ["a", "b"], "orig_sents": ["0", "0"]}', "`orig_sents` must"),
        ("a.parquet", "PAR1", "not a whole Parquet file"),
    ],
    ids=range(21),
)
def test_bad_files(sentences, name, content, message):
    with pytest.raises(InputError, match=message):
        sentences(name, content)
