"""`select` and `best_selections`: the properties that all decoders share, and those of each one."""

import math
from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy import stats

from sentorder import best_selections, select
from sentorder.decoding.select import DECODERS
from sentorder.decoding.selection import color_coding
from sentorder.decoding.selection.exact import search_with_tolls
from sentorder.decoding.selection.graph import as_graph, score_of

# Settings under which even the inexact decoders are almost certainly right on small graphs.
THOROUGH_OPTIONS = {"width": 10**5, "delta": 1e-9}


def random_graph(seed, size=None):
    """Return small arguments for `select`, sometimes with ties, shared classes or -inf weights."""
    rng = np.random.default_rng(seed)
    if size is None:
        size = int(rng.integers(1, 8))
    integers = rng.random() < 0.3
    forbidden = rng.choice([0, 0.2, 0.6])

    def weights(shape, share):
        values = rng.integers(-2, 2, shape) if integers else rng.normal(-1, 2, shape)
        return np.where(rng.random(shape) < share, -np.inf, values)

    graph = {
        "selection": weights(size, forbidden / 8),
        "transition": weights((size, size), forbidden),
    }
    graph["classes"] = rng.integers(-size, size, size) if rng.random() < 0.7 else np.arange(size)
    if rng.random() < 0.5:
        graph["first"] = weights(size, forbidden / 4)
        graph["last"] = weights(size, forbidden / 4)
    class_count = len(set(graph["classes"]))
    graph["k"] = int(rng.integers(1, class_count + 1))
    return graph


def dense_graph(seed, size, k):
    rng = np.random.default_rng(seed)
    return {"selection": rng.normal(size=size), "transition": rng.normal(size=(size, size)), "k": k}


def reference_score(path, selection, transition, k, classes=None, first=None, last=None):
    """Return a path's score from its definition, or -inf unless it has k distinct classes."""
    if len({v if classes is None else classes[v] for v in path}) != k:
        return -np.inf
    ends = 0 if first is None else first[path[0]] + last[path[-1]]
    return ends + sum(selection[v] for v in path) + sum(transition[step] for step in pairwise(path))


def brute_force_score(graph):
    paths = permutations(range(len(graph["selection"])), graph["k"])
    return max(reference_score(path, **graph) for path in paths)


@pytest.mark.parametrize("seed", range(120))
def test_best_selections_matches_brute_force(seed):
    graph = random_graph(seed)
    paths = permutations(range(len(graph["selection"])), graph["k"])
    all_scores = [reference_score(path, **graph) for path in paths]
    scores = sorted((score for score in all_scores if score > -np.inf), reverse=True)
    if not scores:
        with pytest.raises(ValueError, match="no feasible path"):
            best_selections(**graph, count=30)
        return
    results = best_selections(**graph, count=30)
    assert [reference_score(r.order, **graph) for r in results] == pytest.approx(scores[:30])
    assert [r.score for r in results] == pytest.approx(scores[:30])
    assert len({tuple(r.order) for r in results if r.optimal}) == len(results)


def test_best_selections_marks_only_its_last_result_as_timed_out():
    *proved, last = best_selections(**dense_graph(0, 30, 4), count=10**6, time_limit=0.05)
    assert last.timed_out and not any(result.timed_out for result in proved)


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("seed", range(120))
def test_select_matches_brute_force(decoder, seed):
    graph = random_graph(seed)
    best = brute_force_score(graph)
    if best == -np.inf:
        with pytest.raises(ValueError, match="no feasible path"):
            select(**graph, decoder=decoder, **THOROUGH_OPTIONS)
        return
    result = select(**graph, decoder=decoder, **THOROUGH_OPTIONS)
    assert len(result.order) == graph["k"]
    assert (
        result.score == pytest.approx(reference_score(result.order, **graph)) == pytest.approx(best)
    )
    assert result.optimal == (decoder in ("exact", "ilp"))


@pytest.mark.parametrize("seed", range(120))
def test_search_with_tolls_matches_brute_force(seed):
    graph = random_graph(seed, size=7)
    ends = (graph.get("first"), graph.get("last"))
    validated, _ = as_graph(graph["selection"], graph["transition"], *ends, graph["classes"])
    path, gap = search_with_tolls(validated, graph["k"], np.empty(0, np.int64), math.inf)
    assert gap == 0
    assert score_of(path, validated) == pytest.approx(brute_force_score(graph))


def triangles_graph(seed, size, k):
    """Return a graph with three heavy triangles. Walks circle them, which weakens exact's bound."""
    graph = dense_graph(seed, size, k)
    group = np.arange(size) // 3
    graph["transition"] += 6 * (group[:, None] == group) * (group < 3)
    return graph | {"classes": np.minimum(np.arange(size), size - 3)}


@pytest.mark.parametrize("seed", range(6))
def test_exact_agrees_with_the_ilp_when_its_bound_is_weak(seed):
    graph = triangles_graph(seed, 18, 11)
    result = select(**graph)
    assert reference_score(result.order, **graph) == pytest.approx(
        select(**graph, decoder="ilp").score
    )


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize(("scale", "offset"), [(1e-8, 0), (1e8, 0), (1, -1e5)])
def test_scaling_or_shifting_the_weights_keeps_the_path(decoder, scale, offset):
    graph = dense_graph(0, 10, 4)
    selection = scale * graph["selection"] + offset
    transition = scale * graph["transition"] + offset
    assert (
        select(selection, transition, 4, decoder, **THOROUGH_OPTIONS).order == select(**graph).order
    )


@pytest.mark.parametrize("decoder", DECODERS)
def test_select_accepts_lists_and_string_classes_and_ignores_the_diagonal(decoder):
    transition = [[np.nan, 9, 1], [9, np.inf, 0], [0, 0, 0]]
    assert select([2, 1, 0], transition, 2, decoder, ["run", "run", "far"]).order == [0, 2]


def test_exact_does_not_enumerate_paths_when_all_scores_tie():
    assert select(np.full(60, 0.1), np.full((60, 60), -0.7), 20).optimal


@pytest.mark.parametrize("decoder", ["exact", "ilp", "color_coding"])
def test_a_timeout_is_reported(decoder):
    graph = triangles_graph(0, 25, 10)
    result = select(**graph, decoder=decoder, time_limit=0)
    assert result.timed_out and not result.optimal
    assert result.score == pytest.approx(reference_score(result.order, **graph))
    if decoder == "color_coding":
        assert result.failure_bound > 0.001
    else:
        assert result.score + result.gap >= select(**graph).score - 1e-9


@pytest.mark.parametrize("width", [1, 2, 7])
@pytest.mark.parametrize("seed", range(10))
def test_beam_matches_a_plain_python_beam_search(width, seed):
    graph = dense_graph(seed, 9, 4) | {"classes": np.arange(9) % 6}
    paths = [()]
    for length in range(1, 5):
        extended = [(*path, v) for path in paths for v in range(9)]
        scores = {path: reference_score(path, **graph | {"k": length}) for path in extended}
        best_paths = sorted(extended, key=scores.get, reverse=True)[:width]
        paths = [path for path in best_paths if scores[path] > -np.inf]
    assert select(**graph, decoder="beam", width=width).order == list(paths[0])


@pytest.mark.parametrize(("k", "colors", "p"), [(3, 4, 24 / 64), (5, 6, 720 / 6**5)])
def test_one_coloring_succeeds_with_the_theoretical_probability(k, colors, p):
    graph = dense_graph(0, 12, k) | {"classes": np.arange(12) // 2 * 7}
    best = select(**graph).order
    hits = 0
    for seed in range(3000):
        try:
            result = select(**graph, decoder="color_coding", colors=colors, runs=1, seed=seed)
        except ValueError:  # this coloring has no colorful path
            continue
        if result.order == best:
            hits += 1
    assert stats.binomtest(hits, 3000, p).pvalue > 0.01


def test_color_coding_fails_no_more_often_than_delta():
    graph = dense_graph(1, 20, 4)
    best = select(**graph).order
    results = [
        select(**graph, decoder="color_coding", delta=0.1, seed=seed) for seed in range(3000)
    ]
    failures = sum(result.order != best for result in results)
    assert failures <= 0.1 * 3000
    assert stats.binomtest(failures, 3000, results[0].failure_bound).pvalue > 0.01


def test_the_number_of_colors_minimizes_the_expected_work():
    for k in range(1, 30):
        costs = {r: 2**r * r**k / math.perm(r, k) for r in range(k, 2 * k + 1)}
        assert costs[color_coding.best_color_count(k)] == pytest.approx(min(costs.values()))
    assert color_coding.best_color_count(1000) / 1000 == pytest.approx(1.302, abs=0.002)


def test_the_number_of_runs_follows_from_delta():
    result = select(**dense_graph(0, 20, 5), decoder="color_coding")
    p = math.perm(result.colors, 5) / result.colors**5
    assert len(result.history) == math.ceil(math.log(1000) / p)
    assert list(result.history) == sorted(result.history)
    assert result.history[-1] == pytest.approx(result.score)
    assert result.failure_bound <= 0.001


def test_threads_do_not_change_the_answer_for_a_seed():
    graph = dense_graph(0, 60, 6) | {"decoder": "color_coding"}
    one, two, five = (select(**graph, seed=3, threads=threads) for threads in (1, 2, 5))
    assert one == two == five
    assert one.history != select(**graph, seed=4).history


def test_a_table_past_the_memory_limit_is_refused():
    with pytest.raises(ValueError, match=r"limit of 1 GiB.*exact"):
        select(**dense_graph(0, 100, 20), decoder="color_coding")


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"k": 0}, "k must be a whole number of at least 1"),
        ({"k": 1.5}, "k must be a whole number"),
        ({"k": 4}, "above the number of classes, which is 3"),
        ({"classes": [5, 5, 5]}, "above the number of classes, which is 1"),
        ({"classes": [0, 1]}, r"classes must be \(3,\)"),
        ({"classes": [0, 1, np.nan]}, "NaN"),
        ({"selection": [0, 0]}, r"selection must be \(3,\)"),
        ({"transition": np.zeros((3, 2))}, "square"),
        ({"selection": [0, np.nan, 0]}, r"selection\[1\] is NaN"),
        ({"transition": np.full((3, 3), np.nan)}, r"transition\[0, 1\] is NaN"),
        ({"last": [0, 0, np.inf]}, r"last\[2\] is inf"),
        ({"transition": np.full((3, 3), -np.inf)}, "no feasible path"),
        ({"selection": np.full(3, -np.inf)}, "no feasible path"),
        ({"width": 0}, "width"),
        ({"delta": 1}, "delta"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(decoder, changes, message):
    with pytest.raises(ValueError, match=message):
        select(**dense_graph(0, 3, 2) | changes, decoder=decoder)
