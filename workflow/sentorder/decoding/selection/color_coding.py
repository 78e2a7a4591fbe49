"""Color-coding, the decoder of the randomized decoding paper (Deshpande et al., 2007).

Each run colors the classes at random, and finds the best colorful path: one whose k units all have
different colors. The best path overall is found as soon as one run makes it colorful.
"""

import math
import secrets
import time
from functools import cache, partial
from itertools import pairwise

import numpy as np

from sentorder.decoding.compiled import available_cores, kernel
from sentorder.decoding.result import SampledResult
from sentorder.decoding.selection.beam import beam_search
from sentorder.decoding.selection.graph import INF, Graph, NoPathError, Options, score_of
from sentorder.decoding.stopping import NEVER_STOP, run_in_threads

MEMORY_LIMIT = 1 << 30  # in bytes, for the tables of all threads together
MAX_RUNS = 10**7
# Work is counted in table updates.
MIN_WORK_PER_THREAD = 4e6  # less does not repay starting a thread
WORK_PER_BATCH = 5e8  # about 0.1 s; the deadline is checked between batches


class TableTooLargeError(ValueError):
    """The error for a problem that needs too large a table, or too many runs."""


def success_probability(k: int, colors: int) -> float:
    """Return the probability p that one run gives k particular classes distinct colors.

    With r colors, p = r! / ((r - k)! r^k).
    """
    return math.prod((colors - i) / colors for i in range(k))


@cache
def best_color_count(k: int) -> int:
    """Return the number of colors r in [k, 2k] that minimizes the expected work.

    That work is proportional to 2^r / p, where p is `success_probability(k, r)`: a run fills a
    table of 2^r rows, and one run in 1 / p succeeds.
    """

    def log_work(r: int) -> float:
        log_success = math.lgamma(r + 1) - math.lgamma(r - k + 1) - k * math.log(r)
        return r * math.log(2) - log_success

    # Rounding settles exact ties, as at k = 2, in favor of fewer colors.
    return min(range(k, 2 * k + 1), key=lambda r: round(log_work(r), 9))


def runs_needed(k: int, colors: int, delta: float) -> int:
    """Return enough runs to miss the best path with probability at most `delta`.

    This is ceil(ln(1 / delta) / p), where p is `success_probability(k, colors)`, since t runs all
    fail with probability (1 - p)^t <= exp(-p t).
    """
    return math.ceil(-math.log(delta) / success_probability(k, colors))


def color_coding(graph: Graph, k: int, options: Options) -> SampledResult:
    """Return the best path of k units that is found over many random colorings.

    If the deadline passes before the first batch of runs is done, the greedy path is returned.
    """
    n = len(graph.selection)
    colors = best_color_count(k) if options.colors is None else options.colors
    if colors < k:
        raise ValueError(f"colors is {colors}, but a path of {k} units needs at least {k}")
    table_bytes = (8 * n) << colors  # 2^colors rows of n float64 scores
    if table_bytes > MEMORY_LIMIT:
        raise TableTooLargeError(
            f"color-coding at k = {k} needs a table of 2^{colors} x {n} scores, above its "
            f"memory limit of {MEMORY_LIMIT >> 30} GiB. Use decoder='exact'"
        )
    runs = runs_needed(k, colors, options.delta) if options.runs is None else options.runs
    if runs > MAX_RUNS:
        raise TableTooLargeError(
            f"{runs} runs are above the limit of {MAX_RUNS}. Use decoder='exact'"
        )

    # Each set of fewer than k colors takes n updates for each unit that has one of those colors.
    # The second term is the size of the table.
    work_per_run = n * n * sum(math.comb(colors - 1, j) for j in range(k - 1)) + (n << colors)
    useful_threads = 1 + int(runs * work_per_run / MIN_WORK_PER_THREAD)
    threads = min(runs, MEMORY_LIMIT // table_bytes, useful_threads)
    if threads > 1:
        threads = min(threads, options.threads or available_cores())
    seed = secrets.randbits(63) if options.seed is None else options.seed % 2**63
    scores = np.empty(runs)
    paths = np.empty((runs, k), np.int64)

    def run_range(start: int, end: int, stop: np.ndarray) -> None:
        run_colorings(*graph, colors, seed, start, scores[start:end], paths[start:end], stop)

    # A run that takes longer than a batch needs a worker thread, so that it can be stopped midway.
    is_long_run = work_per_run > WORK_PER_BATCH
    runs_per_batch = threads * math.ceil(WORK_PER_BATCH / work_per_run)
    runs_done = 0
    while runs_done < runs and (runs_done == 0 or time.perf_counter() < options.deadline):
        batch_end = min(runs, runs_done + runs_per_batch)
        if threads == 1 and not is_long_run:
            run_range(runs_done, batch_end, NEVER_STOP)
        else:
            boundaries = np.linspace(runs_done, batch_end, threads + 1).astype(int).tolist()
            tasks = [partial(run_range, start, end) for start, end in pairwise(boundaries)]
            run_in_threads(tasks, threads, options.deadline if is_long_run else math.inf)
        if np.isnan(scores[runs_done:batch_end]).any():  # a run was stopped
            break
        runs_done = batch_end

    if runs_done == 0:
        greedy_path = beam_search(*graph, k, 1)
        if len(greedy_path):
            return SampledResult(
                greedy_path.tolist(),
                score_of(greedy_path, graph),
                optimal=False,
                timed_out=True,
                failure_bound=1.0,
                colors=colors,
            )
    timed_out = runs_done < runs
    if timed_out and scores[:runs_done].max(initial=-INF) == -INF:
        raise TimeoutError("color-coding found no path within the time limit")
    best_run = scores[:runs_done].argmax()
    if scores[best_run] == -INF:
        raise NoPathError("color-coding")
    return SampledResult(
        paths[best_run].tolist(),
        score_of(paths[best_run], graph),
        optimal=False,
        timed_out=timed_out,
        failure_bound=(1 - success_probability(k, colors)) ** runs_done,
        colors=colors,
        history=tuple(np.maximum.accumulate(scores[:runs_done]).tolist()),
    )


@kernel
def splitmix64(value: np.uint64) -> np.uint64:
    """Return the SplitMix64 hash of a 64-bit integer."""
    value += np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@kernel
def run_colorings(
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    classes: np.ndarray,
    colors: int,
    seed: int,
    first_run: int,
    scores: np.ndarray,
    paths: np.ndarray,
    stop: np.ndarray | None = None,
) -> None:
    """Fill `scores` and `paths` with the best colorful path of each run, from `first_run` on.

    A color is a hash of the seed, the run and the class, so it does not depend on the thread.
    A run's score is -inf if it has no colorful path, and NaN if `stop` was set.
    """
    n = len(selection)
    table = np.empty((1 << colors, n))
    color_bits = np.empty(n, np.int64)
    for run in range(len(scores)):
        run_hash = splitmix64(splitmix64(np.uint64(seed)) + np.uint64(first_run + run))
        for v in range(n):
            color = splitmix64(run_hash + np.uint64(classes[v])) % np.uint64(colors)
            color_bits[v] = 1 << np.int64(color)
        scores[run] = best_colorful_path(
            selection, transition, first, last, color_bits, table, paths[run], stop
        )


@kernel
def best_colorful_path(
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    color_bits: np.ndarray,
    table: np.ndarray,
    path: np.ndarray,
    stop: np.ndarray | None = None,
) -> float:
    """Fill `path` with the best path of distinct colors, and return its score.

    The score is -inf if there is no such path, and NaN if `stop` was set. `color_bits[v]` is
    1 << the color of v, and `table` is scratch space of shape (2^colors, n).

    `table[S, v]` becomes the best score of a path that uses exactly the colors S and then steps to
    v, without v's selection weight. In this form, each row is a running maximum over whole rows of
    `transition`, which the compiler can vectorize.
    """
    n = len(selection)
    k = len(path)
    best_score = -INF
    best_end = 0
    best_subset = 0
    for subset in range(len(table)):
        # The path's length is the number of bits set in `subset`.
        length = 0
        bits = subset
        while bits:
            length, bits = length + 1, bits & (bits - 1)
        if length >= k:
            continue
        if stop is not None and stop[0]:
            return np.nan
        row = table[subset]
        for v in range(n):
            row[v] = -INF if subset else first[v]
        for u in range(n):
            if subset & color_bits[u]:
                score_at_u = table[subset ^ color_bits[u], u] + selection[u]
                step_weights = transition[u]
                for v in range(n):
                    score_via_u = score_at_u + step_weights[v]
                    row[v] = score_via_u if score_via_u > row[v] else row[v]
        if length == k - 1:
            for v in range(n):
                score = row[v] + selection[v] + last[v]
                if score > best_score and not subset & color_bits[v]:
                    best_score = score
                    best_end = v
                    best_subset = subset
    path[-1] = best_end
    if not best_score > -INF:
        return best_score
    # Trace the path backwards, by finding the unit that gave each table entry its value.
    subset = best_subset
    for position in range(k - 2, -1, -1):
        v = path[position + 1]
        target = table[subset, v]
        for u in range(n):
            bit = subset & color_bits[u]
            if bit and table[subset ^ bit, u] + selection[u] + transition[u, v] == target:
                path[position] = u
                break
        subset ^= color_bits[path[position]]
    return best_score
