"""Refuse table rows that lack one of their sentences."""

import json

import pandas as pd
import pytest

from sentorder import InputError
from sentorder.corpora.readers.own_files import Options, read

FULL_ROW = {"sentence1": "Two.", "sentence2": "Three.", "sentence3": "One.", "answer": "3 1 2"}
MUST_LIST = "must list each of the 2 sentences"


@pytest.mark.parametrize("answer", ["3 1 2", "2 0 1", "CAB", None])
@pytest.mark.parametrize("form", ["csv", "null", "no key"])
@pytest.mark.parametrize("full_rows", [0, 3])
def test_a_row_whose_first_sentence_is_missing_is_refused(tmp_path, full_rows, form, answer):
    rows = [FULL_ROW] * full_rows + [FULL_ROW | {"sentence1": None}]
    rows = [row | {"answer": answer} for row in rows]
    if form == "no key" and full_rows:
        del rows[-1]["sentence1"]
    if form == "csv":
        file = tmp_path / "a.csv"
        file.write_text(pd.DataFrame(rows).to_csv(index=False))
        line = len(rows) + 1
    else:
        file = tmp_path / "a.jsonl"
        file.write_text("\n".join(map(json.dumps, rows)))
        line = len(rows)
    with pytest.raises(InputError, match=f"line {line}: sentence 1 is missing"):
        list(read({"train": file}, Options()))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "sentence1,sentence2,sentence3,answer\nTwo.,Three.,,3 1 2", "3 is missing"),
        ("a.jsonl", '{"sentence2": "Three.", "sentence3": "One.", "answer": "3 1 2"}', MUST_LIST),
        ("a.jsonl", '{"sentences": ["Three.", "One."], "answer": [2, 0, 1]}', MUST_LIST),
        (
            "a.tsv",
            "Two.\tThree.\tOne.\t2 0 1\n\tThree.\tOne.\t2 0 1",
            "line 2: sentence 3 is missing",
        ),
    ],
    ids=range(4),
)
def test_an_answer_with_more_indices_than_sentences_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        list(read({"train": tmp_path / name}, Options()))


def test_a_row_of_totals_is_skipped_with_a_warning(tmp_path, caplog):
    file = tmp_path / "a.csv"
    file.write_text("id,position,sentence\na,1,One.\na,2,Two.\nTotal,3,\n")
    assert [d.sentences for d in read({"train": file}, Options())] == [["One.", "Two."]]
    assert "'Total' has no sentence" in caplog.text


def test_an_empty_row_inside_a_document_is_refused(tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("id,position,sentence\na,1,One.\na,2,\na,3,Three.\n")
    with pytest.raises(InputError, match="sentence 2 is missing"):
        list(read({"train": file}, Options()))
