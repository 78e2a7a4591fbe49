"""The `published` experiment, against figures that were measured independently of the workflow."""

import pandas as pd
import pytest

from project import ROOT
from sentorder.corpora.readers import eos
from sentorder.corpora.settings import SplitSettings
from sentorder.corpora.split import split_corpus
from sentorder.evaluation.external.own_scores import import_scores
from sentorder.evaluation.metrics import evaluate
from sentorder.evaluation.ordering import prediction_rows
from sentorder.evaluation.settings import DecodeSettings
from sentorder.scoring.scores import read_scores

SYSTEMS = [
    ("toposort", "correct"),
    ("toposort", "reverse"),
    ("approx", "shuffled"),
    ("ensemble", "shuffled"),
    ("lop", "shuffled"),
]
# The perfect match rate and Kendall's tau of each of those decoders and numberings.
EXPECTED = {
    "nips": [(36.60, 0.8315), (32.63, 0.7989), (34.75, 0.8175), (35.28, 0.8163), (35.28, 0.8178)],
    "sind": [(15.75, 0.5406), (13.16, 0.4737), (13.67, 0.5181), (14.48, 0.4974), (14.26, 0.5126)],
}


def pmr_and_tau(metrics):
    return round(metrics["pmr"], 2), round(metrics["tau"], 4)


@pytest.mark.parametrize("dataset", EXPECTED)
def test_the_committed_table_has_the_expected_figures(dataset):
    table = pd.read_csv(ROOT / "results/published/tables/table3_all.csv")
    rows = table[table["dataset"] == dataset].set_index(["decoder", "indexing"])
    assert [pmr_and_tau(rows.loc[system]) for system in SYSTEMS] == EXPECTED[dataset]


def test_the_stages_reproduce_the_expected_figures(shared, tmp_path):
    files = {"test": shared / "corpora/nips/test.lower"}
    split_corpus(tmp_path, "nips", eos.__name__, files, eos.Options(), SplitSettings(), True, [])
    import_scores(tmp_path, shared / "reference/btsort/nips.npy", tmp_path, "test")
    documents = read_scores(tmp_path / "scores.parquet")
    rows = pd.DataFrame(
        row for d in documents for row in prediction_rows(d, DecodeSettings(shuffles=1))
    )
    groups = rows.groupby(["decoder", "indexing"])["order"]
    assert [pmr_and_tau(evaluate(groups.get_group(system))) for system in SYSTEMS] == EXPECTED[
        "nips"
    ]
