"""`sentorder check`: its suggestions, its exit statuses, and what it skips."""

import json
import re
import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from project import ROOT
from samples import CORRUPTED_RECIPE, RECIPE, as_text, markdown_page, prose
from sentorder import Orderer
from sentorder.commands.main import main

TWO_SENTENCES = "It is mixed. It is baked."


@pytest.fixture
def exit_status(sentorder, tiny_model):
    """Run `check` with the tiny model, and return its exit status."""
    return lambda *arguments: main(["check", *arguments, "-m", str(tiny_model)])


@pytest.fixture
def check(cases, exit_status, capsys):
    """Run `check --json`, and return its exit status and the file name of each checked passage."""

    def run(*arguments):
        capsys.readouterr()
        status = exit_status(*arguments, "--json")
        output, run.messages = capsys.readouterr()
        return status, [Path(json.loads(line)["file"]).name for line in output.splitlines()]

    return run


def test_check_reports_the_file_and_line_of_each_suggestion(with_model, exit_status):
    Path("a.md").write_text(markdown_page(CORRUPTED_RECIPE))
    Path("b.txt").write_text(as_text([RECIPE, CORRUPTED_RECIPE]))
    Path("c.txt").write_text(as_text([RECIPE]))
    lines = with_model("check", "a.md", "b.txt").splitlines()
    suggestions = [line for line in lines if ": move" in line]
    assert [line.split('"')[0] for line in suggestions] == ["a.md:9: move ", "b.txt:8: move "]
    assert '"fifth' in suggestions[1]
    assert 'after "fourth' in suggestions[1]

    corrupted, clean = map(json.loads, with_model("check", "a.md", "--json").splitlines())
    assert (corrupted["moves"][0]["sentence"], corrupted["moves"][0]["to"]) == (1, 4)
    assert clean["moves"] == []
    assert exit_status("b.txt", "--strict") == 3
    assert exit_status("c.txt", "--strict") == 0


def test_check_prints_nothing_for_files_without_prose(with_model):
    Path("empty.md").touch()
    Path("bare.md").write_text("# Title\n")
    assert with_model("check", "empty.md", "bare.md", "-o", "out.csv") == ""
    assert Path("out.csv").read_text() == ""


def test_check_gives_the_line_on_which_a_wrapped_sentence_starts(with_model):
    Path("a.txt").write_text(prose(CORRUPTED_RECIPE).replace(" ", "\n"))
    assert with_model("check", "a.txt", "--layout", "paragraphs").startswith("a.txt:6: move")


def test_check_obeys_the_constraints_of_a_row(with_model):
    Path("a.jsonl").write_text(json.dumps({"sentences": CORRUPTED_RECIPE, "keep": list(range(5))}))
    assert with_model("check", "a.jsonl") == ""
    Path("a.jsonl").write_text(json.dumps({"sentences": CORRUPTED_RECIPE, "last": 0}))
    assert "violates `last`" in with_model("check", "a.jsonl", fails=True)


def test_the_pre_commit_hook_fails_only_with_exit_code_or_strict(sentorder, tiny_model, capsys):
    (hook,) = YAML().load(ROOT / ".pre-commit-hooks.yaml")
    Path("a.md").write_text(markdown_page(CORRUPTED_RECIPE))
    Path("stub.md").write_text("# Notes\n\nTo come.\n\n# More\n\nLater.\n")

    def run_hook(*arguments):
        hook_arguments = [*hook["entry"].split()[1:], *hook.get("args", ())]
        return main([*hook_arguments, *arguments, "-m", str(tiny_model)])

    assert hook["verbose"]
    assert run_hook("a.md") == 0
    assert re.search(r"a.md:9: move .* \(score [01]\.\d\d\)\n", capsys.readouterr().out)
    assert run_hook("a.md", "--exit-code", "--threshold", "0.5") == 3
    assert run_hook("a.md", "--exit-code", "--threshold", "1") == 0
    assert run_hook("stub.md", "--exit-code") == 0
    assert run_hook("stub.md", "--strict") == 3


def test_check_gives_the_model_the_preceding_heading_and_paragraph(with_model, monkeypatch):
    contexts = []
    move_candidates = Orderer.move_candidates

    def record_context(self, document, constraints, context):
        contexts.append(context)
        return move_candidates(self, document, constraints, context)

    monkeypatch.setattr(Orderer, "move_candidates", record_context)
    text = TWO_SENTENCES
    Path("a.md").write_text(
        f"# *Bread*\n\n{text}\n\n```\ncode\n```\n\n{text}\n\nCake\n----\n{text}\n\n"
        f"## References\n\n{text}\n"
    )
    Path("b.txt").write_text(f"Bread\n\n{text} It cools.\n\n{text}\n")
    Path("c.txt").write_text(as_text([RECIPE, RECIPE]))
    with_model("check", "a.md", "b.txt", "c.txt")
    assert contexts[:3] == ["Bread", f"Bread\n{text}", "Cake"]
    assert contexts[3:5] == ["Bread", f"Bread\n{text} It cools."]
    assert contexts[5:] == ["", ""]


@pytest.mark.parametrize(
    ("ending", "is_checked"),
    [("Run the following command.", False), ("It closed the following year.", True)],
)
def test_a_sentence_that_introduces_the_next_block_stays_last(with_model, ending, is_checked):
    Path("a.md").write_text(f"# Setting up\n\nIt needs a key. {ending}\n\n```\ncode\n```\n")
    assert bool(with_model("check", "a.md", "--json")) == is_checked


def test_check_searches_folders_and_accepts_empty_files(check):
    shutil.copytree("check_aborts", "check_folder/a/deep/er")
    shutil.copytree("check_aborts", "check_folder/a/.git")
    assert check("check_folder/a") == (0, ["jam.md", "tea.md", "a.md"])
    assert check("check_empty/a.md", "--strict") == (0, [])


def test_check_counts_the_text_files_of_a_folder_that_it_does_not_read(
    sentorder, with_model, exit_status
):
    shutil.copytree(ROOT / "tests/cases/folder_skips/a", "a")
    strict = ["a", "--strict", "--threshold", "1"]
    with_model("check", "a")
    assert "1 text file that is not Markdown, such as a/guide.rst" in sentorder.messages
    assert exit_status(*strict) == 3

    # Source code and lists of packages do not count as text.
    Path("a/guide.rst").unlink()
    Path("a/requirements.txt").write_text("numpy>=2.0\n")
    Path("a/kettle.py").write_text("# It boils. It stops.\n")
    assert exit_status(*strict) == 0

    Path("a/NOTES.TXT").write_text(prose(RECIPE), "utf-16")
    assert exit_status(*strict) == 3
    assert exit_status(*strict, "a/NOTES.TXT") == 0


def test_check_continues_after_a_skipped_passage_or_file(check):
    Path("picture.md").write_text(f"We drew it. See ![it](data:{'A' * 20_000}) here. It fits.\n")
    assert check("picture.md", "check_aborts/a.md") == (0, ["a.md"])
    assert "Skipped: picture.md, line 1: sentence 2 has" in check.messages
    assert check("picture.md", "--strict") == (3, [])
    assert check("office_files/a.docx", "absent.md", "check_aborts/a.md") == (1, ["a.md"])
    assert "Not checked: 2 skipped" in check.messages


def test_check_counts_the_references_that_it_leaves_out(check):
    text = TWO_SENTENCES
    Path("a.md").write_text(f"# Bread\n\n{text}\n\n## References\n\n{text}\n\n{text}\n")
    assert check("a.md", "--strict", "--threshold", "1") == (0, ["a.md"])
    assert "Not checked: 2 passages of references." in check.messages


def test_check_either_checks_a_file_or_says_that_it_did_not(check):
    assert check("check_silent/a.md")[1] == ["a.md"]
    assert check("position_column/a.csv")[1] == ["a.csv"] * 2
    Path("lone.md").write_text("# Tea\n\nBoil it.\n\nPour it.\n\nDrink it.\n")
    assert check("lone.md")[1] == ["lone.md"]
    assert check("container_tags/a.md", "--strict") == (3, [])
    assert "nothing was checked" in check.messages


def test_check_warns_of_truncation(check):
    Path("a.md").write_text(f"# Long\n\nWe {'mix ' * 200}salt. We bake it.\n")
    assert check("a.md")[1] == ["a.md"]
    assert "a.md, line 3: the model read a truncated copy" in check.messages
