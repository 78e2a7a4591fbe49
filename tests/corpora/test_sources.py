"""Reading and splitting the corpora of titles and of summaries."""

import json

import pytest

from samples import cookbook, reviews_table
from sentorder.corpora.formats import READERS
from sentorder.corpora.readers import fewsum, markdown
from sentorder.corpora.settings import SectionSplitSettings
from sentorder.corpora.sources import read_sources
from sentorder.corpora.split_sources import split_sections
from sentorder.inputs.encoding import decode_text
from sentorder.inputs.markdown.page import Page
from sentorder.inputs.markdown.sections import iter_page_sections
from sentorder.support.errors import InputError

PAGE = """---
tags: [a]
---
Above the title.

# Rising in $O(n)$ *time* {data-toc-label="Rising"}

Mix `flour` with [water](http://a.b) and $x^2$ salt
for $5 a day.

```python
# not a heading
```

$$
y = 2
$$

Baking
------

- one
"""


def test_markdown_sections_leave_out_code_and_math():
    assert list(iter_page_sections(Page(PAGE))) == [
        ("", "Above the title."),
        ("Rising in time", "Mix … with water and … salt for $5 a day."),
        ("Baking", "one"),
    ]
    assert list(iter_page_sections(Page(PAGE.replace("\n", "\r\n")))) == list(
        iter_page_sections(Page(PAGE))
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("word", ["Sieveking\u2013Kung", "café", "“a”", "<meta charset=cp1252> é"])
def test_the_encoding_is_detected_from_one_accent_among_many_symbols(encoding, word):
    text = f"{PAGE}{'$a_{i}^{2} + {}$ ' * 200}{word}"
    assert decode_text(text.encode(encoding), "file") == text


def split_book(tmp_path, files, **sampling):
    """Save and split the Markdown files, and return the train and test sections."""
    (tmp_path / "book").mkdir()
    for name, text in files.items():
        (tmp_path / "book" / name).write_text(text)
    book = {"src": tmp_path / "book"}
    split_sections(
        tmp_path,
        "book",
        READERS["markdown"],
        book,
        markdown.Options(),
        SectionSplitSettings(**sampling),
    )
    return [read_sources(tmp_path / f"{name}.parquet") for name in ("train", "test")]


def test_sections_are_split_by_file_and_drops_are_counted(tmp_path):
    files = cookbook(10, 0)
    files["0.md"] += "# Too short\nfew words\n"
    files["0.md"] += f"# Practice Problems\n{'word ' * 100}\n"  # a generic title
    files["0.md"] += f"# $x$\n{'a ' * 100}"  # a title with no words
    train, test = split_book(tmp_path, files)
    assert (len(train), len(test)) == (14, 6)
    assert not {source.group for source in train} & {source.group for source in test}
    counts = json.loads((tmp_path / "counts.json").read_text())["splits"]
    for reason in ("too_short", "generic_title", "no_title"):
        assert counts["train"][reason] + counts["test"][reason] == 1


def test_a_copy_of_a_test_section_is_dropped_from_train(tmp_path):
    page = cookbook(1, 0)["0.md"]
    with pytest.raises(
        InputError, match=r"train split of dataset 'book' is empty \(2 read, 2 leaked"
    ):
        split_book(tmp_path, {"a.md": page, "b.MD": page})


def test_a_folder_without_markdown_is_rejected(tmp_path):
    with pytest.raises(InputError, match=r"contains no \.md file"):
        split_book(tmp_path, {"a.txt": "text"})


def read_reviews(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    return [source for _, source in fewsum.read_clusters({"test": tmp_path / "a.csv"}, None)]


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", ";"),
        lambda text: "Reviews of May\n\n" + text.replace("rev", "REV").replace("summ", "Summ"),
        lambda text: text.replace("\n", "\n\t\t\n"),
    ],
)
def test_fewsum_reads_the_same_table_however_it_was_saved(tmp_path, resave):
    clean = read_reviews(tmp_path, reviews_table(2, 0))
    assert [(len(source.texts), len(source.references)) for source in clean] == [(6, 1)] * 2
    assert read_reviews(tmp_path, resave(reviews_table(2, 0))) == clean


def test_fewsum_unquotes_cells_and_rejects_a_malformed_table(tmp_path):
    header = "group_id\trev1\tsumm1\n"
    assert read_reviews(tmp_path, header + '1\t"a ""big""\tone"\tb\n')[0].texts == ['a "big" one']
    with pytest.raises(InputError, match="line 3: the row has 2 columns, but the header has 3"):
        read_reviews(tmp_path, header + '1\ta\tb\n2\t"a\tb\n')
    with pytest.raises(InputError, match="no header"):
        read_reviews(tmp_path, "1\ta\tb\n")
