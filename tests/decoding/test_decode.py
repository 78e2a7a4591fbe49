"""`decode`: the properties that all pairwise decoders share, and those of each one."""

import math
import subprocess
import sys
from itertools import combinations, pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from oracles import TERMS, order_score, random_terms
from sentorder import decode
from sentorder.decoding.decode import DECODERS
from sentorder.decoding.pairwise.toposort import has_cycle

NUMBERING_INVARIANT_DECODERS = [name for name in DECODERS if name != "toposort"]


@st.composite
def probability_matrices(draw, max_size):
    """Draw a square matrix of arbitrary probabilities, or of a few values so that orders tie."""
    size = draw(st.integers(0, max_size))
    elements = draw(st.sampled_from([st.floats(0, 1), st.sampled_from([0, 0.25, 0.5, 0.75, 1])]))
    return draw(arrays(float, (size, size), elements=elements, fill=st.nothing()))


def reference_score(p, order, decoder):
    """Return the decoder's objective for an order, computed from its definition."""
    if decoder == "joint":
        return reference_score(p, order, "lop") / 2
    if decoder != "lop":
        return sum(p[i, j] for i, j in pairwise(order))
    p = np.clip(p, 5e-324, 1 - 2**-53)
    return sum(math.log(p[i, j]) + math.log(1 - p[j, i]) for i, j in combinations(order, 2))


@pytest.mark.parametrize("decoder", DECODERS)
@given(p=probability_matrices(12))
def test_decode_returns_a_permutation_and_its_score_without_changing_its_input(decoder, p):
    original = p.copy()
    result = decode(p, decoder)
    assert sorted(result.order) == list(range(len(p)))
    assert result.score == pytest.approx(reference_score(p, result.order, decoder), abs=1e-9)
    assert np.array_equal(p, original)


@pytest.mark.parametrize("decoder", ["atsp", "ensemble", "lop", "joint"])
@given(p=probability_matrices(6))
def test_exact_decoders_match_brute_force(decoder, p):
    best = max(reference_score(p, order, decoder) for order in permutations(range(len(p))))
    result = decode(p, decoder)
    assert result.optimal
    assert result.score == pytest.approx(best, abs=1e-9)


@pytest.mark.parametrize("decoder", NUMBERING_INVARIANT_DECODERS)
@given(p=probability_matrices(12), seed=st.integers(0, 99))
def test_renumbering_keeps_the_score_and_with_keys_also_the_order(decoder, p, seed):
    units = np.random.default_rng(seed).permutation(len(p))
    keys = np.array([f"sentence {i}" for i in range(len(p))])
    renumbered = p[np.ix_(units, units)]
    order = decode(renumbered, decoder, keys=keys[units]).order
    assert units[order].tolist() == decode(p, decoder, keys=keys).order
    assert decode(renumbered, decoder).score == pytest.approx(decode(p, decoder).score, abs=1e-9)


@pytest.mark.parametrize("decoder", NUMBERING_INVARIANT_DECODERS)
@pytest.mark.parametrize("levels", [1, 3])
def test_renumbering_keeps_the_order_of_long_documents_with_many_ties(decoder, levels):
    rng = np.random.default_rng(0)
    noise = rng.integers(levels, size=(22, 22))
    forward_bias = np.triu(np.full((22, 22), levels - 1))
    p = (noise + forward_bias) / 4
    units = rng.permutation(22)
    order = decode(p[np.ix_(units, units)], decoder, keys=units).order
    assert units[order].tolist() == decode(p, decoder, keys=range(22)).order


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("size", [0, 1, 2, 5, 40])
def test_decode_recovers_the_order_of_consistent_probabilities(decoder, size):
    position = np.random.default_rng(size).permutation(size)
    p = np.where(position[:, None] < position[None, :], 0.9, 0.1)
    np.fill_diagonal(p, np.nan)
    assert decode(p.tolist(), decoder).order == np.argsort(position).tolist()


@given(p=probability_matrices(9))
def test_approx_sorts_by_row_sums(p):
    np.fill_diagonal(p, 0)
    row_sums = (1 - p).sum(axis=1)
    order = decode(p, "approx").order
    assert (np.diff(row_sums[order]) > -1e-9).all()


def test_ensemble_switches_to_approx_above_its_threshold():
    p = np.random.default_rng(0).random((11, 11))
    assert decode(p) == decode(p, "approx") != decode(p, "atsp")
    assert decode(p, exact_up_to=11) == decode(p, "atsp")
    assert not decode(p).optimal


@pytest.mark.parametrize("seed", range(10))
def test_joint_adds_its_terms_under_any_numbering(seed):
    rng = np.random.default_rng(seed)
    p = rng.integers(1, 4, (5, 5)) / 4
    terms = random_terms(rng, 5, TERMS[1:], integers=True)
    result = decode(p, "joint", keys=range(5), precedence_weight=0.3, **terms)
    scores = [
        0.3 * reference_score(p, order, "joint") + order_score(order, **terms)
        for order in permutations(range(5))
    ]
    assert result.score == pytest.approx(max(scores))

    units = rng.permutation(5)
    pairs = np.ix_(units, units)
    permuted = {name: term[pairs if term.ndim == 2 else units] for name, term in terms.items()}
    renumbered = decode(p[pairs], "joint", keys=units, precedence_weight=0.3, **permuted)
    assert units[renumbered.order].tolist() == result.order

    with pytest.raises(ValueError, match="lop does not read adjacency"):
        decode(p, "lop", **terms)


def test_toposort_breaks_a_cycle_in_favor_of_the_numbering():
    cycle = np.array([[0, 0.9, 0.1], [0.1, 0, 0.9], [0.9, 0.1, 0]])
    assert has_cycle(cycle, np.triu(np.ones((3, 3), bool), 1))
    assert decode(cycle, "toposort").order == [0, 1, 2]
    assert decode(cycle[::-1, ::-1], "toposort").order == [0, 2, 1]


def test_toposort_reads_only_the_entries_in_its_mask():
    both_say_before = [[0, 0.9], [0.9, 0]]
    assert decode(both_say_before, "toposort").order == [0, 1]
    assert decode(both_say_before, "toposort", asked=[[0, 0], [1, 0]]).order == [1, 0]


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize(
    ("p", "options", "message"),
    [
        (np.zeros((2, 3)), {}, "square"),
        (np.zeros(4), {}, "square"),
        ([[0, 1], [0]], {}, "rectangular"),
        ([[0, np.nan], [0, 0]], {}, r"p\[0, 1\] is NaN"),
        ([[0, 0], [1.5, 0]], {}, "between 0 and 1"),
        ([[0, -0.1], [0, 0]], {}, "between 0 and 1"),
        (np.zeros((301, 301)), {}, "limit of 300"),
        (np.zeros((2, 2)), {"keys": ["a"]}, "1 keys for 2"),
        (np.zeros((2, 2)), {"keys": ["a", 1]}, "sortable"),
        (np.zeros((2, 2)), {"asked": np.ones((3, 3))}, "asked has shape"),
        (np.zeros((2, 2)), {"time_limit": "soon"}, "time_limit"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(decoder, p, options, message):
    with pytest.raises(ValueError, match=message):
        decode(p, decoder, **options)


def test_unknown_decoder_error_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"unknown decoder 'tsp'.*atsp"):
        decode([[0]], "tsp")


def test_decoding_does_not_load_torch():
    program = "import sys, sentorder; sentorder.decode([[0]]); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
