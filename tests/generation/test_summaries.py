import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

from samples import OPENERS, reviews_table
from sentorder import select
from sentorder.corpora.readers import fewsum
from sentorder.generation.rouge import rouge
from sentorder.generation.summaries.cases import case_of, restore
from sentorder.generation.summaries.centrality import Sentences
from sentorder.generation.summaries.model import SummaryModel
from sentorder.generation.summaries.training import fit_coefficients
from sentorder.text.sentences import split_sentences


class ByOpener:
    def score(self, documents):
        openers = [sentence.split()[0].lower() for sentence in documents[0]]
        rank = np.array([OPENERS.index(word) if word in OPENERS else 1 for word in openers])
        return [{"precedence": 3.0 * np.sign(rank[None, :] - rank[:, None])}]


@pytest.fixture
def clusters(tmp_path):
    (tmp_path / "a.csv").write_text(reviews_table(12, 0))
    return [source for _, source in fewsum.read_clusters({"train": tmp_path / "a.csv"}, None)]


def test_picks_what_reviews_share_once_each_and_in_order(clusters):
    model = SummaryModel(fit_coefficients(clusters[:9]), 1.0, 3, 8, 0.99)
    for cluster in clusters[9:]:
        case = case_of(cluster, model, ByOpener())
        summary = case.graph.text(select(k=case.k, **case.graph.weights).order)
        assert summary == case.baselines["oracle"] == cluster.references[0]
        assert case.baselines["lead"].count("I met") == 3


def test_near_duplicates_share_a_class():
    sentences = Sentences.of_prose(
        ["The crust is crisp. It is.", "Such crisp crusts! Delivery was late. ..."]
    )
    crust, filler, crusts, late = sentences.classes(0.4)
    assert crust == crusts
    assert len({crust, filler, late}) == 3
    assert Sentences.of_prose(["Only one."]).classes(0.4).tolist() == [0]


def test_restores_a_shuffled_summary(clusters):
    assert restore(split_sentences(clusters[0].references[0]), ByOpener()) == [0, 1, 2]


def test_rouge_is_that_of_the_library():
    text, references = "Baking breads, it's O(n)!\nWarm ovens.", ["warm oven bakes bread", "it's n"]
    plain = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    scores = [
        [s.fmeasure for s in plain.score(reference, text).values()] for reference in references
    ]
    assert list(rouge(text, references).values()) == pytest.approx(np.mean(scores, axis=0))


@pytest.mark.parametrize(
    ("site", "published"), [("amazon", (0.269, 0.049, 0.148)), ("yelp", (0.263, 0.047, 0.146))]
)
def test_the_lead_baseline_scores_as_published(shared, site, published):
    files = {"test": shared / f"corpora/fewsum/artifacts/{site}/gold_summs/test.csv"}
    scores = [
        list(
            rouge(
                " ".join(d[0] for d in Sentences.of_prose(c.texts).documents), c.references
            ).values()
        )
        for _, c in fewsum.read_clusters(files, None)
    ]
    assert np.mean(scores, axis=0) == pytest.approx(published, abs=0.015)
