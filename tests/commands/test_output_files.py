"""`--output` replaces a file's contents, and nothing else about it."""

import os
from pathlib import Path

import pytest

from sentorder.support.replacing import overwrite

TEXT, ORDERED = "One.\nTwo.\n", "Two.\nOne.\n"


@pytest.fixture
def order(sentorder, reverser):
    Path("a.txt").write_text(TEXT)
    return lambda *arguments, **options: sentorder("order", "a.txt", *arguments, **options)


@pytest.mark.parametrize("name", ["a.txt", "b.txt"])
def test_a_read_only_file_is_left_alone(order, name):
    Path(name).write_text(TEXT)
    Path(name).chmod(0o444)
    assert "is read-only" in order("-o", name, fails=True)
    assert Path(name).read_text() == TEXT


@pytest.mark.parametrize("old", ["", "Short.\n", "A text that is longer than the new one.\n"])
def test_hard_links_stay_one_file(order, old):
    Path("b.txt").write_text(old)
    Path("link.txt").hardlink_to("b.txt")
    order("-o", "b.txt")
    assert Path("link.txt").read_text() == ORDERED and Path("link.txt").samefile("b.txt")


def test_a_linked_file_that_cannot_grow_is_left_as_it_was(tmp_path):
    import resource
    import signal

    (file := tmp_path / "a.txt").write_text(TEXT)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2 * len(TEXT), limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            overwrite(file, b"x" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert file.read_text() == TEXT


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can write as another owner")
def test_the_owner_and_the_mode_stay(order):
    os.chown("a.txt", 1234, 5678)
    Path("a.txt").chmod(0o640)
    os.utime("a.txt", (0, 0))
    order("-o", "a.txt")
    status = Path("a.txt").stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1234, 5678, 0o640)
    assert status.st_mtime > 0 and Path("a.txt").read_text() == ORDERED


@pytest.mark.parametrize("name", ["thesis.md", "notes.txt", "NOTES"])
@pytest.mark.parametrize(
    "command", ["order --json", "order --diff", "order --confidence", "check --json"]
)
def test_a_report_replaces_an_earlier_one_and_never_a_text(sentorder, tiny_model, command, name):
    Path("a.txt").write_text("second we mix .\nfirst we bake .\n")
    arguments = *command.split(), "a.txt", "-m", tiny_model, "-o", name
    sentorder(*arguments)
    report = Path(name).read_text()
    sentorder(*arguments)
    assert Path(name).read_text() == report != ""
    Path(name).write_text('{"title": "Thesis"}\n\n# Chapter one\n')
    assert "would be lost" in sentorder(*arguments, fails=True)
    assert "Chapter one" in Path(name).read_text()
