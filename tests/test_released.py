"""Files that earlier releases wrote can still be read.

Each archive in released/ is named after the commit that wrote it. The head of its set model was
mostly zeroed before it was saved, to keep the archive small.
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from project import ROOT
from sentorder import Orderer, title
from sentorder.corpora.documents import Document, read_documents
from sentorder.corpora.matching import read_listing
from sentorder.evaluation.predictions import MENDING, read_predictions
from sentorder.models.card import read_card
from sentorder.pipeline.params import load_settings
from sentorder.report.provenance import PROVENANCE
from sentorder.reranking.judge_examples import read_judge_examples
from sentorder.reranking.links import link_weights
from sentorder.scoring.scores import read_scores


@pytest.fixture(params=["eefa85a", "a255fb9"])
def released(request, tmp_path):
    shutil.unpack_archive(ROOT / f"tests/released/{request.param}.zip", tmp_path)
    return tmp_path


@pytest.mark.parametrize("scorer", ["pair", "set"])
def test_old_models_scores_and_predictions_can_be_read(released, scorer):
    expected = json.loads((released / "expected.json").read_text())
    data = released / "data/tiny"
    model = Orderer.load(data / "models/bread" / scorer, "fp32")
    (terms,) = model.scorer.score([expected["document"]])
    for name, values in expected[scorer].items():
        assert terms[name] == pytest.approx(np.array(values), abs=1e-4)
    ids = [document.id for document in read_documents(data / "corpora/splits/bread/test.parquet")]
    assert [d.id for d in read_scores(data / f"scores/bread/{scorer}/scores.parquet")] == ids
    rows = read_predictions(data / f"predictions/bread/{scorer}/predictions.parquet")
    assert list(rows["id"].unique()) == ids


@pytest.mark.parametrize("released", ["a255fb9"], indirect=True)
def test_an_old_delta_listing_and_title_models_can_be_read(released, monkeypatch):
    monkeypatch.chdir(released)
    expected = json.loads((released / "expected.json").read_text())
    (terms,) = Orderer.load("difference", "fp32").scorer.score([expected["document"]])
    assert terms["precedence"] == pytest.approx(np.array(expected["difference"]), abs=1e-4)
    assert (
        len(read_listing(released / "data/tiny/corpora/splits/bread", "test")) == expected["listed"]
    )
    for folder, expected_title in expected["titles"].items():
        assert title(expected["text"], model=folder, rerank=False) == expected_title


def test_old_params_load_as_the_same_settings(released):
    old = load_settings(released / "params.yaml")
    current = load_settings(ROOT / "params.yaml")
    assert (old.score, old.decode, old.select) == (current.score, current.decode, current.select)
    before, now = (
        each.experiments["paper"].model_dump(exclude={"note"}) for each in (old, current)
    )
    assert repr(before) == re.sub(r"@[0-9a-f]{40}", "", repr(now))


@pytest.fixture
def in_release_8f08994(tmp_path, monkeypatch):
    shutil.unpack_archive(ROOT / "tests/released/8f08994.zip", tmp_path)
    monkeypatch.chdir(tmp_path)


def test_an_old_model_with_a_judge_gives_the_same_results(in_release_8f08994):
    expected = json.loads(Path("expected.json").read_text())
    model = Orderer.load("model", "fp32")
    result = model.order(expected["document"])
    assert result.order == expected["order"]
    assert result.confidence == pytest.approx(expected["confidence"], abs=1e-4)
    assert model.check(expected["document"]).coherence == pytest.approx(expected["coherence"])


def test_an_old_judge_keeps_its_weights_for_links(in_release_8f08994):
    config = Orderer.load("model", "fp32").reranker.settings
    assert config.judge_weight > 0
    assert link_weights(config) == pytest.approx((0.4 * config.weight, 1.4 * config.judge_weight))


def test_old_training_examples_can_be_read(in_release_8f08994):
    rows = pq.read_table("lessons/lessons.parquet").to_pylist()
    rows = [row for row in rows if row["split"] == "train"]
    documents = [Document(row["id"], []) for row in rows]
    examples = read_judge_examples(Path("lessons"), "train", documents)
    assert len(examples) == read_card(Path("model"))["judge"]["lessons"]
    for example, row in zip(examples, rows, strict=True):
        assert (example.kind, example.scores) == ("orders", row["scores"])
        assert example.orders[example.gold_index] == sorted(row["orders"][0])


def test_old_splits_results_and_params_can_be_read(in_release_8f08994):
    first, *_ = read_documents(Path("splits/test.parquet"))
    assert (first.context, first.last_stays) == ("bread", True)
    assert len(MENDING.read_json(Path("mending/mending.json"))["sound"]) == 3
    assert PROVENANCE.read_json(Path("provenance.json"))["experiment"] == "sind_ready"
    assert load_settings(Path("params.yaml")).experiments["nips_best"].judge
