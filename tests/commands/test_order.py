import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from project import names_in
from samples import as_text, recipes

RECIPES = recipes(5, 1)
SHUFFLED = as_text(document[::-1] for document in RECIPES)


@pytest.fixture
def order(sentorder, tiny_model):
    def run(text, *arguments, model=tiny_model, fails=False):
        Path("my file.txt").write_bytes(text.encode() if isinstance(text, str) else text)
        return sentorder("order", "my file.txt", "--model", model, *arguments, fails=fails)

    return run


def test_files_and_standard_streams(order, sentorder, tiny_model):
    assert order(SHUFFLED) == as_text(RECIPES)
    assert sentorder.messages == ""
    assert sentorder("order", "-m", tiny_model, stdin=SHUFFLED.encode("utf-16")) == as_text(RECIPES)
    assert order(SHUFFLED, "--output", "my file.txt") == ""
    assert Path("my file.txt").read_text() == as_text(RECIPES)
    assert names_in() == ["my file.txt"]


def test_sentences_come_back_unchanged_and_truncation_is_warned_of(order, sentorder):
    lines = [
        "a  b\tc",
        "# <script> [SEP] =SUM(A1)",
        "café\u2028☕",
        "twice",
        "twice",
        "mix " * 500 + ".",
    ]
    output = order("".join(f"  {line} \r\n" for line in lines))
    assert sorted(output.split("\n")[:-1]) == sorted(lines)
    assert "my file.txt, line 1: the model read a truncated copy" in sentorder.messages
    assert json.loads(order("\n".join(lines), "--json"))["truncated"] == [5]


def test_confidence_and_alternatives(order):
    text = as_text([RECIPES[0][::-1]])
    found = json.loads(order(text, "--json", "--alternatives", 2))
    assert found["sentences"] == RECIPES[0] and found["optimal"]
    assert found["order"] == list(range(len(RECIPES[0])))[::-1]
    chances = [found["confidence"], *(other["confidence"] for other in found["alternatives"])]
    assert chances == sorted(chances, reverse=True) and 0.5 < sum(chances) <= 1
    first, second, *rest = order(text, "--alternatives", 1).splitlines()
    assert first == f"# confidence {chances[0]:.3f}" and rest == RECIPES[0]
    next_best = [RECIPES[0][int(n) - 1] for n in second.partition(": ")[2].split()]
    assert next_best == [RECIPES[0][::-1][i] for i in found["alternatives"][0]["order"]]


def test_prose_stays_prose_unless_a_layout_is_named(order):
    prose = "Second we bake. First we\nmix."
    assert order(prose, "--layout", "paragraphs") == "First we mix.\nSecond we bake.\n"
    assert order(prose) == "First we\nmix. Second we bake."
    assert order(prose, "--layout", "sentences").count("\n") == 2
    assert "--layout sentences" in order("We mix. We bake.\nWe eat. We rest.\n", fails=True)
    assert order('["a", "b"]\n["c", "d"]').count("\n") == 5


def test_a_time_limit_is_warned_of(order, sentorder):
    assert (
        len(
            order(
                "".join(f"mix {'we ' * (i % 7)}{'salt ' * (i // 7)}\n" for i in range(40)),
                "--time-limit",
                0,
            ).splitlines()
        )
        == 40
    )
    assert "not proved best" in sentorder.messages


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
def test_bad_input_is_refused_before_a_model_is_read(order, text, arguments, message):
    assert message in order(text, *arguments, model="absent", fails=True)


def test_missing_things(order, sentorder):
    assert "absent does not exist" in order(SHUFFLED, model="absent", fails=True)
    assert "Cannot read absent.txt" in sentorder("order", "absent.txt", fails=True)


@pytest.mark.parametrize("damage", ["missing", "halved"])
def test_any_damaged_model_file_gets_one_line_and_loses_no_output(order, tiny_model, damage):
    Path("out.txt").write_text("earlier")
    for name in names_in(tiny_model):
        file = Path(shutil.copytree(tiny_model, f"without {name}"), name)
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
        if damage == "missing":
            file.unlink()
        assert str(file.parent) in order(SHUFFLED, "-o", "out.txt", model=file.parent, fails=True)
    assert Path("out.txt").read_text() == "earlier"
    assert not list(Path().glob(".sentorder*"))


def test_help_loads_nothing_heavy_and_usage_errors_exit_with_2():
    script = (
        "import sys; from sentorder.commands.main import main;"
        "commands = 'order train evaluate title summarize init run'.split();"
        "statuses = [main([name, '--help']) for name in commands] + [main(['order', '--no'])];"
        "print(statuses, {'torch', 'numpy', 'pyarrow'} & set(sys.modules))"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert output.count("Example") == 7
    assert output.endswith("[0, 0, 0, 0, 0, 0, 0, 2] set()\n")
