"""The contract that every selection decoder keeps, and what is particular to each."""

import math
from itertools import pairwise, permutations

import numpy as np
import pytest
from scipy import stats

from sentorder import best_selections, select
from sentorder.decoding.select import DECODERS
from sentorder.decoding.selection import color_coding
from sentorder.decoding.selection.exact import escalate
from sentorder.decoding.selection.graph import as_graph, score_of

# Settings under which even the inexact decoders are all but sure to be right on small graphs.
GENEROUS = {"width": 10**5, "delta": 1e-9}


def random_graph(seed, size=None):
    rng = np.random.default_rng(seed)
    size = size or int(rng.integers(1, 8))
    whole, forbidden = rng.random() < 0.3, rng.choice([0, 0.2, 0.6])

    def weights(shape, share):
        values = rng.integers(-2, 2, shape) if whole else rng.normal(-1, 2, shape)
        return np.where(rng.random(shape) < share, -np.inf, values)

    graph = {
        "selection": weights(size, forbidden / 8),
        "transition": weights((size, size), forbidden),
    }
    graph["classes"] = rng.integers(-size, size, size) if rng.random() < 0.7 else np.arange(size)
    if rng.random() < 0.5:
        graph |= {"first": weights(size, forbidden / 4), "last": weights(size, forbidden / 4)}
    return graph | {"k": int(rng.integers(1, len(set(graph["classes"])) + 1))}


def dense_graph(seed, size, k):
    rng = np.random.default_rng(seed)
    return {"selection": rng.normal(size=size), "transition": rng.normal(size=(size, size)), "k": k}


def rescore(path, selection, transition, k, classes=None, first=None, last=None):
    if len({v if classes is None else classes[v] for v in path}) != k:
        return -np.inf
    ends = 0 if first is None else first[path[0]] + last[path[-1]]
    return ends + sum(selection[v] for v in path) + sum(transition[step] for step in pairwise(path))


def brute_force(graph):
    paths = permutations(range(len(graph["selection"])), graph["k"])
    return max(rescore(path, **graph) for path in paths)


@pytest.mark.parametrize("seed", range(120))
def test_the_best_several_equal_brute_force(seed):
    graph = random_graph(seed)
    paths = permutations(range(len(graph["selection"])), graph["k"])
    scores = sorted((s for path in paths if (s := rescore(path, **graph)) > -np.inf), reverse=True)
    if not scores:
        with pytest.raises(ValueError, match="no feasible path"):
            best_selections(**graph, count=30)
        return
    results = best_selections(**graph, count=30)
    assert [rescore(r.order, **graph) for r in results] == pytest.approx(scores[:30])
    assert [r.score for r in results] == pytest.approx(scores[:30])
    assert len({tuple(r.order) for r in results if r.optimal}) == len(results)


def test_a_list_that_runs_out_of_time_says_so():
    *proved, last = best_selections(**dense_graph(0, 30, 4), count=10**6, time_limit=0.05)
    assert last.timed_out and not any(result.timed_out for result in proved)


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("seed", range(120))
def test_equals_brute_force(decoder, seed):
    graph = random_graph(seed)
    best = brute_force(graph)
    if best == -np.inf:
        with pytest.raises(ValueError, match="no feasible path"):
            select(**graph, decoder=decoder, **GENEROUS)
        return
    result = select(**graph, decoder=decoder, **GENEROUS)
    assert len(result.order) == graph["k"]
    assert result.score == pytest.approx(rescore(result.order, **graph)) == pytest.approx(best)
    assert result.optimal == (decoder in ("exact", "ilp"))


@pytest.mark.parametrize("seed", range(120))
def test_the_search_for_hard_graphs_equals_brute_force(seed):
    graph = random_graph(seed, size=7)
    ends = (graph.get("first"), graph.get("last"))
    checked, _ = as_graph(graph["selection"], graph["transition"], *ends, graph["classes"])
    path, gap = escalate(checked, graph["k"], np.empty(0, np.int64), math.inf)
    assert gap == 0
    assert score_of(path, checked) == pytest.approx(brute_force(graph))


def cliques_graph(seed, size, k):
    """A few strong triangles, which a walk could go round for ever."""
    graph = dense_graph(seed, size, k)
    group = np.arange(size) // 3
    graph["transition"] += 6 * (group[:, None] == group) * (group < 3)
    return graph | {"classes": np.minimum(np.arange(size), size - 3)}


@pytest.mark.parametrize("seed", range(6))
def test_exact_agrees_with_the_ilp_where_walks_mislead(seed):
    graph = cliques_graph(seed, 18, 11)
    result = select(**graph)
    assert rescore(result.order, **graph) == pytest.approx(select(**graph, decoder="ilp").score)


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize(("scale", "offset"), [(1e-8, 0), (1e8, 0), (1, -1e5)])
def test_scale_and_offset_do_not_matter(decoder, scale, offset):
    graph = dense_graph(0, 10, 4)
    selection, transition = (scale * graph[name] + offset for name in ("selection", "transition"))
    assert select(selection, transition, 4, decoder, **GENEROUS).order == select(**graph).order


@pytest.mark.parametrize("decoder", DECODERS)
def test_lists_named_classes_and_an_ignored_diagonal(decoder):
    transition = [[np.nan, 9, 1], [9, np.inf, 0], [0, 0, 0]]
    assert select([2, 1, 0], transition, 2, decoder, ["run", "run", "far"]).order == [0, 2]


def test_ties_everywhere_do_not_make_exact_enumerate():
    assert select(np.full(60, 0.1), np.full((60, 60), -0.7), 20).optimal


@pytest.mark.parametrize("decoder", ["exact", "ilp", "color_coding"])
def test_a_timeout_is_reported(decoder):
    graph = cliques_graph(0, 25, 10)
    result = select(**graph, decoder=decoder, time_limit=0)
    assert result.timed_out and not result.optimal
    assert result.score == pytest.approx(rescore(result.order, **graph))
    if decoder == "color_coding":
        assert result.failure_bound > 0.001
    else:
        assert result.score + result.gap >= select(**graph).score - 1e-9


@pytest.mark.parametrize("width", [1, 2, 7])
@pytest.mark.parametrize("seed", range(10))
def test_beam_equals_a_plain_one(width, seed):
    graph = dense_graph(seed, 9, 4) | {"classes": np.arange(9) % 6}
    paths = [()]
    for length in range(1, 5):
        longer = [(*path, v) for path in paths for v in range(9)]
        paths = sorted(longer, key=lambda path: -rescore(path, **graph | {"k": length}))[:width]
        paths = [path for path in paths if rescore(path, **graph | {"k": length}) > -np.inf]
    assert select(**graph, decoder="beam", width=width).order == list(paths[0])


@pytest.mark.parametrize(("k", "colors", "p"), [(3, 4, 24 / 64), (5, 6, 720 / 6**5)])
def test_one_coloring_succeeds_as_often_as_theory_says(k, colors, p):
    graph = dense_graph(0, 12, k) | {"classes": np.arange(12) // 2 * 7}
    best, hits = select(**graph).order, 0
    for seed in range(3000):
        try:
            hits += (
                select(**graph, decoder="color_coding", colors=colors, runs=1, seed=seed).order
                == best
            )
        except ValueError:
            continue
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


def test_colors_and_runs_follow_from_k_and_delta():
    for k in range(1, 30):
        costs = {r: 2**r * r**k / math.perm(r, k) for r in range(k, 2 * k + 1)}
        assert costs[color_coding.best_colors(k)] == pytest.approx(min(costs.values()))
    assert color_coding.best_colors(1000) / 1000 == pytest.approx(1.302, abs=0.002)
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
def test_bad_input(decoder, changes, message):
    with pytest.raises(ValueError, match=message):
        select(**dense_graph(0, 3, 2) | changes, decoder=decoder)
