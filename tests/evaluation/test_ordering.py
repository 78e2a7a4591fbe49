"""The decode stage of ordering, and the effect of the numbering on each decoder."""

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from sentorder import Result, evaluate
from sentorder.decoding.pairwise.toposort import toposort
from sentorder.evaluation.numbering import numbering_effects
from sentorder.evaluation.ordering import decode_scores, load_decoders, prediction_rows
from sentorder.evaluation.outcomes import Outcomes
from sentorder.evaluation.settings import DecodeSettings, ReportSettings
from sentorder.scoring.scores import DocumentScores, scores_table


def decode_all(documents, settings, decoders=None):
    """Return the predictions as `read_predictions` would, with each order as an array."""
    rows = pd.DataFrame(
        row for document in documents for row in prediction_rows(document, settings, decoders)
    )
    return rows.assign(order=rows["order"].map(np.array))


@pytest.fixture(scope="module")
def random_predictions():
    """Predictions from random scores with many ties, which are unrelated to the gold order."""
    rng = np.random.default_rng(0)
    documents = [
        DocumentScores(
            str(i), rng.permutation(6), {"precedence": rng.integers(-1, 2, (6, 6)) * 1.0}
        )
        for i in range(200)
    ]
    return decode_all(documents, DecodeSettings(shuffles=2))


def tau_by_system(rows):
    summary = pd.DataFrame(Outcomes({"pair": rows}, ReportSettings()).summary())
    return summary.query("subset == 'all'").set_index(["decoder", "indexing"])["tau"]


def effects_by_decoder(rows):
    return pd.DataFrame(numbering_effects(rows)).set_index("decoder")


def test_toposort_leaks_and_the_other_decoders_differ_only_among_ties(random_predictions):
    tau = tau_by_system(random_predictions)
    effects = effects_by_decoder(random_predictions)
    assert tau["toposort", "correct"] > 0.3
    assert tau["toposort", "reverse"] < -0.3
    assert (abs(tau[:, "shuffled"]) < 0.07).all()
    assert effects["leaks"]["toposort"] > 100
    others = effects.drop("toposort")
    assert (others["changed"] == others["ties"]).all()
    assert others["ties"]["atsp"] > 100


def test_without_ties_only_leaky_decoders_depend_on_the_numbering():
    rng = np.random.default_rng(1)
    documents = [
        DocumentScores(str(i), rng.permutation(6), {"precedence": rng.normal(size=(6, 6))})
        for i in range(60)
    ]
    decoders = {
        **load_decoders(["approx", "atsp", "ensemble"]),
        # These two names are swapped, to show that a leak is measured and not assumed.
        "lop": toposort,
        "toposort": load_decoders(["lop"])["lop"],
        "as_given": lambda problem: problem.heuristic_result(list(range(6))),
        "timing_out": lambda problem: Result(list(range(6)), 0, False, timed_out=True),
    }
    rows = decode_all(documents, DecodeSettings(), decoders)
    effects = effects_by_decoder(rows)
    tau = tau_by_system(rows)
    assert set(effects.index[effects["changed"] > 0]) == {"lop", "as_given", "timing_out"}
    assert effects["leaks"]["as_given"] == effects["time_limit"]["timing_out"] == 60
    assert (tau["as_given", "correct"], tau["as_given", "reverse"]) == (1, -1)
    assert tau["lop", "correct"] > 0.3 > -0.3 > tau["lop", "reverse"]


def test_toposort_reads_the_same_pair_directions_under_every_numbering(random_predictions):
    acyclic = random_predictions.query("decoder == 'toposort' and not cyclic")
    assert len(acyclic)
    assert (acyclic["order"].map(tuple).groupby(acyclic["id"]).nunique() == 1).all()


def test_a_shuffled_row_is_the_mean_over_shuffles(random_predictions):
    rows = random_predictions.query("decoder == 'toposort' and indexing == 'shuffled' and cyclic")
    by_shuffle = pd.DataFrame(evaluate(group["order"]) for _, group in rows.groupby("shuffle"))
    summary = pd.DataFrame(Outcomes({"pair": random_predictions}, ReportSettings()).summary())
    row = summary.set_index(["decoder", "indexing", "subset"]).loc["toposort", "shuffled", "cyclic"]
    expected = by_shuffle.mean().drop("skipped").to_dict()
    assert row[list(expected)].to_dict() == pytest.approx(expected)


def test_interrupted_decoding_resumes_after_its_last_shard(tmp_path):
    noise = np.random.default_rng(0).normal(size=(150, 4, 4))
    documents = [
        DocumentScores(str(i), np.arange(4), {"precedence": m}) for i, m in enumerate(noise)
    ]
    scores_file = tmp_path / "scores.parquet"
    pq.write_table(scores_table(documents), scores_file)

    def decode_at_most(out, max_documents):
        """Run the stage with a decoder that fails once it has decoded this many documents."""
        calls = iter(range(3 * max_documents))  # one for each numbering of a document

        def decoder(problem):
            next(calls)
            return toposort(problem)

        decode_scores(out, scores_file, DecodeSettings(shuffles=1), 0, {"counted": decoder})
        return pd.read_parquet(out / "predictions.parquet")

    with pytest.raises(RuntimeError, match="StopIteration"):
        decode_at_most(tmp_path / "cut", 140)
    # Two shards of 64 documents were finished.
    resumed = decode_at_most(tmp_path / "cut", 150 - 128)
    pd.testing.assert_frame_equal(resumed, decode_at_most(tmp_path / "whole", 150))
