"""What earlier releases stored or named. Each archive in released/ was written by that commit.

The head of its set model was mostly zeroed before it was saved, to keep the archive small.
"""

import json
import shutil

import numpy as np
import pytest

from project import ROOT, Project
from sentorder import Orderer
from sentorder.corpora.documents import read_documents
from sentorder.evaluation.predictions import read_predictions
from sentorder.pipeline.params import load_settings
from sentorder.scoring.scores import read_scores


@pytest.fixture
def released(tmp_path):
    shutil.unpack_archive(ROOT / "tests/released/eefa85a.zip", tmp_path)
    return tmp_path


@pytest.mark.parametrize("scorer", ["pair", "set"])
def test_models_scores_and_predictions_open(released, scorer):
    expected, data = json.loads((released / "expected.json").read_text()), released / "data/tiny"
    model = Orderer.load(data / "models/bread" / scorer, "fp32")
    (terms,) = model.scorer.score([expected["document"]])
    for name, values in expected[scorer].items():
        assert terms[name] == pytest.approx(np.array(values), abs=1e-4)
    ids = [document.id for document in read_documents(data / "corpora/splits/bread/test.parquet")]
    assert [d.id for d in read_scores(data / f"scores/bread/{scorer}/scores.parquet")] == ids
    rows = read_predictions(data / f"predictions/bread/{scorer}/predictions.parquet")
    assert list(rows["id"].unique()) == ids


def test_params_mean_what_they_meant(released):
    then, now = (load_settings(folder / "params.yaml") for folder in (released, ROOT))
    assert (then.score, then.decode, then.select) == (now.score, now.decode, now.select)
    assert then.experiments["paper"] == now.experiments["paper"]


def test_an_upgrade_deletes_no_model_and_jobs_still_run_by_name(released, tiny_encoder):
    folder = released / "data/tiny/models/bread"
    old = {(folder / scorer / "model.safetensors").read_bytes() for scorer in ("pair", "set")}
    project, module = Project.tiny(released, tiny_encoder), ("python", "-m", "sentorder.pipeline")
    assert "train_scorer bread pair: Finished" in project.run(
        *module, "split_bread", "train_bread_pair"
    )
    assert project.run(*module).splitlines() == [
        *("split_bread\tdone", "train_bread_pair\tdone", "score_bread_pair\tto do"),
        *("decode_bread_pair\tto do", "write_report\tto do"),
    ]
    project.snakemake("train")
    assert old < {file.read_bytes() for file in released.glob("data/**/model.safetensors")}
