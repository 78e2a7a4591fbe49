"""`Passage.lines` gives the row that each document of a table came from."""

import pandas as pd
import pytest

from reversal import contents_of
from sentorder.inputs.file import UserFile
from sentorder.inputs.reading import read_user_file


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", 'Title\n\nid,text\n1,"A one.\nA two."\n2,B one. B two.', [4, 6]),
        ("a.csv", "id,position,sentence\na,2,A two.\na,1,A one.\nb,1,B one.\nb,2,B two.", [2, 4]),
        ("a.tsv", "Title\nA one.\tA two.\n\nB one.\tB two.", [2, 4]),
        ("a.jsonl", '\n["A one.", "A two."]\n\n["B one.", "B two."]', [2, 4]),
        ("a.json", '\n\n[["A one.", "A two."], ["B one.", "B two."]]', [1, 2]),
        ("a.json", '\n\n{"sentences": [["A one.", "A two."], ["B one.", "B two."]]}', [1, 2]),
    ],
    ids=["header", "sentence per row", "no header", "json lines", "json array", "json table"],
)
def test_each_unit_of_a_table_has_the_number_of_its_row(name, content, expected):
    passages = contents_of(content, name=name).passages
    for passage in passages:
        passage.place = "reworded for a message"
    assert [passage.lines for passage in passages] == [[number, number] for number in expected]


def test_parquet_rows_are_numbered_across_batches(tmp_path):
    pd.DataFrame({"sentences": [["One.", "Two."]] * 300}).to_parquet(tmp_path / "a.parquet")
    passages = read_user_file(UserFile(tmp_path / "a.parquet")).passages
    assert [passage.lines for passage in passages] == [[row, row] for row in range(1, 301)]
