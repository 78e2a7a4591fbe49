import random
from dataclasses import replace
from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy.special import softmax

from oracles import order_score
from samples import recipes
from sentorder import Orderer, best_order
from sentorder.mending.fitting import fit_check_weights
from sentorder.mending.moves import MoveCandidates
from sentorder.mending.settings import CheckWeights
from sentorder.reranking.language.model import LanguageModel, Read
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.settings import RerankerConfig
from sentorder.support.errors import InputError


@pytest.fixture(scope="module")
def weak(weak_model):
    return Orderer.load(weak_model)


@pytest.fixture(scope="module")
def reranked(weak_model, tiny_language_model):
    model = Orderer.load(weak_model, rerank=tiny_language_model)
    settings = RerankerConfig(k=120, margin=999, max_tokens=9999)
    return replace(model, reranker=Reranker(model.reranker.model, settings))


def meets(order, first=None, last=None, before=(), keep=()):
    pairs = [*before, *pairwise(keep)]
    ends = first in (None, order[0]) and last in (None, order[-1])
    return ends and all(order.index(i) < order.index(j) for i, j in pairs)


def some_constraints(rng, size):
    units = range(size)
    drawn = {
        "first": rng.choice(units),
        "last": rng.choice(units),
        "before": [rng.sample(units, 2) for _ in range(rng.randint(1, 2))],
        "keep": rng.sample(units, rng.randint(2, 3)),
    }
    return {name: value for name, value in drawn.items() if rng.random() < 0.45}


@pytest.mark.parametrize("seed", range(40))
def test_constrained_orders_are_those_of_brute_force(weak, reranked, seed):
    rng = random.Random(seed)
    (document,) = recipes(1, seed, sizes=[3, 4, 5])
    rng.shuffle(document)
    given = some_constraints(rng, len(document))
    allowed = [list(o) for o in permutations(range(len(document))) if meets(o, **given)]
    if not allowed:
        with pytest.raises(InputError, match="make a cycle"):
            weak.order(document, **given)
        return
    scores = np.array([order_score(order, **weak.scores(document)) for order in allowed])
    result = weak.order(document, **given)
    assert result.order == allowed[scores.argmax()] and result.optimal
    assert result.confidence == pytest.approx(softmax(scores).max())
    judge = reranked.reranker.model
    likelihoods = judge.log_likelihoods(list(map(judge.text_of(document).in_order, allowed)))
    assert reranked.order(document, **given).order == allowed[(scores + likelihoods / 2).argmax()]


def test_a_constraint_may_name_the_later_of_two_copies(weak):
    assert weak.order(["mix .", "bake .", "mix ."], first=2, last=0).order == [2, 1, 0]


def test_a_long_document_meets_its_constraints_even_out_of_time(weak):
    document = [sentence for steps in recipes(5, 0, sizes=[12]) for sentence in steps]
    given = {"first": 31, "last": 4, "keep": list(range(59, 35, -1)), "before": [(36, 7)]}
    assert meets(weak.order(document, 0, **given).order, **given)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"first": 3}, "unit 3, and there are 3, counted from 0"),
        ({"last": -1}, "unit -1"),
        ({"keep": ["a", 1]}, "unit 'a'"),
        ({"before": [1, 2]}, "pairs of indices"),
        ({"before": [(1, 1)]}, r"1 before 1 \(before\)"),
        ({"before": [(2, 0)], "keep": [0, 1, 2]}, r"1 before 2 \(keep\), 2 before 0 \(before\)"),
    ],
)
def test_bad_constraints_are_named(weak, given, message):
    with pytest.raises(InputError, match=message):
        weak.order(["a", "b", "c"], **given)


def test_scores_give_the_order_before_reranking(weak, reranked):
    for document in recipes(5, 2):
        assert best_order(**reranked.scores(document)).order == weak.order(document).order


def test_insert_gives_each_gap_its_chance_under_the_constraint_keep(weak, reranked):
    *others, new = document = [recipes(1, 4, sizes=[5])[0][i] for i in (0, 1, 3, 4, 2)]
    for model in (weak, reranked):
        result = model.insert(others, new)
        assert result.probabilities == pytest.approx(
            model.order(document, keep=range(4)).positions[4], abs=1e-5
        )
    assert result.position == 2 and result.sentences[2] == new
    assert reranked.insert([], new).probabilities == [1]
    numbered = [f"{number}. {sentence}" for number, sentence in enumerate(others, 1)]
    assert reranked.insert(numbered, new).probabilities == result.probabilities


def test_insert_judges_gaps_beyond_the_margin_of_orders(weak, reranked):
    *others, new = [recipes(1, 4, sizes=[5])[0][i] for i in (0, 1, 3, 4, 2)]
    narrow = replace(reranked, reranker=reranked.reranker.narrowed(2, 1e-6))
    found = narrow.insert(others, new)
    assert found.position == 2
    assert max(found.probabilities) > max(weak.insert(others, new).probabilities) + 0.1


def test_check_leaves_good_text_alone_and_names_a_moved_sentence(tiny_model, reranked):
    (gold,) = recipes(1, 4, sizes=[5])
    for model in (Orderer.load(tiny_model), reranked):
        assert model.check(gold).coherence > 0.9 and model.check(gold).moves == []
    model = Orderer.load(tiny_model)
    found = model.check([gold[i] for i in (0, 4, 1, 2, 3)])
    assert (found.moves[0].sentence, found.moves[0].to) == (1, 4) and found.coherence < 0.5
    assert found.coherence + sum(move.probability for move in found.moves) <= 1 + 1e-9
    assert [model.check(units).coherence for units in ([], gold[:1])] == [1, 1]


def test_the_moves_are_all_the_orders_one_move_away_each_once(weak):
    (document,) = recipes(1, 0, sizes=[5])
    terms, evidence = weak.scores(document), weak.evidence(document)
    near = [
        order
        for order in list(permutations(range(5)))[1:]
        if any(sorted(rest := [u for u in order if u != gone]) == rest for gone in order)
    ]
    gains = [order_score(order, **terms) - order_score(range(5), **terms) for order in near]
    assert sorted(evidence.gains[:, 0]) == pytest.approx(sorted(gains))


def test_the_fitted_chances_are_true_and_false_alarms_as_rare_as_asked():
    rng, moves = np.random.default_rng(0), [(0, 2), (1, 3), (3, 0)]

    def texts(count, lift=0):
        gains = rng.normal(-1, 2, (count, 3, 3))
        gains[:, 1, 0] += lift  # the language model's are noise
        return [MoveCandidates(moves, each, 3) for each in gains]

    spoilt = [(evidence, moves[1]) for evidence in texts(600, 6)]
    belief = fit_check_weights(texts(1000), spoilt, alarms=15, judged=True)
    assert belief.weight < 0.15 * belief.scorer_weight

    def remarks(cases):
        return [found[0] for e in cases if (found := e.verdict(belief, ["a"] * 9)[1])]

    false, others = remarks(texts(5400)), remarks(texts(600, 6))
    assert 0.008 < len(false) / 5400 < 0.022
    cured = sum((move.sentence, move.to) == moves[1] for move in others) / len(false + others)
    assert np.mean([move.probability for move in false + others]) == pytest.approx(cured, abs=0.05)


def test_the_fit_weighs_a_judge_that_alone_can_tell():
    rng, moves = np.random.default_rng(0), [(0, 2), (2, 0)]
    sound, spoilt = rng.normal(-1, 1, (2, 200, 2, 3))
    spoilt[:, 1, 2] += 5
    cases = [(MoveCandidates(moves, gains, 2), moves[1]) for gains in spoilt]
    belief = fit_check_weights(
        [MoveCandidates(moves, gains, 2) for gains in sound], cases, 2, judged=True
    )
    assert belief.judge_weight > 1 > belief.weight


def test_a_swap_of_neighbours_needs_more_evidence_than_a_longer_move():
    swap, far = (
        MoveCandidates([move], np.array([[8.0, 5.0, 0.0]]), 4) for move in ((1, 0), (2, 0))
    )
    assert swap.doubt(CheckWeights()) < 0.5 < far.doubt(CheckWeights())


def test_the_threshold_decides_whether_there_is_a_remark_and_not_its_chance(tiny_model):
    model, (gold,) = Orderer.load(tiny_model), recipes(1, 4, sizes=[5])
    never, always = (model.check(gold, threshold=threshold) for threshold in (1, 0))
    assert (bool(never.moves), bool(always.moves)) == (False, True)
    assert never.coherence == always.coherence
    with pytest.raises(InputError, match="Give 0 to 1"):
        model.check(gold, threshold=50)


class Echoing(LanguageModel):
    """It reads words, and expects one that stood among the last three."""

    def __init__(self):
        self.config, self.ids = {}, {}

    def token_ids(self, pieces):
        words = (piece.split() for piece in pieces)
        return [[self.ids.setdefault(w, len(self.ids) + 1) for w in each] for each in words]

    def read(self, texts, with_states=False):
        for text in texts:
            is_echo = [token in text[max(i - 3, 0) : i] for i, token in enumerate(text)]
            yield Read(np.where(is_echo, -1.0, -40.0)[1:])


@pytest.fixture
def echoing(weak):
    return replace(weak, reranker=Reranker(Echoing(), RerankerConfig()))


def test_check_reads_what_stands_before_the_passage(echoing):
    units = ["a b c", "d e f", "oven is hot"]
    assert not echoing.check(units, context="we begin").moves
    (move, *_) = echoing.check(units, context="oven is hot").moves
    assert move.order(3)[0] == 2


def test_insert_says_whether_the_unit_belongs_at_all(echoing, weak):
    units = ["mix the dough", "bake the dough"]
    assert echoing.insert(units, "dough rises").belongs is True
    assert echoing.insert(units, "rates rose").belongs is False
    assert weak.insert(units, "rates rose").belongs is None
    assert echoing.insert([], "rates rose").belongs is None
