"""`--output` never loses an input or a user's text, and changes only a file's contents."""

import json
import os
import resource
import signal
from pathlib import Path

import pytest

from samples import as_text, recipes
from sentorder.support.replacing import overwrite_in_place

TEXT = "One.\nTwo.\n"
ORDERED = "Two.\nOne.\n"


@pytest.fixture
def order(sentorder, reverser):
    """Reverse the lines of a.txt with `sentorder order`."""
    Path("a.txt").write_text(TEXT)
    return lambda *arguments, **options: sentorder("order", "a.txt", *arguments, **options)


@pytest.mark.parametrize(
    "command",
    [
        "order a.csv --output a.csv",
        "order a.csv --json --output link.csv",
        "order p.txt --model model --output model/config.json",
        "evaluate p.txt --gold g.txt --output g.txt",
        "evaluate p.txt --gold g.txt --output p.txt",
        "summarize p.txt g.txt --output g.txt",
        "title p.txt --output p.txt",
    ],
)
def test_an_input_is_never_overwritten(sentorder, command):
    Path("model").mkdir()
    for name in ("a.csv", "p.txt", "g.txt", "model/config.json"):
        Path(name).write_text("text\nOne. Two.\n")
    Path("link.csv").symlink_to("a.csv")
    assert "is an input, and would be lost" in sentorder(*command.split(), fails=True)
    assert Path(command.split()[-1]).read_text() == "text\nOne. Two.\n"


@pytest.mark.parametrize("suffix", ["txt", "jsonl", "json", "csv", "tsv", "parquet"])
def test_output_in_every_format_can_be_read_back(sentorder, with_model, suffix):
    documents = recipes(3, 1)
    shuffled = as_text(document[::-1] for document in documents)
    Path("gold.txt").write_text(as_text(documents))
    with_model("order", "--alternatives", 2, "-o", f"out.{suffix}", stdin=shuffled.encode())
    assert with_model("order", f"out.{suffix}") == as_text(documents)
    sentorder("evaluate", f"out.{suffix}", "--gold", "gold.txt", "-o", "metrics.json")
    assert json.loads(Path("metrics.json").read_text())[0]["pmr"] == 100


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16", "utf-16-be", "mac-roman"])
def test_a_file_ordered_in_place_keeps_its_encoding(sentorder, reverser, encoding, line_end):
    before = ["  The café shut.", "It was late. ", "", "", "We left."]
    after = ["  It was late.", "The café shut. ", "", "", "We left."]
    Path("a.txt").write_bytes(line_end.join(before).encode(encoding))
    sentorder("order", "a.txt", "-o", "a.txt", "--encoding", encoding, "--layout", "sentences")
    assert Path("a.txt").read_bytes() == line_end.join(after).encode(encoding)


def test_an_edit_saved_during_the_run_is_not_overwritten(order, monkeypatch):
    def save_an_edit(text, changes):
        Path("a.txt").write_text("New.")
        return ORDERED

    monkeypatch.setattr("sentorder.inputs.editing.apply_changes", save_an_edit)
    assert "edited during the run" in order("-o", "a.txt", fails=True)
    assert Path("a.txt").read_text() == "New."


def test_a_file_with_a_guessed_encoding_is_not_ordered_in_place(sentorder):
    Path("a.txt").write_bytes("Café.\nTea".encode() + b"\xff.\n")
    assert "would be lost" in sentorder("order", "a.txt", "-o", "a.txt", fails=True)


@pytest.mark.parametrize("flags", ["--units sentences --json", "--confidence", "--diff"])
def test_a_draft_is_not_replaced_by_a_report(cases, sentorder, flags):
    draft = Path("inplace_report/a.md")
    before = draft.read_bytes()
    assert "would be lost" in sentorder("order", draft, *flags.split(), "-o", draft, fails=True)
    assert draft.read_bytes() == before


@pytest.mark.parametrize("name", ["thesis.md", "notes.txt", "NOTES"])
@pytest.mark.parametrize(
    "command", ["order --json", "order --diff", "order --confidence", "check --json"]
)
def test_a_report_replaces_an_earlier_report_but_never_a_text(with_model, command, name):
    Path("a.txt").write_text("second we mix .\nfirst we bake .\n")
    arguments = [*command.split(), "a.txt", "-o", name]
    with_model(*arguments)
    report = Path(name).read_text()
    assert report != ""
    with_model(*arguments)
    assert Path(name).read_text() == report

    Path(name).write_text('{"title": "Thesis"}\n\n# Chapter one\n')
    assert "would be lost" in with_model(*arguments, fails=True)
    assert "Chapter one" in Path(name).read_text()


@pytest.mark.parametrize("name", ["a.txt", "b.txt"])
def test_a_read_only_file_is_left_alone(order, name):
    Path(name).write_text(TEXT)
    Path(name).chmod(0o444)
    assert "is read-only" in order("-o", name, fails=True)
    assert Path(name).read_text() == TEXT


@pytest.mark.parametrize("old", ["", "Short.\n", "A text that is longer than the new one.\n"])
def test_hard_links_to_the_output_are_kept(order, old):
    Path("b.txt").write_text(old)
    Path("link.txt").hardlink_to("b.txt")
    order("-o", "b.txt")
    assert Path("link.txt").read_text() == ORDERED
    assert Path("link.txt").samefile("b.txt")


def test_overwriting_a_file_that_cannot_grow_leaves_it_unchanged(tmp_path):
    file = tmp_path / "a.txt"
    file.write_text(TEXT)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2 * len(TEXT), limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            overwrite_in_place(file, b"x" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert file.read_text() == TEXT


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write as another owner")
def test_the_output_file_keeps_its_owner_and_permissions(order):
    os.chown("a.txt", 1234, 5678)
    Path("a.txt").chmod(0o640)
    os.utime("a.txt", (0, 0))
    order("-o", "a.txt")
    status = Path("a.txt").stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1234, 5678, 0o640)
    assert status.st_mtime > 0
    assert Path("a.txt").read_text() == ORDERED
