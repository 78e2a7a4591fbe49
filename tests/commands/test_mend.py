import json
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from ruamel.yaml import YAML

from samples import as_text, prose, recipes
from sentorder import Orderer
from sentorder.commands.main import main
from sentorder.reranking.language.model import LanguageModel, Read
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig

GOLD = recipes(1, 4, sizes=[5])[0]
SPOILT = [GOLD[i] for i in (0, 4, 1, 2, 3)]


def markdown(sentences):
    text = prose(sentences).replace(". ", ".\n")
    return f"# Café\n\n```\nsecond\nfirst\n```\n\n{text}\n\n{prose(GOLD)}"


@pytest.fixture
def run(sentorder, tiny_model):
    return lambda *arguments, **options: sentorder(*arguments, "-m", tiny_model, **options)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_markdown_keeps_its_bytes(run, encoding):
    for name, sentences in (("gold.md", GOLD), ("spoilt.md", SPOILT)):
        Path(name).write_bytes(markdown(sentences).replace("\n", "\r\n").encode(encoding))
        run("order", name, "-o", "out.md")
        assert Path("out.md").read_bytes() == Path("gold.md").read_bytes()


@pytest.mark.parametrize("command", ["order", "check"])
def test_a_diff_is_one_that_git_applies(run, command):
    Path("a.md").write_text(markdown(SPOILT).partition("\n\n")[2][20:], "utf-8-sig")
    run(command, "a.md", "--diff", "--units", "sentences", "-o", "a.diff")
    subprocess.run(["git", "apply", "-p0", "--check", "a.diff"], check=True)
    Path("a.md").write_text(markdown(SPOILT))
    assert "would be lost" in run(command, "a.md", "--diff", "-o", "a.md", fails=True)
    subprocess.run(
        ["git", "apply", "-p0"], input=run(command, "a.md", "--diff").encode(), check=True
    )
    assert Path("a.md").read_text() == markdown(GOLD) and run(command, "a.md", "--diff") == ""


def test_json_changes_what_is_printed_and_not_what_is_read(run):
    Path("a.md").write_text(markdown(SPOILT))
    records = map(json.loads, run("order", "a.md", "--json").splitlines())
    assert [len(record["order"]) for record in records] == [5, 5]


def test_lines_in_a_markdown_file_are_still_sentences(run):
    Path("a.md").write_text(as_text([SPOILT]))
    assert run("order", "a.md") == as_text([GOLD])
    assert "Drop it" in run("order", "a.md", "--units", "items", "--layout", "lines", fails=True)


def test_a_code_fence_marks_markdown_wherever_it_comes_from(run):
    assert run("order", stdin=markdown(SPOILT).encode()) == markdown(GOLD)


def test_check_takes_what_a_folder_of_drafts_holds(run):
    Path("empty.md").touch()
    Path("bare.md").write_text("# Title\n")
    assert run("check", "empty.md", "bare.md", "-o", "out.csv") == Path("out.csv").read_text() == ""
    Path("a.txt").write_text(prose(SPOILT).replace(" ", "\n"))
    assert run("check", "a.txt", "--layout", "paragraphs").startswith("a.txt:6: move")
    Path("a.jsonl").write_text(json.dumps({"sentences": SPOILT, "keep": list(range(5))}))
    assert run("check", "a.jsonl") == ""
    Path("a.jsonl").write_text(json.dumps({"sentences": SPOILT, "last": 0}))
    assert "breaks `last`" in run("check", "a.jsonl", fails=True)


def test_check_remarks_as_a_linter_does(run, tiny_model):
    Path("a.md").write_text(markdown(SPOILT))
    Path("b.txt").write_text(as_text([GOLD, SPOILT]))
    Path("c.txt").write_text(as_text([GOLD]))
    remarks = [line for line in run("check", "a.md", "b.txt").splitlines() if ": move" in line]
    assert [line.split('"')[0] for line in remarks] == ["a.md:9: move ", "b.txt:8: move "]
    assert '"fifth' in remarks[1] and 'after "fourth' in remarks[1]
    spoilt, sound = map(json.loads, run("check", "a.md", "--json").splitlines())
    assert (spoilt["moves"][0]["sentence"], spoilt["moves"][0]["to"], sound["moves"]) == (1, 4, [])
    statuses = [main(["check", f, "--strict", "-m", str(tiny_model)]) for f in ("b.txt", "c.txt")]
    assert statuses == [3, 0]


def test_the_commit_hook_only_advises(run, tiny_model, capsys):
    (hook,) = YAML().load(Path(__file__).parents[2] / ".pre-commit-hooks.yaml")
    Path("a.md").write_text(markdown(SPOILT))
    Path("stub.md").write_text("# Notes\n\nTo come.\n\n# More\n\nLater.\n")

    def status(*arguments):
        own = [*hook["entry"].split()[1:], *hook.get("args", ())]
        return main([*own, *arguments, "-m", str(tiny_model)])

    assert status("a.md") == 0 and hook["verbose"]
    assert re.search(r"a.md:9: move .* \(score [01]\.\d\d\)\n", capsys.readouterr().out)
    assert [status("a.md", "--exit-code", "--threshold", t) for t in ("0.5", "1")] == [3, 0]
    assert [status("stub.md", flag) for flag in ("--exit-code", "--strict")] == [0, 3]


def test_check_counts_the_text_files_of_a_folder_that_it_does_not_read(run, sentorder, tiny_model):
    shutil.copytree(Path(__file__).parents[1] / "cases/folder_skips/a", "a")
    strict = ["check", "a", "--strict", "--threshold", "1", "-m", str(tiny_model)]
    run("check", "a")
    assert "1 text file that is not Markdown, such as a/guide.rst" in sentorder.messages
    assert main(strict) == 3
    Path("a/guide.rst").unlink()
    Path("a/requirements.txt").write_text("numpy>=2.0\n")
    Path("a/kettle.py").write_text("# It boils. It stops.\n")
    assert main(strict) == 0
    Path("a/NOTES.TXT").write_text(prose(GOLD), "utf-16")
    assert main(strict) == 3
    assert main([*strict, "a/NOTES.TXT"]) == 0


def test_check_gives_the_model_what_a_reader_has_just_passed(run, monkeypatch):
    seen, evidence = [], Orderer.evidence
    monkeypatch.setattr(Orderer, "evidence", lambda *a: seen.append(a[-1]) or evidence(*a))
    two = "It is mixed. It is baked."
    Path("a.md").write_text(
        f"# *Bread*\n\n{two}\n\n```\ncode\n```\n\n{two}\n\nCake\n----\n{two}\n\n"
        f"## References\n\n{two}\n"
    )
    Path("b.txt").write_text(f"Bread\n\n{two} It cools.\n\n{two}\n")
    Path("c.txt").write_text(as_text([GOLD, GOLD]))
    run("check", "a.md", "b.txt", "c.txt")
    assert seen == ["Bread", f"Bread\n{two}", "Cake", "Bread", f"Bread\n{two} It cools.", "", ""]


@pytest.mark.parametrize(
    ("ending", "is_checked"),
    [("Run the following command.", False), ("It closed the following year.", True)],
)
def test_a_sentence_that_points_to_what_follows_stays_last(run, ending, is_checked):
    Path("a.md").write_text(f"# Setting up\n\nIt needs a key. {ending}\n\n```\ncode\n```\n")
    assert bool(run("check", "a.md", "--json")) == is_checked


def test_insert_warns_of_a_unit_that_belongs_nowhere(
    run, sentorder, tiny_language_model, monkeypatch
):
    monkeypatch.setattr("sentorder.mending.insertion.LEAST_GAIN", 1e9)
    given = ("insert", "rates rose .", "--language-model", tiny_language_model)
    assert len(run(*given, stdin=as_text([GOLD]).encode()).splitlines()) == 6
    assert "belong nowhere" in sentorder.messages and "%" not in sentorder.messages
    assert json.loads(run(*given, "--json", stdin=as_text([GOLD]).encode()))["belongs"] is False


def test_insert_writes_the_file_back_with_the_new_unit(run):
    others, new = [*GOLD[:2], *GOLD[3:]], GOLD[2]
    assert run("insert", new, stdin=as_text([others]).encode()) == as_text([GOLD])
    for name, steps in (("a.md", others), ("gold.md", GOLD)):
        Path(name).write_text("".join(f"{n}. {step}\n" for n, step in enumerate(steps, 1)))
    assert run("insert", new, "a.md", "--units", "items") == Path("gold.md").read_text()
    assert run("insert", f"7. {new}", "a.md", "--units", "items") == Path("gold.md").read_text()
    record = json.loads(run("insert", new, "a.md", "--units", "items", "--json"))
    assert record["position"] == 2 and len(record["probabilities"]) == 5
    assert len(run("insert", "я" * 150, stdin=b"mix .\n").splitlines()) == 2
    assert "comes first" in run("insert", "a.md", new, fails=True)
    assert "limit of 200" in run("insert", new, stdin=b"mix .\n" * 200, fails=True)


def test_insert_tells_the_end_of_a_passage_from_the_start_of_the_next(run, monkeypatch):
    class Echoing(LanguageModel):
        """It expects a word that it has just read."""

        def __init__(self):
            self.config, self.ids = {}, {}

        def token_ids(self, pieces):
            words = (re.findall(r"\w+", piece.lower()) for piece in pieces)
            return [[self.ids.setdefault(w, len(self.ids) + 1) for w in each] for each in words]

        def read(self, texts, with_states=False):
            for text in texts:
                yield Read(np.where(np.diff(text) == 0, -1.0, -99.0))

    load = Orderer.load
    reranker = Reranker(Echoing(), RerankerConfig(margin=999))
    monkeypatch.setattr(Orderer, "load", lambda *a, **k: replace(load(*a, **k), reranker=reranker))
    draft = "# Oven\n\nWe mix. We bake.\n\n# Salt\n\nWe knead. We warm.\n"
    Path("a.md").write_text(draft)
    assert run("insert", "Salt flour.", "a.md") == draft.replace("We knead", "Salt flour. We knead")
    assert run("insert", "Bake flour.", "a.md") == draft.replace("bake.", "bake. Bake flour.")
    record = json.loads(run("insert", "Salt flour.", "a.md", "--json"))
    assert (record["position"], len(record["probabilities"]), len(record["gaps"])) == (2, 5, 6)
    assert (record["gaps"][0]["passage"], record["gaps"][0]["position"]) == ("2", 0)
    assert sum(record["probabilities"]) == pytest.approx(1)


def test_constraints_count_from_1_in_flags_and_from_0_in_fields(run):
    Path("a.txt").write_text(as_text([GOLD]))
    lines = run("order", "a.txt", "--first", "3", "--before", "5,1", "--keep", "4,2").splitlines()
    place = [lines.index(sentence) for sentence in GOLD]
    assert place[2] == 0 and place[4] < place[0] and place[3] < place[1]
    rows = [{"sentences": ["", *GOLD], "last": 1}, {"sentences": GOLD, "first": None}]
    Path("a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    fixed, free = map(json.loads, run("order", "a.jsonl", "--json").splitlines())
    assert fixed["order"][-1] == 1 and free["sentences"] == GOLD


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (
            ["--first", "0"],
            "a.txt, line 1: a constraint names unit 0, and there are 5, counted from 1",
        ),
        (["--keep", "2,1", "--keep", "1,2"], "make a cycle"),
        (["--diff", "--json"], "Drop one"),
        (["--before", "1"], "two numbers"),
        (["--keep", "1;2"], "commas"),
        (["--last", "2", "--before", "2,5"], "2 before 5 (before)"),
    ],
)
def test_bad_constraints_are_refused_before_a_model_is_loaded(sentorder, flags, message):
    Path("a.txt").write_text(as_text([GOLD]))
    assert message in sentorder("order", "a.txt", "-m", "absent", *flags, fails=True)
