"""`sentorder title` and `sentorder.title`, with the ready model and with a trained one."""

import json
from pathlib import Path

import pytest

from samples import cookbook
from sentorder import InputError, title
from sentorder.generation.words import words

PAGE = cookbook(1, 1)["0.md"]
HEADINGS = [line.removeprefix("## ") for line in PAGE.splitlines() if line.startswith("##")]
FIRST_SECTION = PAGE.split("\n\n")[1].encode()


@pytest.fixture
def title_model(sentorder):
    """Train a title model on the folder "my book", and return the model's folder."""
    Path("my book").mkdir()
    for name, text in cookbook(12, 0).items():
        Path("my book", name).write_text(text)
    assert "24 sections" in sentorder("train", "my book", "--out", "titles")
    return "titles"


def test_a_trained_model_recovers_the_headings_of_new_sections(sentorder, title_model):
    Path("new.md").write_text(PAGE, "utf-16", newline="\r\n")
    lines = sentorder("title", "new.md", "--model", title_model, "--sections").splitlines()
    assert lines == [f"new.md: {heading}\t{heading}" for heading in HEADINGS]
    for text in (FIRST_SECTION, b"Notes\n\n\t" + FIRST_SECTION):
        assert sentorder("title", "-m", title_model, stdin=text) == f"{HEADINGS[0]}\n"
    output = sentorder("title", "-m", title_model, "--length", 1, "--json", stdin=FIRST_SECTION)
    assert json.loads(output)["title"].lower() in HEADINGS[0].lower().split()


def test_a_title_uses_only_words_of_the_text(sentorder, title_model, tiny_language_model):
    for options in (["--no-rerank"], ["-m", title_model, "--language-model", tiny_language_model]):
        title_words = words(sentorder("title", *options, stdin=FIRST_SECTION))
        assert title_words
        assert set(title_words) <= set(words(FIRST_SECTION.decode()))


def test_title_refuses_unusable_text_and_a_folder_without_a_model(sentorder, title_model):
    assert "no prose" in sentorder("title", "-m", title_model, stdin=b"# Only this", fails=True)
    assert "no prose" in sentorder("title", stdin=b"$x + y$ `code`", fails=True)
    assert "the limit is" in sentorder("title", stdin=b"word " * 200_001, fails=True)
    Path("new.md").write_text(PAGE)
    assert "not a title model" in sentorder("title", "new.md", "-m", "my book", fails=True)


def test_each_row_of_a_table_gets_a_title_from_its_own_text(cases, json_records):
    records = json_records("title", "title_records/a.csv", "--no-rerank")
    texts = [row.split('"')[1] for row in Path("title_records/a.csv").read_text().splitlines()[1:]]
    assert [record["source"][-2:] for record in records] == ["n1", "n2"]
    for record, text in zip(records, texts, strict=True):
        assert all(word in text.lower() for word in record["title"].lower().split())


def test_the_title_function_matches_the_command_and_validates_its_length(sentorder):
    page = (
        "# Bridge\n\nThe council voted to repair the old bridge.\n\n# Otters\n\nOtters came back."
    )
    output = sentorder("title", "--no-rerank", stdin=page.encode())
    assert title(page, rerank=False) + "\n" == output
    assert len(title(page, 2, sections=True, rerank=False).split("\n")) == 2
    with pytest.raises(InputError):
        title(page, 13)
