"""The paper's tables and claims, on scores whose outcome is known."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy.stats import kendalltau

from sentorder.evaluation.ordering import prediction_rows
from sentorder.evaluation.predictions import SCHEMA
from sentorder.evaluation.settings import DecodeSettings, ReportSettings
from sentorder.report.ordering.claims import ordering_claims
from sentorder.report.ordering.comparison import comparison_tables
from sentorder.report.ordering.examples import example_tables
from sentorder.report.ordering.paper_layout import CYCLIC, OVERALL, paper_layout
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.ordering.scorer_results import ScorerResults
from sentorder.scoring.scores import DocumentScores
from sentorder.support.errors import InputError

APPROX_WINS = "BerTSP-Approx beats B-TSort's worst case (gain in tau)"


@pytest.fixture(scope="module")
def rows():
    rng, truth = np.random.default_rng(0), np.sign(np.arange(6) - np.arange(6)[:, None])
    settings = DecodeSettings(shuffles=2, built_in=("toposort", "approx", "ensemble"))
    noisy = ({"precedence": truth + rng.normal(size=(6, 6))} for _ in range(80))
    documents = (DocumentScores(str(i), np.arange(6), terms) for i, terms in enumerate(noisy))
    return [row for document in documents for row in prediction_rows(document, settings)]


def results_of(rows, path, **fields):
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), path)
    return ScorerResults(path.stem, path, scores=path, **fields)


def run_of(rows, folder):
    scorers = {"pair": results_of(rows, folder / "pair.parquet", kind="pair")}
    return OrderingRun("a", scorers, folder, ReportSettings(resamples=400), published_as="NIPS")


def verdicts(run):
    return ordering_claims([run])[0].rows.set_index("claim")


def mean_tau(rows, *system):
    chosen = [row["order"] for row in rows if (row["decoder"], row["indexing"]) == system]
    return np.mean([kendalltau(order, range(6)).statistic for order in chosen])


def test_a_gain_is_measured_marked_and_reproduced(rows, tmp_path):
    run = run_of(rows, tmp_path)
    worst, approx = mean_tau(rows, "toposort", "reverse"), mean_tau(rows, "approx", "shuffled")
    found = verdicts(run).loc[APPROX_WINS]
    assert found["low"] < found["ours"] == pytest.approx(approx - worst)
    assert (found["direction"], found["theirs"]) == ("holds", pytest.approx(0.79 - 0.77))
    [(_, lines)] = paper_layout([run], OVERALL, "all", ["tau"]).groups
    assert [name.text for name, _ in lines] == ["B-TSort", "BerTSP-Approx", "BerTSP-Ensemble"]
    assert [cell for _, cell in lines[:2]] == [
        (f"{worst:.3f}", False, ""),
        (f"{approx:.3f}", True, "‡"),
    ]


def test_the_leaked_row_is_never_bold(rows, tmp_path):
    [(_, lines)] = paper_layout([run_of(rows, tmp_path)], CYCLIC, "cyclic", ["pmr"]).groups
    figures = [cell for _, cell in lines]
    assert max(figures, key=lambda cell: float(cell.text)) is figures[0]
    assert not figures[0].bold and any(cell.bold for cell in figures)


def test_faulty_decoders_fail_their_claims(rows, tmp_path):
    def corrupted(row):
        is_faulty = row["decoder"] == "approx" or (row["decoder"], row["indexing"]) == (
            "ensemble",
            "reverse",
        )
        return row | {"order": row["order"][::-1], "score": -1.0} if is_faulty else row

    clean = verdicts(run_of(rows, tmp_path))
    run = run_of(list(map(corrupted, rows)), tmp_path)
    found = verdicts(run)
    assert found.loc[APPROX_WINS, "verdict"] == "fails, smaller"
    invariance = found.index.str.contains("does not depend")
    assert [*clean["verdict"][invariance], *found["verdict"][invariance]] == ["holds", "fails"]
    assert not paper_layout([run], OVERALL, "all", ["tau"]).groups[0][1][1][1].mark


def test_a_small_sample_confirms_no_claim(rows, tmp_path):
    found = verdicts(run_of([row for row in rows if int(row["id"]) < 5], tmp_path))
    assert not {"matches", "holds"} & {*found["size"], *found["direction"].dropna()[:-3]}
    long = found[found.index.str.contains("long")].iloc[0]
    assert (long["verdict"], long["rests_on"]) == ("not tested", "0 of over 10 sentences")


def test_a_row_says_how_much_of_the_papers_training_it_had(rows, tmp_path):
    run = run_of(rows, tmp_path)
    # 100 documents of 6 sentences, of which 10 steps read 320 pairs.
    data = {"train_documents": 100, "available_pairs": 3000, "train_pairs": 1500}
    settings = {"batch_size": 32, "epochs": 2}
    run.scorers["pair"].card = {"data": data, "settings": settings, "metrics": {"step": 10}}
    assert run.training_percent("pair") == pytest.approx(100 * 320 / (3 * 2448 * 30))
    [(heading, _)] = paper_layout([run], OVERALL, "all", ["tau"]).groups
    assert heading == "a (n = 80; 0.15% of the training)"


def test_each_seed_is_measured_on_its_own_cycles(rows, tmp_path):
    run = run_of(rows, tmp_path)
    moved = results_of(sorted(rows, key=lambda row: -int(row["id"])), tmp_path / "moved.parquet")
    run.scorers["pair"].seeds = {1: run.scorers["pair"].predictions, 2: moved.predictions}
    [(_, lines)] = paper_layout([run], CYCLIC, "cyclic", ["tau"]).groups
    assert all(cell.text.endswith("± 0.000") for _, cell in lines)


def reversed_orders(rows):
    return [row | {"order": row["order"][::-1]} for row in rows]


def test_every_scorer_gets_the_papers_rows_and_its_own_cycles(rows, tmp_path):
    run = run_of(rows, tmp_path)
    one_cycle = [row | {"cyclic": row["id"] == "0"} for row in reversed_orders(rows)]
    run.scorers["mine"] = results_of(one_cycle, tmp_path / "mine.parquet")
    first, second = paper_layout([run], CYCLIC, "cyclic", ["tau"]).groups
    assert second[0] == "a: mine (n = 1, 1.25%)"
    assert [line[0] for line in first[1]] == [line[0] for line in second[1]]


def test_scorers_are_compared_under_the_baselines_decoder(rows, tmp_path):
    run = run_of(rows, tmp_path)
    run.scorers["mine"] = results_of(reversed_orders(rows), tmp_path / "mine.parquet")
    run.baseline_scorer = "mine"
    run.baseline_decoder = "approx"
    (table,) = comparison_tables([run])
    baseline, other = table.rows.to_dict("records")
    tau = mean_tau(rows, "approx", "shuffled")
    assert (baseline["scorer"], baseline["tau"]) == ("mine", pytest.approx(-tau))
    assert other["tau_gain_low"] < other["tau_gain"] == pytest.approx(2 * tau)
    assert other["tau_p"] < 0.01
    assert "All scores are decoded by Approx" in table.markdown()


def test_a_comparison_across_decoders_says_so(rows, tmp_path):
    run = run_of(rows, tmp_path)
    only_approx = [row for row in rows if row["decoder"] == "approx"]
    run.scorers["mine"] = results_of(only_approx, tmp_path / "mine.parquet")
    page = comparison_tables([run])[0].markdown()
    assert "| pair | Ensemble |" in page and "| mine | Approx |" in page
    assert "may be due to the decoder" in page


def test_a_comparison_averages_a_scorers_seeds(rows, tmp_path):
    run = run_of(rows, tmp_path)
    second_seed = results_of(reversed_orders(rows), tmp_path / "second.parquet").predictions
    run.scorers["mine"] = results_of(rows, tmp_path / "mine.parquet")
    run.scorers["mine"].seeds = {1: run.scorers["mine"].predictions, 2: second_seed}
    assert comparison_tables([run])[0].rows["tau"][1] == pytest.approx(0)


def test_scorers_of_different_documents_are_not_compared(rows, tmp_path):
    run = run_of(rows, tmp_path)
    others = [row | {"id": f"other {row['id']}"} for row in rows]
    run.scorers["mine"] = results_of(others, tmp_path / "mine.parquet")
    with pytest.raises(InputError, match="tested on different documents"):
        comparison_tables([run])


def test_table_7_has_the_methods_of_tables_4_to_6(rows, tmp_path):
    run = run_of(rows, tmp_path)
    run.settings = ReportSettings(examples=80)
    orders = {
        (row["id"], row["decoder"], row["indexing"], row["shuffle"]): row["order"] for row in rows
    }
    table, _ = example_tables([run])
    for id_, (_, lines) in zip(table.rows["id"].unique(), table.layout.groups, strict=True):
        printed = {name.text: order.text for name, order in lines}
        for name, *method in [("B-TSort", "toposort", "reverse"), ("BerTSP", "approx", "shuffled")]:
            assert printed[name] == " → ".join(f"s{i + 1}" for i in orders[id_, *method, 0])


def test_what_was_not_run_is_not_tested(rows, tmp_path):
    found = verdicts(run_of([row for row in rows if row["decoder"] != "approx"], tmp_path))
    untested = found.query("verdict == 'not tested'")
    assert APPROX_WINS in untested.index and untested["ours"].isna().all()
    assert untested["dataset"].iloc[-1] == "SIND, AAN, NSF"
