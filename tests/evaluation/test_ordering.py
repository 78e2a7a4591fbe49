import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from sentorder import Result, evaluate
from sentorder.decoding.pairwise.toposort import toposort
from sentorder.evaluation.numbering import numbering_effects
from sentorder.evaluation.ordering import built_in, decode_scores, predictions
from sentorder.evaluation.settings import DecodeSettings, ReportSettings
from sentorder.evaluation.summary import Outcomes
from sentorder.scoring.scores import DocumentScores, scores_table


@pytest.fixture(scope="module")
def uninformed():
    """Predictions from scores that know nothing of the gold order, and are mostly ties."""
    rng = np.random.default_rng(0)
    documents = [
        DocumentScores(
            str(i), rng.permutation(6), {"precedence": rng.integers(-1, 2, (6, 6)) * 1.0}
        )
        for i in range(200)
    ]
    rows = pd.DataFrame(
        row for d in documents for row in predictions(d, DecodeSettings(shuffles=2))
    )
    return rows.assign(order=rows["order"].map(np.array))


def taus(rows):
    summary = pd.DataFrame(Outcomes({"pair": rows}, ReportSettings()).summary())
    return summary.query("subset == 'all'").set_index(["decoder", "indexing"])["tau"]


def effects(rows):
    return pd.DataFrame(numbering_effects(rows)).set_index("decoder")


def test_toposort_leaks_and_the_other_decoders_differ_only_among_ties(uninformed):
    tau, found = taus(uninformed), effects(uninformed)
    assert tau["toposort", "correct"] > 0.3
    assert tau["toposort", "reverse"] < -0.3
    assert (abs(tau[:, "shuffled"]) < 0.07).all()
    assert found["leaks"]["toposort"] > 100
    others = found.drop("toposort")
    assert (others["changed"] == others["ties"]).all() and others["ties"]["atsp"] > 100


def test_without_ties_only_a_leaky_decoder_follows_the_numbering_whatever_its_name():
    rng = np.random.default_rng(1)
    documents = [
        DocumentScores(str(i), rng.permutation(6), {"precedence": rng.normal(size=(6, 6))})
        for i in range(60)
    ]
    decoders = {
        **built_in(["approx", "atsp", "ensemble"]),
        "lop": toposort,
        "toposort": built_in(["lop"])["lop"],
        "as_given": lambda problem: problem.unproved(list(range(6))),
        "hurried": lambda problem: Result(list(range(6)), 0, False, timed_out=True),
    }
    rows = pd.DataFrame(
        row for d in documents for row in predictions(d, DecodeSettings(), decoders)
    )
    found, tau = effects(rows), taus(rows.assign(order=rows["order"].map(np.array)))
    assert set(found.index[found["changed"] > 0]) == {"lop", "as_given", "hurried"}
    assert found["leaks"]["as_given"] == found["time_limit"]["hurried"] == 60
    assert (tau["as_given", "correct"], tau["as_given", "reverse"]) == (1, -1)
    assert tau["lop", "correct"] > 0.3 > -0.3 > tau["lop", "reverse"]


def test_the_draw_of_directions_is_the_same_under_every_numbering(uninformed):
    acyclic = uninformed.query("decoder == 'toposort' and not cyclic")
    assert len(acyclic)
    assert (acyclic["order"].map(tuple).groupby(acyclic["id"]).nunique() == 1).all()


def test_a_shuffled_row_is_the_mean_over_shuffles(uninformed):
    rows = uninformed.query("decoder == 'toposort' and indexing == 'shuffled' and cyclic")
    each = pd.DataFrame(evaluate(group["order"]) for _, group in rows.groupby("shuffle"))
    summary = pd.DataFrame(Outcomes({"pair": uninformed}, ReportSettings()).summary())
    row = summary.set_index(["decoder", "indexing", "subset"]).loc["toposort", "shuffled", "cyclic"]
    expected = each.mean().drop("skipped").to_dict()
    assert row[list(expected)].to_dict() == pytest.approx(expected)


def test_decoding_that_was_cut_off_goes_on_from_its_last_shard(tmp_path):
    noise = np.random.default_rng(0).normal(size=(150, 4, 4))
    documents = [
        DocumentScores(str(i), np.arange(4), {"precedence": m}) for i, m in enumerate(noise)
    ]
    pq.write_table(scores_table(documents), scores := tmp_path / "scores.parquet")

    def decoded(out, most):
        calls = iter(range(3 * most))  # one for each numbering of a document

        def decoder(problem):
            next(calls)
            return toposort(problem)

        decode_scores(out, scores, DecodeSettings(shuffles=1), 0, {"counted": decoder})
        return pd.read_parquet(out / "predictions.parquet")

    with pytest.raises(RuntimeError, match="StopIteration"):
        decoded(tmp_path / "cut", 140)
    resumed = decoded(tmp_path / "cut", 150 - 128)
    pd.testing.assert_frame_equal(resumed, decoded(tmp_path / "whole", 150))
