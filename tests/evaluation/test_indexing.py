import numpy as np
import pandas as pd
import pytest

from sentorder import evaluate
from sentorder.evaluation.indexing import predictions
from sentorder.evaluation.summary import Outcomes
from sentorder.scoring.scores import DocumentScores
from sentorder.settings import Decoding, Reporting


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
    rows = pd.DataFrame(row for d in documents for row in predictions(d, Decoding(shuffles=2)))
    return rows.assign(order=rows["order"].map(np.array))


def test_only_toposort_learns_from_the_numbering(uninformed):
    summary = pd.DataFrame(Outcomes({"pair": uninformed}, Reporting()).summary())
    tau = summary.query("subset == 'all'").set_index(["decoder", "indexing"])["tau"]
    assert tau["toposort", "correct"] > 0.3
    assert tau["toposort", "reverse"] < -0.3
    assert abs(tau["toposort", "shuffled"]) < 0.07
    for _, values in tau.drop("toposort", level="decoder").groupby("decoder"):
        assert values.max() == pytest.approx(values.min()) == pytest.approx(0, abs=0.07)


def test_the_draw_of_directions_is_the_same_under_every_numbering(uninformed):
    acyclic = uninformed.query("decoder == 'toposort' and not cyclic")
    assert len(acyclic)
    assert (acyclic["order"].map(tuple).groupby(acyclic["id"]).nunique() == 1).all()


def test_a_shuffled_row_is_the_mean_over_shuffles(uninformed):
    rows = uninformed.query("decoder == 'toposort' and indexing == 'shuffled' and cyclic")
    each = pd.DataFrame(evaluate(group["order"]) for _, group in rows.groupby("shuffle"))
    summary = pd.DataFrame(Outcomes({"pair": uninformed}, Reporting()).summary())
    row = summary.set_index(["decoder", "indexing", "subset"]).loc["toposort", "shuffled", "cyclic"]
    expected = each.mean().drop("skipped").to_dict()
    assert row[list(expected)].to_dict() == pytest.approx(expected)
