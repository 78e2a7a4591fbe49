import csv
import html
import re
import shutil
import subprocess

import pandas as pd
import pytest
from markdown_it import MarkdownIt

from sentorder.report.names import with_display_names
from sentorder.report.rendering import Origin
from sentorder.report.rendering.layout import Cell, Layout
from sentorder.report.rendering.table import Table

ORIGIN = Origin("bert", "Made at commit 1234567.")
HOSTILE = ["<script>", r"\input{x}", "a|b", "=SUM(A1)", "*a* _b_ `c` [d](e) &amp; 5% #1 ~~f~~"]


def laid_out(texts, copies=1):
    groups = [(text, [[Cell(text), Cell(text, True, "‡")]]) for text in texts] * copies
    return Table("t", "T", pd.DataFrame(), layout=Layout(texts[:1] * 2, groups, texts))


def written(tmp_path, suffix):
    rows = pd.DataFrame({"text": HOSTILE, "tau": [-0.5, None, 1 / 3, 0, 1], "count": range(5)})
    Table("t", HOSTILE[1], rows, [HOSTILE[0]], {"tau": ".3f"}).write(tmp_path, ORIGIN)
    return (tmp_path / f"t.{suffix}").read_text()


def test_markdown_renders_text_as_text(tmp_path):
    page = MarkdownIt().enable(["table", "strikethrough"]).render(written(tmp_path, "md"))
    for text in HOSTILE:
        assert f"<td>{html.escape(text)}</td>" in page
    assert "<script>" not in page
    assert ">0.333</td>" in page


def test_latex_escapes_commands_in_the_text(tmp_path):
    source = written(tmp_path, "tex")
    assert r"\input" not in source
    assert r"\textbackslash{}input\{x\} & - & 1 \\" in source
    assert r"\&amp; 5\% \#1" in source


@pytest.mark.parametrize(("rows", "floats"), [(0, 1), (30, 1), (31, 2), (100, 4)])
def test_a_long_latex_table_is_split_into_several_floats(rows, floats):
    source = Table("t", "T", pd.DataFrame({"n": range(rows)}), ["A note."]).latex_floats("tab:t")
    assert re.findall(r"^(\d+) ", source, re.MULTILINE) == [str(n) for n in range(rows)]
    assert source.count(r"\begin{table*}") == source.count("\nn \\\\") == floats
    assert source.count("(continued)") == floats - 1
    assert source.count(r"\caption{T. A note.}\label{tab:t}") == source.count("A note.") == 1


def test_latex_has_a_label_of_its_experiment_and_prints_no_commit(tmp_path):
    source = written(tmp_path, "tex")
    assert r"\label{tab:bert:t}" in source
    assert [line[0] for line in source.splitlines() if "1234567" in line] == ["%"]


def test_the_bare_tabular_has_every_row_and_nothing_around_them(tmp_path):
    laid_out(["a", "b"], copies=20).write(tmp_path, ORIGIN)
    lines = (tmp_path / "t_tabular.tex").read_text().splitlines()
    lines = [line for line in lines if not line.startswith("%")]
    assert (lines[0], lines[-1]) == (r"\begin{tabular}{lr}", r"\end{tabular}")
    assert sum(line.startswith(r"\multicolumn") for line in lines) == 40
    assert lines.count(r"\midrule") == 40


def test_a_layout_escapes_its_text():
    table = laid_out(HOSTILE)
    page = MarkdownIt().enable(["table", "strikethrough"]).render(table.markdown())
    for text in map(html.escape, HOSTILE):
        assert f"<em>{text}</em>" in page and f"<td>{text}</td>" in page
    assert "<script>" not in page and r"\input" not in table.latex_floats("tab:t")
    assert table.latex_floats("tab:t").count(r"\label{tab:t}") == 1


def test_csv_defuses_formulas_but_not_negative_numbers(tmp_path):
    rows = list(csv.reader(written(tmp_path, "csv").splitlines()))
    assert rows[1:3] == [["<script>", "-0.5", "0"], [r"\input{x}", "", "1"]]
    assert rows[4][0] == "'=SUM(A1)"


ODD = (
    "\x1b[31m 文書 😀 é ą \u202e « m² "
    + "".join(map(chr, range(0xA0, 0x180)))
    + " \u2013 — \u2018\u2019“”†‡•…€™"
)


def test_no_file_holds_a_terminal_escape(tmp_path):
    Table("odd", ODD, pd.DataFrame({"id": [ODD]}), [ODD]).write(tmp_path, ORIGIN)
    for file in tmp_path.iterdir():
        assert not {"\x1b", "\u202e"} & set(text := file.read_text("utf-8")) and "x1b" in text
    assert r"\anychar{6587}{文}" in (tmp_path / "odd.tex").read_text("utf-8")


def has_latex():
    lookup = ["kpsewhich", "adjustbox.sty", "booktabs.sty"]
    return shutil.which("pdflatex") and not subprocess.run(lookup, capture_output=True).returncode


@pytest.mark.skipif(not has_latex(), reason="needs pdflatex, with adjustbox and booktabs")
def test_pdflatex_compiles_any_text(tmp_path):
    Table("odd", ODD, pd.DataFrame({"id": [ODD]}), [ODD]).write(tmp_path, ORIGIN)
    document = r"\documentclass{article}\usepackage{adjustbox,booktabs}"
    laid_out([*HOSTILE, "s1 → s2 ± 1"], copies=9).write(tmp_path, ORIGIN)
    document += r"\begin{document}\input{odd}\input{odd_tabular}\input{t}\end{document}"
    command = ["pdflatex", "-interaction=nonstopmode", document]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, [line for line in done.stdout.splitlines() if line.startswith("!")]
    assert "too large" not in done.stdout


def test_display_names_reach_markdown_but_not_csv(tmp_path):
    row = {"dataset": "nips402", "decoder": "lop", "baseline": "pair toposort reverse"}
    rows = pd.DataFrame([row | {"pmr_low": float("-inf")}])
    with_display_names(Table("t", "T", rows), {"nips402": "NIPS"}, {}).write(tmp_path, ORIGIN)
    lines = (tmp_path / "t.md").read_text().splitlines()
    assert lines[2] == "| Dataset | Decoder | Baseline | PMR low |"
    assert lines[4] == "| NIPS | LOP | Pair scorer: Toposort, reverse | - |"
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), rows)
