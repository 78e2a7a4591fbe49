"""What `title` and `summarize` write with no training."""

import re

import numpy as np
import pytest

from samples import recipes
from sentorder.decoding.result import Result
from sentorder.generation.graphs import TextGraph
from sentorder.generation.ready import ARTICLES, REVIEWS, SECTIONS
from sentorder.generation.summaries.centrality import Sentences
from sentorder.generation.summaries.composing import best_path
from sentorder.generation.summaries.consensus import agreement, good_set
from sentorder.generation.summaries.model import SummaryModel
from sentorder.generation.summaries.writing import write_summary
from sentorder.generation.titles.phraser import Candidate, Phraser, candidates
from sentorder.generation.titles.prose import prose_of, readable
from sentorder.generation.words import content_words, words
from sentorder.reranking.language.model import LanguageModel, Read
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig
from sentorder.scoring.loading import load_scorer

ARTICLE = (
    "The harbour board of Eastwick voted on Monday to deepen the old ferry channel. "
    "Local fishing crews do not support the plan, which will close the ferry channel for a year. "
    "Dredging of the channel starts in May."
)


class Fond(LanguageModel):
    """It reads characters, and likes only the texts that hold one string."""

    def __init__(self, liked):
        self.liked, self.config = liked, {}

    def token_ids(self, pieces):
        return [list(map(ord, piece)) for piece in pieces]

    def read(self, texts, with_states=False):
        return (Read(np.array([1e3 * (self.liked in "".join(map(chr, t)))])) for t in texts)


class Opens:
    """A set scorer that knows only which sentence should open."""

    calibration = True

    def __init__(self, word):
        self.word = word

    def score(self, documents):
        (units,) = documents
        flat = np.zeros((len(units),) * 2)
        first = np.array([20.0 * (self.word in unit) for unit in units])
        return [{"precedence": flat, "adjacency": flat, "first": first}]

    def truncated(self, units):
        return []


@pytest.mark.parametrize("folder", [ARTICLES, SECTIONS])
def test_a_title_shortens_one_sentence_and_keeps_its_negation(folder):
    model = Phraser.load(folder)
    graph = model.graph(model.phrasing(ARTICLE))
    listed = [found for k in range(1, 9) for found in candidates(graph, [k])]
    assert len(listed) > 40
    for found in listed:
        sources = (iter(words(sentence)) for sentence in ARTICLE.split(". "))
        assert any(all(word in source for word in words(found.text)) for source in sources)
        if {"crews", "support"} <= set(words(found.text)):
            assert "not" in words(found.text)


@pytest.mark.parametrize(
    ("text", "nonsense"),
    [
        ("Forest lost in the Amazon last year came to 13,235 sq km (5,110 sq mi).", "to sq"),
        ("Police arrested a Utah man with a history of burglary.", "man of burglary"),
        ("The economy will grow with 415 million jobs.", "with million"),
        ("A crackdown began under United States President Ann Smith.", "States Smith"),
        ("An official confirmed that the senior adviser will testify.", "that senior adviser$"),
    ],
)
def test_no_candidate_joins_words_that_do_not_belong_together(text, nonsense):
    model = Phraser.load(ARTICLES)
    graph = model.graph(model.phrasing(text))
    listed = [c.text for k in range(1, 9) for c in candidates(graph, [k]) if not c.breaks]
    assert listed and not any(re.search(nonsense, title) for title in listed)


def test_an_aside_may_be_cut():
    text = "Eastwick Motors, one of the largest makers in the county, plans a new factory."
    model = Phraser.load(ARTICLES)
    listed = candidates(model.graph(model.phrasing(text)), [5])
    assert "Eastwick Motors plans new factory" in [found.text for found in listed]


@pytest.mark.parametrize("reader", [None, Fond("")])
def test_a_title_that_would_be_broken_gives_way_to_a_shorter_phrase(reader):
    text = "Storms closed the harbour. Boats stayed. Crews waited. Prices rose."
    assert Phraser.load(ARTICLES).title(text, None, reader).text == "Storms closed harbour"


def test_the_language_model_chooses_the_title_and_then_nothing_is_proved():
    model = Phraser.load(ARTICLES)
    best, *_, rival = candidates(model.graph(model.phrasing(ARTICLE)), [5])
    assert model.title(ARTICLE, 5, None) == best and best.result.optimal
    chosen = model.title(ARTICLE, 5, Fond(f"Title: {rival.text}\n"))
    assert chosen.text == rival.text and not chosen.result.optimal
    longer = Candidate("Longer", Result([0] * 6, best.result.score - 1, True), 1e3)
    assert model.choose([best, longer]) == longer


@pytest.mark.parametrize("text", ["Dough", "It has been", "and", "Yes. No. Maybe.", "x y", "3 4"])
@pytest.mark.parametrize("length", [None, 1, 12])
def test_any_text_with_a_word_gets_a_title(text, length):
    title = Phraser.load(ARTICLES).title(text, length, Fond("")).text
    assert content_words(title) and set(words(title)) <= set(words(text))


@pytest.mark.parametrize(
    "intruder",
    [
        *("$a + b$", "$$ total = 2 $$", r"\(sum\)", r"\begin{align} sum \end{align}", "`let sum`"),
        *(
            "O(n log n)",
            "std::vector",
            "max_flow",
            "dp[size]",
            "https://example.org/a",
            "n",
            "k-th",
        ),
    ],
)
def test_maths_and_code_are_no_prose(intruder):
    assert words(prose_of(f"Take {intruder} here.")) == ["take", "here"]


def test_prices_and_prose_are_kept():
    text = "It's $5 or $10 (i.e. cheap), and I e-mail a U.S. shop for vitamin C."
    assert prose_of(text) == text
    assert words(prose_of(r"\begin{abstract} Bread rises. \end{abstract}")) == ["bread", "rises"]
    assert "rises" in readable(r"\begin{align} rises \end{align}")


def test_a_summary_opens_as_the_scorer_says_and_leaves_no_pronoun_dangling():
    leaning = "They said that the ferry channel is too shallow for the new ferry boats."
    documents = [
        ["A storm hit Eastwick.", "Pilots met the harbour board about the channel.", leaning],
        ["The harbour board will dredge the shallow channel.", "New ferry boats are too deep."],
        ["Ferry boats need a channel.", "Officials said that dredging is slow."],
    ]
    model = SummaryModel.load(REVIEWS)
    for length in (1, 2, 3):
        summary = write_summary(documents, model, Opens("storm"), length).sentences
        assert summary[0] == documents[0][0]
        assert leaning not in summary or summary[summary.index(leaning) - 1] == documents[0][1]
    documents[0][2] = leaning.replace("They", "Pilots")
    assert documents[0][2] in write_summary(documents, model, Opens("storm"), 2).sentences


def test_agreement_rewards_a_second_subject_over_the_first_again():
    documents = [[f"Great pizza {a}.", f"Slow service {b}."] for a, b in ("ab", "cd", "ef")]
    worth = agreement(Sentences(documents), 2)
    assert worth([0, 3]) == pytest.approx(2 * 4 / 12) and worth([0, 2]) == pytest.approx(2 * 2 / 12)
    assert {unit % 2 for unit in good_set(worth, np.arange(6), 2)} == {0, 1}
    assert len(good_set(worth, np.zeros(6, int), 2)) == 1


def test_the_language_model_chooses_among_the_best_summaries():
    documents = [
        ["Boats sail on the bay."],
        ["Nets hang on the boats."],
        ["Gulls sit on the nets."],
    ]
    given = documents, SummaryModel.load(REVIEWS), Opens("nothing"), 3
    plain = write_summary(*given)
    wanted = plain.sentences[::-1]
    reranked = write_summary(*given, Reranker(Fond(" ".join(wanted)), RerankerConfig()))
    assert plain.optimal and reranked[:2] == (wanted, False)


def test_long_candidates_that_are_not_listed_do_not_stop_the_language_model():
    units = ["Boats sail.", "Nets hang.", *(f"{'Far ' * 20}{i}." for i in range(30))]
    worth, flat = np.array([9.0, 8.5, *[0] * 30]), np.zeros((32, 32))
    graph = TextGraph(units, np.arange(32), worth, flat, flat[0], flat[0], np.full(flat.shape, ""))
    assert best_path(graph, flat > 0, 2, Reranker(Fond("hang. Boats"), RerankerConfig())).order == [
        1,
        0,
    ]
    assert best_path(graph, flat > 0, 2, Reranker(Fond("sail. Nets"), RerankerConfig())).order == [
        0,
        1,
    ]


@pytest.mark.parametrize("seed", range(12))
def test_sentences_of_one_document_keep_its_order(weak_model, seed):
    documents = [steps[::-1] for steps in recipes(1 + seed % 3, seed, sizes=[6])]
    given = documents, SummaryModel.load(REVIEWS), load_scorer(weak_model), 5
    for is_one_text in (False, True):
        summary = write_summary(*given, is_one_text=is_one_text).sentences
        for source in (
            [[s for document in documents for s in document]] if is_one_text else documents
        ):
            assert [s for s in summary if s in source] == [s for s in source if s in summary]
