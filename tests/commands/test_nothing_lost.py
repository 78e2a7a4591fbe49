"""Files are not overwritten, misread in silence or read without end, and output reads back."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from safetensors.numpy import load_file, save_file

from samples import as_text, recipes

RECIPES = recipes(3, 1)
SHUFFLED = as_text(document[::-1] for document in RECIPES)
MEGABYTE = "Some words here. " * 60_000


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
def test_output_reads_back(sentorder, tiny_model, suffix):
    Path("gold.txt").write_text(as_text(RECIPES))
    options = "-m", tiny_model, "--alternatives", 2
    sentorder("order", *options, "-o", f"out.{suffix}", stdin=SHUFFLED.encode())
    assert sentorder("order", f"out.{suffix}", "-m", tiny_model) == as_text(RECIPES)
    sentorder("evaluate", f"out.{suffix}", "--gold", "gold.txt", "-o", "metrics.json")
    assert json.loads(Path("metrics.json").read_text())[0]["pmr"] == 100


def test_order_indexes_a_list_with_empty_strings(sentorder, tiny_model):
    given = ["", *RECIPES[0][::-1], " "]
    given.insert(2, "")
    Path("a.jsonl").write_text(json.dumps(given))
    found = json.loads(
        sentorder("order", "a.jsonl", "-m", tiny_model, "--json", "--alternatives", 1)
    )
    assert [given[i] for i in found["order"]] == found["sentences"] == RECIPES[0]
    assert sorted(found["alternatives"][0]["order"]) == sorted(found["order"])


def test_an_encoding_that_is_a_guess_is_named(sentorder):
    Path("a.txt").write_bytes("Café.\nTea".encode() + b"\xff.\n")
    sentorder("evaluate", "a.txt", "--gold", "a.txt")
    assert "not UTF-8 at line 2, so all of it was read as Windows-1252" in sentorder.messages


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16", "utf-16-be", "mac-roman"])
def test_a_file_ordered_in_place_keeps_its_encoding(sentorder, reverser, encoding, line_end):
    def saved(*lines):
        return line_end.join(lines).encode(encoding)

    Path("a.txt").write_bytes(saved("  The café shut.", "It was late. ", "", "", "We left."))
    sentorder("order", "a.txt", "-o", "a.txt", "--encoding", encoding, "--layout", "sentences")
    assert Path("a.txt").read_bytes() == saved(
        "  It was late.", "The café shut. ", "", "", "We left."
    )


def test_what_is_saved_during_a_run_is_kept(sentorder, reverser, monkeypatch):
    Path("a.txt").write_text("One.\nTwo.\n")
    monkeypatch.setattr(
        "sentorder.inputs.editing.changed", lambda text, _: str(Path("a.txt").write_text("New."))
    )
    assert "edited meanwhile" in sentorder("order", "a.txt", "-o", "a.txt", fails=True)
    assert Path("a.txt").read_text() == "New."


def test_text_whose_encoding_is_a_guess_is_not_ordered_in_place(sentorder):
    Path("a.txt").write_bytes("Café.\nTea".encode() + b"\xff.\n")
    assert "would be lost" in sentorder("order", "a.txt", "-o", "a.txt", fails=True)


def test_terminal_escapes_are_spelt_out(sentorder):
    Path("a.csv").write_text("\x1b[2J\x9b,b\n1,2\n", "utf-8")
    assert r"only: \x1b[2j\x9b, b" in sentorder("order", "a.csv", fails=True)
    Path("\x1b.txt").write_text("One.\nTwo.\n")
    sentorder("evaluate", "\x1b.txt", "--gold", "\x1b.txt")
    assert r"Reading \x1b.txt" in sentorder.messages and "\x1b" not in sentorder.messages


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
def test_what_python_cannot_parse_gets_a_message(sentorder, command, name, text):
    Path(name).write_text(text)
    assert f"{name}, line" in sentorder(command, name, fails=True)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak of memory from /proc")
@pytest.mark.parametrize("name", ["line.txt", "lines.txt", "cell.csv", "cell.parquet"])
def test_a_huge_document_is_refused_in_little_memory(tmp_path, name):
    if name.endswith("parquet"):
        pq.write_table(pa.table({"text": [MEGABYTE * 200]}), tmp_path / name)
    else:
        texts = {"line.txt": MEGABYTE * 200, "cell.csv": 'text\n"' + f"{MEGABYTE}\n" * 50 + '"\n'}
        (tmp_path / name).write_text(texts.get(name) or "A short line.\n" * 10**7)
    program = "import sys; from sentorder.commands.main import main; main(sys.argv[1:]);"
    program += "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    command = [sys.executable, "-c", program, "order", tmp_path / name]
    done = subprocess.run(command, capture_output=True, text=True)
    (tmp_path / name).unlink()
    assert name in done.stderr and "limit" in done.stderr
    assert int(done.stdout) < 300_000


@pytest.mark.parametrize("damage", ["zeros", "nan"])
def test_damaged_weights_are_refused(sentorder, tiny_model, damage):
    weights = Path(shutil.copytree(tiny_model, "model"), "model.safetensors")
    if damage == "zeros":
        whole = weights.read_bytes()
        weights.write_bytes(whole[: len(whole) // 2].ljust(len(whole), b"\0"))
    else:
        save_file({k: v * float("nan") for k, v in load_file(weights).items()}, weights)
    assert "is damaged" in sentorder("order", "-m", "model", stdin=SHUFFLED.encode(), fails=True)


def test_weights_are_as_readable_as_any_file(tiny_model):
    os.umask(mask := os.umask(0))
    assert {file.stat().st_mode & 0o777 for file in tiny_model.iterdir()} == {0o666 & ~mask}
