"""Read tables that pandas and Hugging Face datasets write as one JSON value."""

import json
from pathlib import Path

import pandas as pd
import pytest

from reversal import contents_of
from sentorder import InputError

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
def test_a_table_with_two_rows_gives_two_documents(name):
    first, second = documents_in((CASES / name / "a.json").read_text()).values()
    assert (first[0], second[0]) == ("The kettle boiled.", "He paid the bill.")


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table", "lists"])
@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_every_orient_with_column_names_gives_the_same_documents(frame, orient):
    text = json.dumps(frame.to_dict("list")) if orient == "lists" else frame.to_json(orient=orient)
    assert list(documents_in(text).items()) == list(zip(IDS, STORIES, strict=True))


@pytest.mark.parametrize("orient", ["columns", "index", "split", "table"])
def test_a_custom_index_gives_the_document_ids(orient):
    text = FRAMES["lists"].set_index("id").to_json(orient=orient)
    assert list(documents_in(text)) == IDS


def test_an_object_with_a_table_for_each_split_is_refused():
    table = FRAMES["lists"].to_dict("list")
    with pytest.raises(InputError, match="holds several tables"):
        documents_in(json.dumps({"train": table, "test": table}))


def test_the_orient_without_column_names_is_refused():
    with pytest.raises(InputError, match="no names for its columns"):
        documents_in(FRAMES["prose"].to_json(orient="values"))


@pytest.mark.parametrize(
    "other_fields", [{}, {"gold": [2, 0, 1]}, {"section_id": [1, 1, 2]}, {"id": "a"}], ids=range(4)
)
@pytest.mark.parametrize("key", ["text", "sentences"])
def test_one_document_whose_values_are_lists_is_not_read_as_a_table(key, other_fields):
    text = json.dumps({key: STORIES[0]} | other_fields)
    assert list(documents_in(text).values()) == STORIES[:1]


def test_evaluate_reads_predictions_and_gold_orders_from_a_json_table(sentorder):
    # Three of four match their gold order. If `gold` were ignored, only the last would be right.
    table = pd.DataFrame(
        {
            "prediction": [[1, 0, 2], [2, 0, 1], [1, 0], [0, 1]],
            "gold": [[1, 0, 2], [2, 0, 1], [1, 0], [1, 0]],
        }
    )
    for text in (table.to_json(), json.dumps(table.to_dict("list"))):
        Path("a.json").write_text(text)
        report = json.loads(sentorder("evaluate", "a.json", "--json"))
        assert report["results"][0]["pmr"] == 75


def test_an_unsorted_index_keeps_the_file_order_and_logs_a_warning(caplog):
    assert list(documents_in(FRAMES["lists"].to_json())) == IDS
    assert "not by their index" not in caplog.text
    assert list(documents_in(FRAMES["lists"][::-1].to_json())) == IDS[::-1]
    assert "not by their index" in caplog.text
