"""The titles and summaries that the shipped models write."""

import re

import numpy as np
import pytest

from samples import recipes
from sentorder.decoding.result import Result
from sentorder.generation.graphs import TextGraph
from sentorder.generation.settings import ARTICLES_MODEL, REVIEWS_MODEL, SECTIONS_MODEL
from sentorder.generation.summaries.centrality import SentencePool
from sentorder.generation.summaries.consensus import choose_set_greedily, consensus_scorer
from sentorder.generation.summaries.model import SummaryModel
from sentorder.generation.summaries.writing import choose_path, write_summary
from sentorder.generation.titles.phrase_model import Candidate, PhraseModel, list_candidates
from sentorder.generation.titles.prose import prose_or_original, strip_non_prose
from sentorder.generation.words import content_words, words
from sentorder.reranking.language.model import LanguageModel
from sentorder.reranking.language.output import LanguageModelOutput
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig
from sentorder.scoring.loading import load_scorer

ARTICLE = (
    "The harbour board of Eastwick voted on Monday to deepen the old ferry channel. "
    "Local fishing crews do not support the plan, which will close the ferry channel for a year. "
    "Dredging of the channel starts in May."
)


class SubstringLanguageModel(LanguageModel):
    """A character-level stub that scores a text highly only if it contains a given string."""

    def __init__(self, preferred):
        self.preferred = preferred
        self.config = {}

    def token_ids(self, pieces):
        return [list(map(ord, piece)) for piece in pieces]

    def score_tokens(self, texts, with_hidden_states=False):
        for ids in texts:
            text = "".join(map(chr, ids))
            yield LanguageModelOutput(np.array([1e3 if self.preferred in text else 0.0]))


class OpeningScorer:
    """A stub of a set scorer that only prefers to open with a sentence that has a given word."""

    calibration = True

    def __init__(self, word):
        self.word = word

    def score(self, documents):
        (units,) = documents
        zeros = np.zeros((len(units), len(units)))
        first = np.array([20.0 if self.word in unit else 0.0 for unit in units])
        return [{"precedence": zeros, "adjacency": zeros, "first": first}]

    def truncated(self, units):
        return []


def reranker_preferring(text):
    return Reranker(SubstringLanguageModel(text), RerankerConfig())


def title_candidates(text, lengths, folder=ARTICLES_MODEL):
    model = PhraseModel.load(folder)
    graph = model.apply_weights(model.feature_graph(text))
    return [candidate for k in lengths for candidate in list_candidates(graph, [k])]


def is_subsequence(part, whole):
    remaining = iter(whole)
    return all(item in remaining for item in part)


@pytest.mark.parametrize("folder", [ARTICLES_MODEL, SECTIONS_MODEL])
def test_a_title_shortens_one_sentence_and_keeps_its_negation(folder):
    candidates = title_candidates(ARTICLE, range(1, 9), folder)
    assert len(candidates) > 40
    for candidate in candidates:
        title_words = words(candidate.text)
        assert any(is_subsequence(title_words, words(s)) for s in ARTICLE.split(". "))
        if {"crews", "support"} <= set(title_words):
            assert "not" in title_words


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
    candidates = title_candidates(text, range(1, 9))
    well_formed = [candidate.text for candidate in candidates if not candidate.breaks]
    assert well_formed
    assert not any(re.search(nonsense, title) for title in well_formed)


def test_a_title_can_skip_an_aside():
    text = "Eastwick Motors, one of the largest makers in the county, plans a new factory."
    candidates = title_candidates(text, [5])
    assert "Eastwick Motors plans new factory" in [candidate.text for candidate in candidates]


@pytest.mark.parametrize("language_model", [None, SubstringLanguageModel("")])
def test_a_shorter_title_is_used_if_none_of_the_default_length_is_well_formed(language_model):
    text = "Storms closed the harbour. Boats stayed. Crews waited. Prices rose."
    title = PhraseModel.load(ARTICLES_MODEL).best_title(text, None, language_model)
    assert title.text == "Storms closed harbour"


def test_a_title_that_the_language_model_prefers_to_the_best_path_is_not_marked_optimal():
    model = PhraseModel.load(ARTICLES_MODEL)
    best, *_, worst = title_candidates(ARTICLE, [5])
    assert model.best_title(ARTICLE, 5, None) == best
    assert best.result.optimal

    reranked = model.best_title(ARTICLE, 5, SubstringLanguageModel(f"Title: {worst.text}\n"))
    assert reranked.text == worst.text
    assert not reranked.result.optimal

    # The best path of another length stays optimal, even with a lower score.
    longer = Candidate("Longer", Result([0] * 6, best.result.score - 1, True), log_likelihood=1e3)
    assert model.choose_candidate([best, longer]) == longer


@pytest.mark.parametrize("text", ["Dough", "It has been", "and", "Yes. No. Maybe.", "x y", "3 4"])
@pytest.mark.parametrize("length", [None, 1, 12])
def test_any_text_with_a_word_gets_a_title(text, length):
    model = PhraseModel.load(ARTICLES_MODEL)
    title = model.best_title(text, length, SubstringLanguageModel("")).text
    assert content_words(title)
    assert set(words(title)) <= set(words(text))


@pytest.mark.parametrize(
    "non_prose",
    [
        "$a + b$",
        "$$ total = 2 $$",
        r"\(sum\)",
        r"\begin{align} sum \end{align}",
        "`let sum`",
        "O(n log n)",
        "std::vector",
        "max_flow",
        "dp[size]",
        "https://example.org/a",
        "n",
        "k-th",
    ],
)
def test_math_and_code_are_stripped(non_prose):
    assert words(strip_non_prose(f"Take {non_prose} here.")) == ["take", "here"]


def test_prices_and_prose_are_kept():
    text = "It's $5 or $10 (i.e. cheap), and I e-mail a U.S. shop for vitamin C."
    assert strip_non_prose(text) == text
    abstract = r"\begin{abstract} Bread rises. \end{abstract}"
    assert words(strip_non_prose(abstract)) == ["bread", "rises"]
    assert "rises" in prose_or_original(r"\begin{align} rises \end{align}")


def test_a_summary_opens_as_the_scorer_prefers_and_keeps_a_pronoun_with_its_context():
    opening = "A storm hit Eastwick."
    context = "Pilots met the harbour board about the channel."
    dependent = "They said that the ferry channel is too shallow for the new ferry boats."
    documents = [
        [opening, context, dependent],
        ["The harbour board will dredge the shallow channel.", "New ferry boats are too deep."],
        ["Ferry boats need a channel.", "Officials said that dredging is slow."],
    ]
    model = SummaryModel.load(REVIEWS_MODEL)
    scorer = OpeningScorer("storm")
    for length in (1, 2, 3):
        summary = write_summary(documents, model, scorer, length).sentences
        assert summary[0] == opening
        if dependent in summary:
            assert summary[summary.index(dependent) - 1] == context

    # Without its pronoun, the same sentence is chosen on its own.
    independent = dependent.replace("They", "Pilots")
    documents[0][2] = independent
    assert independent in write_summary(documents, model, scorer, 2).sentences


def test_consensus_prefers_a_second_topic_to_repeating_the_first():
    documents = [[f"Great pizza {a}.", f"Slow service {b}."] for a, b in ("ab", "cd", "ef")]
    set_score = consensus_scorer(SentencePool(documents), 2)
    assert set_score([0, 3]) == pytest.approx(2 * 4 / 12)
    assert set_score([0, 2]) == pytest.approx(2 * 2 / 12)
    # Even indices are about pizza, and odd ones about service.
    assert {unit % 2 for unit in choose_set_greedily(set_score, np.arange(6), 2)} == {0, 1}
    assert len(choose_set_greedily(set_score, np.zeros(6, int), 2)) == 1


def test_the_language_model_chooses_among_the_best_summaries():
    documents = [
        ["Boats sail on the bay."],
        ["Nets hang on the boats."],
        ["Gulls sit on the nets."],
    ]
    model = SummaryModel.load(REVIEWS_MODEL)
    scorer = OpeningScorer("nothing")
    plain = write_summary(documents, model, scorer, 3)
    assert plain.optimal
    backwards = plain.sentences[::-1]
    reranked = write_summary(documents, model, scorer, 3, reranker_preferring(" ".join(backwards)))
    assert reranked.sentences == backwards
    assert not reranked.optimal


def test_long_sentences_outside_the_best_paths_do_not_prevent_reranking():
    units = ["Boats sail.", "Nets hang.", *(f"{'Far ' * 20}{i}." for i in range(30))]
    selection = np.array([9.0, 8.5, *[0] * 30])
    transition = np.zeros((32, 32))
    ends = np.zeros(32)
    links = np.full((32, 32), "")
    graph = TextGraph(units, np.arange(32), selection, transition, ends, ends, links)
    must_precede = np.zeros((32, 32), bool)
    assert choose_path(graph, must_precede, 2, reranker_preferring("hang. Boats")).order == [1, 0]
    assert choose_path(graph, must_precede, 2, reranker_preferring("sail. Nets")).order == [0, 1]


@pytest.mark.parametrize("seed", range(12))
def test_sentences_of_one_document_keep_their_order(weak_model, seed):
    documents = [steps[::-1] for steps in recipes(1 + seed % 3, seed, sizes=[6])]
    whole_text = [sentence for document in documents for sentence in document]
    model = SummaryModel.load(REVIEWS_MODEL)
    scorer = load_scorer(weak_model)
    for is_one_text, sources in ((False, documents), (True, [whole_text])):
        summary = write_summary(documents, model, scorer, 5, is_one_text=is_one_text).sentences
        for source in sources:
            assert [s for s in summary if s in source] == [s for s in source if s in summary]
