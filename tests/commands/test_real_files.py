"""Drafts, exams and tables as people write them, from tests/cases/ and of the same kinds."""

import json
import shutil
from pathlib import Path

import pytest

from project import ROOT
from sentorder.commands.main import main


@pytest.fixture(autouse=True)
def cases(sentorder):
    shutil.copytree(ROOT / "tests/cases", ".", dirs_exist_ok=True)


def records(output):
    return list(map(json.loads, output.splitlines()))


def sizes(output):
    return [len(record["order"]) for record in records(output)]


def metrics(sentorder, arguments):
    row = json.loads(sentorder("evaluate", *arguments.split(), "--json"))["results"][0]
    return row["documents"], row["tau"]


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
def test_only_prose_moves(sentorder, reverser, arguments, changed_lines, line_end):
    name, *flags = arguments.split()
    before = Path(name).read_text().split("\n")
    Path(name).write_bytes(line_end.join(before).encode())
    sentorder("order", name, *flags, "-o", name)
    after = Path(name).read_bytes().decode().split(line_end)
    pairs = enumerate(zip(before, after, strict=True), 1)
    assert [number for number, (old, new) in pairs if old != new] == changed_lines
    assert sorted(" ".join(before).split()) == sorted(" ".join(after).split())


@pytest.mark.parametrize("name", ["a.qmd", "a.MDX", "a.markdown", "a.txt", "README", "-"])
def test_markdown_under_any_name(sentorder, reverser, name):
    expected = sentorder("order", "other_suffix/a.Rmd")
    text = Path(shutil.copy("other_suffix/a.Rmd", name)).read_bytes()
    assert sentorder("order", name, stdin=text) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("comma_steps/a.csv", [4, 3]),
        ("inline_code/a.md", [2]),
        ("answer_line/a.txt", [3]),
        ("exam_answers/a.txt", [4, 4]),
        ("position_column/a.csv", [3, 3]),
        ("inplace_wrapped/a.md", [3]),
        ("title_line/a.txt", [4]),
    ],
)
def test_how_many_units_there_are(sentorder, reverser, name, expected):
    assert sizes(sentorder("order", name, "--json")) == expected


def test_a_marked_title_on_standard_input_stays_on_top(sentorder, reverser):
    title, *lines = f"# {Path('title_line/a.txt').read_text()}".splitlines()
    output = sentorder("order", stdin="\n".join([title, *lines]).encode())
    assert output.splitlines() == [title, *lines[::-1]]


def test_wrapped_prose_moves_in_whole_sentences(sentorder, reverser):
    sentorder("order", "inplace_wrapped/a.md", "-o", "inplace_wrapped/a.md")
    text = " ".join(Path("inplace_wrapped/a.md").read_text().split())
    assert text.startswith("In 1932 a storm drove it onto the rocks, where the wreck can still")
    assert text.endswith("thirty years. Eastwick got its first ferry in 1902.")


@pytest.mark.parametrize("flags", ["--units sentences --json", "--confidence", "--diff"])
def test_a_draft_is_not_replaced_by_a_report(sentorder, flags):
    draft = Path("inplace_report/a.md")
    before = draft.read_bytes()
    assert "would be lost" in sentorder("order", draft, *flags.split(), "-o", draft, fails=True)
    assert draft.read_bytes() == before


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
def test_a_kind_that_is_not_read_is_named(sentorder, command, name, content, message):
    if content:
        Path(name).write_bytes(content)
    assert f"{name} {message}" in sentorder(command, name, fails=True)


def test_a_label_is_no_id_and_a_word_may_be_a_step(sentorder, reverser):
    found = records(sentorder("order", "label_column/a.tsv", "--json"))
    assert [(r["id"], len(r["order"])) for r in found] == [(n, 4) for n in "1234"]
    assert "the first column" in sentorder.messages and "not used" in sentorder.messages
    assert "the first column" in sentorder("order", "first_cell_dropped/a.tsv", fails=True)


@pytest.mark.parametrize(
    ("arguments", "documents"),
    [
        ("exam_answers/a_pred.txt --gold exam_answers/a.txt", 2),
        ("chat_answers/a.txt --gold chat_answers/a_gold.txt", 3),
        ("evaluate_ids/a.csv --gold evaluate_ids/a.gold.csv", 2),
        ("answer_column/a_right.jsonl --gold answer_column/a.jsonl --answer permutation", 2),
    ],
)
def test_right_predictions_score_1(sentorder, arguments, documents):
    assert metrics(sentorder, arguments) == (documents, 1)


@pytest.mark.parametrize(
    "line",
    [
        "The correct order is 2, 4, 1, 3.",
        "**Answer:** [2, 4, 1, 3]",
        "Sure! For these 4 sentences: 2 -> 4 -> 1 -> 3",
        "Sentence 2, sentence 4, sentence 1, then sentence 3",
        "I think it is B, D, A and C.",
    ],
)
def test_words_around_an_order_do_not_change_it(sentorder, line):
    Path("a.txt").write_text(f"{line}\n")
    Path("gold.txt").write_text("2 4 1 3\n")
    assert metrics(sentorder, "a.txt --gold gold.txt") == (1, 1)


def test_what_evaluate_will_not_guess(sentorder):
    def refusal(predictions, gold):
        return sentorder("evaluate", predictions, "--gold", gold, fails=True)

    assert "`permutation`" in refusal("answer_column/a_right.jsonl", "answer_column/a.jsonl")
    Path("a.csv").write_text(Path("evaluate_ids/a.csv").read_text().replace("p2", "p3"))
    assert "a.csv, line 3: the id 'p3'" in refusal("a.csv", "evaluate_ids/a.gold.csv")
    Path("a.txt").write_text(Path("exam_answers/a.txt").read_text().replace("CADB", "CADD"))
    assert "a.txt, line 7" in refusal("exam_answers/a_pred.txt", "a.txt")


def test_an_exam_is_gold_for_a_model(sentorder, tiny_model, monkeypatch):
    seen = []
    monkeypatch.setattr("sentorder.inputs.passages.Passage.check_limits", lambda p: seen.append(p))
    sentorder("evaluate", "exam_answers/a.txt", "-m", tiny_model)
    assert [len(document.sentences) for document in seen] == [4, 4]


def test_a_summary_has_only_sentences_of_the_prose(sentorder, tiny_model):
    output = sentorder("summarize", "summary_markup/a.md", "-m", tiny_model, "--length", 9)
    lines = output.splitlines()
    text = Path("summary_markup/a.md").read_text().split("\n")
    assert len(lines) >= 4 and all(line in text[2] + text[-2] for line in lines)


def test_each_record_gets_a_title_from_its_text(sentorder):
    found = records(sentorder("title", "title_records/a.csv", "--no-rerank", "--json"))
    texts = [row.split('"')[1] for row in Path("title_records/a.csv").read_text().splitlines()[1:]]
    assert [record["source"][-2:] for record in found] == ["n1", "n2"]
    for record, text in zip(found, texts, strict=True):
        assert all(word in text.lower() for word in record["title"].lower().split())


@pytest.fixture
def check(tiny_model, capsys):
    def run(*arguments):
        capsys.readouterr()
        status = main(["check", *arguments, "--json", "-m", str(tiny_model)])
        output, run.messages = capsys.readouterr()
        return status, [Path(record["file"]).name for record in records(output)]

    return run


def test_check_goes_on_past_what_it_must_skip(check):
    Path("picture.md").write_text(f"We drew it. See ![it](data:{'A' * 20_000}) here. It fits.\n")
    assert check("picture.md", "check_aborts/a.md") == (0, ["a.md"])
    assert "Skipped: picture.md, line 1: sentence 2 has" in check.messages
    assert check("picture.md", "--strict") == (3, [])
    assert check("office_files/a.docx", "absent.md", "check_aborts/a.md") == (1, ["a.md"])
    assert "Not checked: 2 skipped" in check.messages


def test_check_counts_the_references_that_it_leaves_out(check):
    two = "It is mixed. It is baked."
    Path("a.md").write_text(f"# Bread\n\n{two}\n\n## References\n\n{two}\n\n{two}\n")
    assert check("a.md", "--strict", "--threshold", "1") == (0, ["a.md"])
    assert "Not checked: 2 passages of references." in check.messages


def test_check_takes_folders_and_empty_files(check):
    shutil.copytree("check_aborts", "check_folder/a/deep/er")
    shutil.copytree("check_aborts", "check_folder/a/.git")
    assert check("check_folder/a") == (0, ["jam.md", "tea.md", "a.md"])
    assert check("check_empty/a.md", "--strict") == (0, [])


def test_check_passes_nothing_that_it_did_not_check(check):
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


def test_a_fence_is_no_row_and_a_sentence_with_a_tail_is_no_title(sentorder, reverser):
    Path("a.csv").write_text("```csv\nid,text\n7,We met. We left.\n```\n")
    Path("a.txt").write_text("We parted. (sic) x\nWe ate.\nWe left.\n")
    assert [sizes(sentorder("order", name, "--json")) for name in ("a.csv", "a.txt")] == [[2], [3]]
