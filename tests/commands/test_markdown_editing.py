"""Editing Markdown and prose moves only the prose, and keeps every other byte."""

import shutil
import subprocess
from pathlib import Path

import pytest

from samples import CORRUPTED_RECIPE, RECIPE, as_text, markdown_page

CLEAN_PAGE = markdown_page(RECIPE)
CORRUPTED_PAGE = markdown_page(CORRUPTED_RECIPE)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_markdown_keeps_its_encoding_and_line_endings(with_model, encoding):
    for name, page in (("clean.md", CLEAN_PAGE), ("corrupted.md", CORRUPTED_PAGE)):
        Path(name).write_bytes(page.replace("\n", "\r\n").encode(encoding))
        with_model("order", name, "-o", "out.md")
        assert Path("out.md").read_bytes() == Path("clean.md").read_bytes()


@pytest.mark.parametrize("command", ["order", "check"])
def test_git_can_apply_the_diff(with_model, command):
    # Without the heading and the code, the diff's first line has the byte-order mark.
    only_prose = CORRUPTED_PAGE.partition("\n\n")[2][20:]
    Path("a.md").write_text(only_prose, "utf-8-sig")
    with_model(command, "a.md", "--diff", "--units", "sentences", "-o", "a.diff")
    subprocess.run(["git", "apply", "-p0", "--check", "a.diff"], check=True)

    Path("a.md").write_text(CORRUPTED_PAGE)
    assert "would be lost" in with_model(command, "a.md", "--diff", "-o", "a.md", fails=True)
    diff = with_model(command, "a.md", "--diff")
    subprocess.run(["git", "apply", "-p0"], input=diff.encode(), check=True)
    assert Path("a.md").read_text() == CLEAN_PAGE
    assert with_model(command, "a.md", "--diff") == ""


def test_json_output_does_not_change_how_markdown_is_read(order_records):
    Path("a.md").write_text(CORRUPTED_PAGE)
    assert [len(record["order"]) for record in order_records("a.md")] == [5, 5]


def test_markdown_with_one_sentence_per_line_is_ordered_by_line(with_model):
    Path("a.md").write_text(as_text([CORRUPTED_RECIPE]))
    assert with_model("order", "a.md") == as_text([RECIPE])
    error = with_model("order", "a.md", "--units", "items", "--layout", "lines", fails=True)
    assert "Drop it" in error


def test_standard_input_with_a_code_fence_is_read_as_markdown(with_model):
    assert with_model("order", stdin=CORRUPTED_PAGE.encode()) == CLEAN_PAGE


@pytest.mark.parametrize(
    ("arguments", "changed_lines"),
    [
        ("other_suffix/a.Rmd", [10, 18]),
        ("fence_label/a.md", [1, 11]),
        ("container_tags/a.md --units paragraphs", []),
        ("latex_maths/a.md", [3, 11]),
        ("template_code/a.md", [3]),
        ("callout_title/a.md", [4, 7]),
        ("marker_line/a.md", []),
        ("json_front_matter/a.md --units paragraphs --before 2,1", [7, 11]),
        ("paired_comments/a.md --units paragraphs", [20, 22]),
        ("inline_code/a.md --units sentences", [3]),
        ("title_line/a.txt", [2, 3, 4, 5]),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_prose_moves(cases, sentorder, reverser, arguments, changed_lines, line_end):
    name, *flags = arguments.split()
    before = Path(name).read_text().split("\n")
    Path(name).write_bytes(line_end.join(before).encode())
    sentorder("order", name, *flags, "-o", name)
    after = Path(name).read_bytes().decode().split(line_end)
    pairs = enumerate(zip(before, after, strict=True), 1)
    assert [number for number, (old, new) in pairs if old != new] == changed_lines
    assert sorted(" ".join(before).split()) == sorted(" ".join(after).split())


@pytest.mark.parametrize("name", ["a.qmd", "a.MDX", "a.markdown", "a.txt", "README", "-"])
def test_markdown_is_recognized_under_any_file_name(cases, sentorder, reverser, name):
    expected = sentorder("order", "other_suffix/a.Rmd")
    text = Path(shutil.copy("other_suffix/a.Rmd", name)).read_bytes()
    assert sentorder("order", name, stdin=text) == expected


def test_wrapped_prose_moves_in_whole_sentences(cases, sentorder, reverser):
    sentorder("order", "inplace_wrapped/a.md", "-o", "inplace_wrapped/a.md")
    text = " ".join(Path("inplace_wrapped/a.md").read_text().split())
    assert text.startswith("In 1932 a storm drove it onto the rocks, where the wreck can still")
    assert text.endswith("thirty years. Eastwick got its first ferry in 1902.")
