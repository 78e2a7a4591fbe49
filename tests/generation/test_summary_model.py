"""The summary model, its baselines, and ROUGE."""

import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

from samples import OPENERS, reviews_table
from sentorder import select
from sentorder.corpora.readers import fewsum
from sentorder.generation.rouge import rouge
from sentorder.generation.summaries.cases import build_case, restore_order
from sentorder.generation.summaries.centrality import SentencePool
from sentorder.generation.summaries.model import SummaryModel
from sentorder.generation.summaries.training import fit_coefficients
from sentorder.text.sentences import split_sentences


class FirstWordScorer:
    """A stub of a pair scorer that orders sentences by where their first word is in OPENERS."""

    def score(self, documents):
        first_words = [sentence.split()[0].lower() for sentence in documents[0]]
        rank = np.array([OPENERS.index(word) if word in OPENERS else 1 for word in first_words])
        return [{"precedence": 3.0 * np.sign(rank[None, :] - rank[:, None])}]


@pytest.fixture
def clusters(tmp_path):
    (tmp_path / "a.csv").write_text(reviews_table(12, 0))
    return [source for _, source in fewsum.read_clusters({"train": tmp_path / "a.csv"}, None)]


def test_a_summary_has_each_sentence_that_reviews_share_once_and_in_order(clusters):
    model = SummaryModel(
        fit_coefficients(clusters[:9]),
        transition_weight=1.0,
        length=3,
        max_vertices=8,
        duplicate_similarity=0.99,
    )
    for cluster in clusters[9:]:
        case = build_case(cluster, model, FirstWordScorer())
        summary = case.graph.path_text(select(k=case.k, **case.graph.weights).order)
        assert summary == case.baselines["oracle"] == cluster.references[0]
        assert case.baselines["lead"].count("I met") == 3


def test_near_duplicates_share_a_class():
    pool = SentencePool.from_prose(
        ["The crust is crisp. It is.", "Such crisp crusts! Delivery was late. ..."]
    )
    crust, filler, crusts, late = pool.duplicate_classes(0.4)
    assert crust == crusts
    assert len({crust, filler, late}) == 3
    assert SentencePool.from_prose(["Only one."]).duplicate_classes(0.4).tolist() == [0]


def test_transition_scores_restore_the_order_of_a_shuffled_summary(clusters):
    sentences = split_sentences(clusters[0].references[0])
    assert restore_order(sentences, FirstWordScorer()) == [0, 1, 2]


def test_rouge_with_cached_stems_equals_that_of_the_library():
    text = "Baking breads, it's O(n)!\nWarm ovens."
    references = ["warm oven bakes bread", "it's n"]
    library_scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    expected = []
    for reference in references:
        scores = library_scorer.score(reference, text)
        expected.append([score.fmeasure for score in scores.values()])
    assert list(rouge(text, references).values()) == pytest.approx(np.mean(expected, axis=0))


@pytest.mark.parametrize(
    ("site", "published"), [("amazon", (0.269, 0.049, 0.148)), ("yelp", (0.263, 0.047, 0.146))]
)
def test_the_lead_baseline_has_its_published_rouge(shared, site, published):
    files = {"test": shared / f"corpora/fewsum/artifacts/{site}/gold_summs/test.csv"}
    scores = []
    for _, cluster in fewsum.read_clusters(files, None):
        documents = SentencePool.from_prose(cluster.texts).documents
        lead_text = " ".join(document[0] for document in documents)
        scores.append(list(rouge(lead_text, cluster.references).values()))
    assert np.mean(scores, axis=0) == pytest.approx(published, abs=0.015)
