"""Input that cannot be used gets a short, safe error message, and uses little memory."""

import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from safetensors.numpy import load_file, save_file

from project import names_in
from samples import as_text, recipes

SHUFFLED = as_text(document[::-1] for document in recipes(5, 1))
MEGABYTE = "Some words here. " * 60_000
# Runs a command, and prints its peak memory in kB.
PEAK_MEMORY_SCRIPT = """
import sys
from sentorder.commands.main import main

main(sys.argv[1:])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("", [], "my file.txt is empty"),
        ("a\nb\n\n" + "c\n" * 201, [], "line 4: 201 sentences"),
        ("a\n" + "b" * 10_001, [], "the limit is 10,000"),
        ("é".encode("cp1252"), ["--encoding", "utf-8"], "Name its real encoding"),
        ("a", ["--encoding", "utf-9"], "unknown encoding"),
        ("body\nOne.\n", ["--format", "csv"], "no column `text`"),
        ('["a\\nb", "c"]', ["--format", "jsonl"], "Use --json"),
        ("a\nb\n", ["--output", "no/such.txt"], "a folder that exists"),
    ],
    ids=range(8),
)
def test_bad_input_is_refused_before_a_model_is_loaded(sentorder, text, arguments, message):
    Path("my file.txt").write_bytes(text.encode() if isinstance(text, str) else text)
    assert message in sentorder("order", "my file.txt", "--model", "absent", *arguments, fails=True)


def test_a_missing_model_or_file_is_named(sentorder):
    Path("a.txt").write_text(SHUFFLED)
    assert "absent does not exist" in sentorder("order", "a.txt", "--model", "absent", fails=True)
    assert "Cannot read absent.txt" in sentorder("order", "absent.txt", fails=True)


@pytest.mark.parametrize("command", ["order", "check", "title", "summarize", "evaluate"])
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("office_files/a.docx", None, "is a Word document, which is not read. Export it as"),
        ("a.txt", b"%PDF-1.7\n", "is a PDF"),
        ("a.tex", b"We met.\nWe left.\n", "is LaTeX source"),
        ("paper", b"\\section{One}\nWe met.\nWe left.\n", "is LaTeX source"),
    ],
)
def test_an_unsupported_file_format_is_named(cases, sentorder, command, name, content, message):
    if content:
        Path(name).write_bytes(content)
    assert f"{name} {message}" in sentorder(command, name, fails=True)


def test_a_guessed_encoding_gets_a_warning(sentorder):
    Path("a.txt").write_bytes("Café.\nTea".encode() + b"\xff.\n")
    sentorder("evaluate", "a.txt", "--gold", "a.txt")
    assert "not UTF-8 at line 2, so all of it was read as Windows-1252" in sentorder.messages


def test_terminal_control_characters_are_escaped_in_messages(sentorder):
    Path("a.csv").write_text("\x1b[2J\x9b,b\n1,2\n", "utf-8")
    assert r"only: \x1b[2j\x9b, b" in sentorder("order", "a.csv", fails=True)
    Path("\x1b.txt").write_text("One.\nTwo.\n")
    sentorder("evaluate", "\x1b.txt", "--gold", "\x1b.txt")
    assert r"Reading \x1b.txt" in sentorder.messages
    assert "\x1b" not in sentorder.messages


@pytest.mark.parametrize("command", ["order", "evaluate"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", "[" * 2000 + "]" * 2000),
        ("a.jsonl", '{"id": ' + "9" * 5000 + "}"),
        ("a.csv", "sentences\n[" + "'a'+" * 5000 + "'a']"),
        ("a.csv", "order\n0 " + "9" * 5000),
    ],
    ids=range(4),
)
def test_input_that_exceeds_pythons_parsing_limits_gets_a_message(sentorder, command, name, text):
    Path(name).write_text(text)
    assert f"{name}, line" in sentorder(command, name, fails=True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
@pytest.mark.parametrize("name", ["line.txt", "lines.txt", "cell.csv", "cell.parquet"])
def test_a_huge_document_is_refused_in_little_memory(tmp_path, name):
    file = tmp_path / name
    if name == "line.txt":
        file.write_text(MEGABYTE * 200)
    elif name == "lines.txt":
        file.write_text("A short line.\n" * 10**7)
    elif name == "cell.csv":
        file.write_text('text\n"' + f"{MEGABYTE}\n" * 50 + '"\n')
    else:
        pq.write_table(pa.table({"text": [MEGABYTE * 200]}), file)
    command = [sys.executable, "-c", PEAK_MEMORY_SCRIPT, "order", file]
    process = subprocess.run(command, capture_output=True, text=True)
    file.unlink()
    assert name in process.stderr
    assert "limit" in process.stderr
    assert int(process.stdout) < 300_000


@pytest.mark.parametrize("damage", ["missing", "halved"])
def test_a_damaged_model_file_is_reported_and_the_old_output_is_kept(sentorder, tiny_model, damage):
    Path("a.txt").write_text(SHUFFLED)
    Path("out.txt").write_text("earlier")
    for name in names_in(tiny_model):
        model = shutil.copytree(tiny_model, f"without {name}")
        file = Path(model, name)
        if damage == "missing":
            file.unlink()
        else:
            file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        assert model in sentorder("order", "a.txt", "--model", model, "-o", "out.txt", fails=True)
    assert Path("out.txt").read_text() == "earlier"
    assert not list(Path().glob(".sentorder*"))


@pytest.mark.parametrize("damage", ["zeros", "nan"])
def test_damaged_weights_are_refused(sentorder, tiny_model, damage):
    weights = Path(shutil.copytree(tiny_model, "model"), "model.safetensors")
    if damage == "zeros":
        content = weights.read_bytes()
        weights.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
    else:
        save_file({k: v * float("nan") for k, v in load_file(weights).items()}, weights)
    assert "is damaged" in sentorder("order", "-m", "model", stdin=SHUFFLED.encode(), fails=True)
