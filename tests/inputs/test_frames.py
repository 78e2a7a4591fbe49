"""Tables as pandas and Hugging Face datasets write them, and rows that lack a sentence."""

import json
from pathlib import Path

import pandas as pd
import pytest

from reversal import contents_of
from sentorder import InputError
from sentorder.corpora.readers.own_files import Options, read

CASES = Path(__file__).parents[1] / "cases"
STORIES = [[f"Kettle {n} boiled.", "It was full.", f"We had {n} cups."] for n in range(12)]
IDS = [f"{n:03}" for n in range(12)]
FRAMES = {
    "prose": pd.DataFrame({"id": IDS, "Text": list(map(" ".join, STORIES)), "date": "2020-01-01"}),
    "lists": pd.DataFrame({"id": IDS, "sentences": STORIES}),
    "columns": pd.DataFrame(STORIES, columns=["sent1", "sent2", "sent3"]).assign(id=IDS),
    "rows": pd.DataFrame({"id": IDS, "sentence": STORIES}).explode("sentence", ignore_index=True),
}


def documents_in(text):
    return {passage.id: passage.sentences for passage in contents_of(text, name="a.json").passages}


@pytest.mark.parametrize("name", ["dict_of_columns", "pandas_json"])
def test_each_case_is_two_documents(name):
    first, second = documents_in((CASES / name / "a.json").read_text()).values()
    assert (first[0], second[0]) == ("The kettle boiled.", "He paid the bill.")


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table", "lists"])
@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_every_layout_that_names_its_columns(frame, orient):
    text = json.dumps(frame.to_dict("list")) if orient == "lists" else frame.to_json(orient=orient)
    assert list(documents_in(text).items()) == list(zip(IDS, STORIES, strict=True))


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_an_index_that_does_not_just_count_gives_the_ids(orient):
    text = FRAMES["lists"].set_index("id").to_json(orient=orient)
    assert list(documents_in(text)) == IDS


def test_a_table_for_each_split_is_refused():
    with pytest.raises(InputError, match="holds several tables"):
        documents_in(json.dumps(dict.fromkeys(["train", "test"], FRAMES["lists"].to_dict("list"))))


def test_the_layout_without_names_is_refused():
    with pytest.raises(InputError, match="no names for its columns"):
        documents_in(FRAMES["prose"].to_json(orient="values"))


@pytest.mark.parametrize(
    "others", [{}, {"gold": [2, 0, 1]}, {"section_id": [1, 1, 2]}, {"id": "a"}], ids=range(4)
)
@pytest.mark.parametrize("key", ["text", "sentences"])
def test_one_document_whose_values_are_lists_is_no_table(key, others):
    assert list(documents_in(json.dumps({key: STORIES[0]} | others)).values()) == STORIES[:1]


def test_predictions_in_a_table_of_pandas(sentorder):
    table = pd.DataFrame({"prediction": [[1, 0, 2], [0, 1]], "gold": [[1, 0, 2], [1, 0]]})
    for text in (table.to_json(), json.dumps(table.to_dict("list"))):
        Path("a.json").write_text(text)
        assert json.loads(sentorder("evaluate", "a.json", "--json"))["results"][0]["pmr"] == 50


WHOLE = {"sentence1": "Two.", "sentence2": "Three.", "sentence3": "One.", "answer": "3 1 2"}


@pytest.mark.parametrize("answer", ["3 1 2", "2 0 1", "CAB", None])
@pytest.mark.parametrize("form", ["csv", "null", "no key"])
@pytest.mark.parametrize("whole_rows", [0, 3])
def test_a_row_whose_first_sentence_is_missing_is_refused(tmp_path, whole_rows, form, answer):
    rows = [WHOLE] * whole_rows + [WHOLE | {"sentence1": None}]
    rows = [row | {"answer": answer} for row in rows]
    if form == "no key" and whole_rows:
        del rows[-1]["sentence1"]
    file = tmp_path / ("a.csv" if form == "csv" else "a.jsonl")
    lines = "\n".join(map(json.dumps, rows))
    file.write_text(pd.DataFrame(rows).to_csv(index=False) if form == "csv" else lines)
    line = len(rows) + (form == "csv")
    with pytest.raises(InputError, match=f"line {line}: sentence 1 is missing"):
        list(read({"train": file}, Options()))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "sentence1,sentence2,sentence3,answer\nTwo.,Three.,,3 1 2"),
        ("a.jsonl", '{"sentence2": "Three.", "sentence3": "One.", "answer": "3 1 2"}'),
        ("a.jsonl", '{"sentences": ["Three.", "One."], "answer": [2, 0, 1]}'),
        ("a.tsv", "Two.\tThree.\tOne.\t2 0 1\n\tThree.\tOne.\t2 0 1"),
    ],
    ids=range(4),
)
def test_an_answer_that_counts_more_sentences_than_its_row_has_is_refused(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=r"is missing|must list each of the 2 sentences"):
        list(read({"train": tmp_path / name}, Options()))


def test_a_table_of_a_sentence_a_row_may_have_totals_but_no_gap(tmp_path, caplog):
    (file := tmp_path / "a.csv").write_text("id,position,sentence\na,1,One.\na,2,Two.\nTotal,3,\n")
    assert [d.sentences for d in read({"train": file}, Options())] == [["One.", "Two."]]
    assert "'Total' has no sentence" in caplog.text
    file.write_text("id,position,sentence\na,1,One.\na,2,\na,3,Three.\n")
    with pytest.raises(InputError, match="sentence 2 is missing"):
        list(read({"train": file}, Options()))


def test_rows_that_are_not_in_the_order_of_their_index_are_named(caplog):
    assert list(documents_in(FRAMES["lists"][::-1].to_json())) == IDS[::-1]
    assert "not by their index" in caplog.text
