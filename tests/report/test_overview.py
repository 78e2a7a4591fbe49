"""results/README.md, from the committed tables and from edited copies of them."""

import shutil

import pandas as pd
import pytest

from project import ROOT
from sentorder.report.overview.page import overview

EXPERIMENTS = ("published", "bert", "writing", "best", "ready")


@pytest.fixture
def results(tmp_path):
    ignore = shutil.ignore_patterns("*.tex", "*.pdf", "*.html")
    return shutil.copytree(ROOT / "results", tmp_path / "results", ignore=ignore)


def page_of(results, experiments=EXPERIMENTS):
    return overview(results, dict.fromkeys(experiments, ""))


def line_with(page, text):
    (line,) = (line for line in page.splitlines() if text in line)
    return line


def edit_table(path, query, **values):
    table = pd.read_csv(path)
    table.loc[table.query(query).index, list(values)] = list(values.values())
    table.to_csv(path, index=False)


def test_findings_come_before_the_table_and_the_plots(results):
    headings = [line for line in page_of(results).splitlines() if line.startswith("## ")]
    assert [heading.split()[1] for heading in headings[:3]] == ["Findings", "Table", "Convergence"]


@pytest.mark.parametrize(
    ("low", "high", "relation"),
    [(33, 40, "higher"), (25, 40, "within sampling error"), (25, 32, "lower")],
)
def test_a_finding_follows_the_interval_and_not_the_estimate(results, low, high, relation):
    table = results / "bert/tables/replication.csv"
    edit_table(table, "dataset == 'nips402'", pmr=31.0, pmr_low=low, pmr_high=high)
    pd.read_csv(table).query("published_as == 'NIPS'").to_csv(table, index=False)
    finding = line_with(page_of(results), "**Our BerTSP-Ensemble")
    assert f"Its PMR is {relation} on NIPS (31.0 vs. 32.6)." in finding


def test_our_best_method_is_not_chosen_by_its_test_results(results):
    edit_table(results / "best/tables/additions.csv", "dataset == 'nips402'", pmr=1.5)
    edit_table(results / "ready/tables/additions.csv", "dataset == 'stories'", pmr=99.0)
    additions = pd.read_csv(results / "best/tables/additions.csv")
    sind = additions.query("dataset == 'sind_all'").set_index("decoder")
    cells = line_with(page_of(results), "| Set scorer: Reranked").split(" | ")
    assert cells[1].startswith(f"{sind.loc['reranked', 'pmr']:.1f} / ")
    assert cells[2].startswith("1.5 / ")


def test_our_best_method_is_compared_with_bert_only_where_both_were_tested(results):
    table = results / "best/tables/comparison.csv"
    gain = {"pmr_gain": 2.0, "pmr_gain_low": 1.0, "pmr_gain_high": 3.0}
    edit_table(table, "dataset == 'sind' and decoder == 'reranked'", **gain)
    finding = line_with(page_of(results), "on the same documents")
    assert "The gain in PMR is +2.0 [+1.0, +3.0] on SIND, " in finding


def test_each_claim_has_one_row_that_counts_the_test_sets(results):
    table = results / "bert/tables/claims_ordering.csv"
    is_claim = "claim.str.contains('more first sentences')"
    edit_table(table, is_claim, direction="holds", size="smaller", ours=2.0)
    edit_table(table, f"{is_claim} and dataset == 'SIND'", direction="fails", ours=-3.0)
    edit_table(table, f"{is_claim} and dataset == 'NIPS'", direction="inconclusive")
    row = line_with(page_of(results), "more first sentences")
    assert row.endswith("| -3.00 to 2.00 | 3 | 1 | 1 |")


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(0.01, 0.03, "holds"), (-0.01, 0.03, "is inconclusive"), (-0.03, -0.01, "fails")],
)
def test_the_verdict_on_other_encoders_follows_the_interval(results, low, high, verdict):
    table = results / "encoders/tables/comparison.csv"
    edit_table(table, "dataset == 'sind'", tau_gain=0.02, tau_gain_low=low, tau_gain_high=high)
    pd.read_csv(table).query("dataset == 'sind'").to_csv(table, index=False)
    finding = line_with(page_of(results, ["bert", "encoders"]), "**Other encoders")
    interval = f"+0.020 [{low:+.3f}, {high:+.3f}]"
    assert f"For ALBERT, the conjecture {verdict} on SIND ({interval})." in finding


def test_the_findings_on_the_paper_stay_with_its_encoder(results):
    edit_table(results / "encoders/tables/replication.csv", "documents > 0", training_percent=99.0)
    finding = line_with(page_of(results, ["encoders", "bert"]), "**Our BerTSP-Ensemble")
    assert "It uses bert-base-uncased" in finding


def test_results_without_a_provenance_give_no_figures(results):
    (results / "bert/provenance.json").unlink()
    page = page_of(results, ["bert"])
    assert "## Findings" not in page and "Our experiment" not in page
    assert "Its provenance is not on record" in page


@pytest.mark.parametrize("suffix", ["md", "tex"])
def test_no_committed_table_shows_an_infinite_bound_or_a_raw_name(suffix):
    for path in ROOT.glob(f"results/*/tables/*.{suffix}"):
        rows = [line for line in path.read_text().splitlines() if line.endswith(("|", "\\"))]
        for text in ("+inf", "-inf", "nips402", "test-", "_"):
            assert not any(text in row for row in rows), (path, text)
