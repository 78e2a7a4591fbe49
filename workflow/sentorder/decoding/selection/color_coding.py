"""Color-coding: colour the classes at random, and find the best path with k distinct colours."""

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
from sentorder.decoding.stopping import NEVER, in_threads

MEMORY_LIMIT = 1 << 30
MAX_RUNS = 10**7
# In table updates. Less than the first is not worth a thread; the second takes about 0.1 s.
WORK_OF_A_THREAD, WORK_OF_A_BATCH = 4e6, 5e8


class TableTooLargeError(ValueError):
    pass


def success_probability(k: int, colors: int) -> float:
    """Return the chance that one run gives k classes distinct colours."""
    return math.prod((colors - i) / colors for i in range(k))


@cache
def best_colors(k: int) -> int:
    """Return the r in [k, 2k] that minimises 2^r / p."""

    def log_cost(r: int) -> float:
        return r * math.log(2) - (math.lgamma(r + 1) - math.lgamma(r - k + 1) - k * math.log(r))

    # Rounding settles exact ties, as at k = 2, in favour of fewer colours.
    return min(range(k, 2 * k + 1), key=lambda r: round(log_cost(r), 9))


def runs_needed(k: int, colors: int, delta: float) -> int:
    return math.ceil(-math.log(delta) / success_probability(k, colors))


def color_coding(graph: Graph, k: int, options: Options) -> SampledResult:
    size, colors = len(graph.selection), options.colors or best_colors(k)
    if colors < k:
        raise ValueError(f"colors is {colors}, but a path of {k} units needs at least {k}")
    table_bytes = 8 * size << colors
    if table_bytes > MEMORY_LIMIT:
        raise TableTooLargeError(
            f"color-coding at k = {k} needs a table of 2^{colors} x {size} scores, above its "
            f"memory limit of {MEMORY_LIMIT >> 30} GiB. Use decoder='exact'"
        )
    runs = options.runs or runs_needed(k, colors, options.delta)
    if runs > MAX_RUNS:
        raise TableTooLargeError(
            f"{runs} runs are above the limit of {MAX_RUNS}. Use decoder='exact'"
        )
    work = size * size * sum(math.comb(colors - 1, j) for j in range(k - 1)) + (size << colors)
    threads = min(runs, MEMORY_LIMIT // table_bytes, 1 + int(runs * work / WORK_OF_A_THREAD))
    if threads > 1:
        threads = min(threads, options.threads or available_cores())
    seed = secrets.randbits(63) if options.seed is None else options.seed % 2**63
    scores, paths = np.empty(runs), np.empty((runs, k), np.int64)

    def run(start: int, end: int, stop: np.ndarray) -> None:
        run_colorings(*graph, colors, seed, start, scores[start:end], paths[start:end], stop)

    done, is_long = 0, work > WORK_OF_A_BATCH
    while done < runs and (not done or time.perf_counter() < options.deadline):
        end = min(runs, done + threads * math.ceil(WORK_OF_A_BATCH / work))
        if threads == 1 and not is_long:
            run(done, end, NEVER)
        else:
            edges = np.linspace(done, end, threads + 1).astype(int).tolist()
            tasks = [partial(run, *share) for share in pairwise(edges)]
            in_threads(tasks, threads, options.deadline if is_long else math.inf)
        if np.isnan(scores[done:end]).any():
            break
        done = end
    if not done and len(greedy := beam_search(*graph, k, 1)):
        return SampledResult(
            greedy.tolist(), score_of(greedy, graph), False, None, True, 1.0, colors
        )
    if done < runs and scores[:done].max(initial=-INF) == -INF:
        raise TimeoutError("color-coding found no path within the time limit")
    best = scores[:done].argmax()
    if scores[best] == -INF:
        raise NoPathError("color-coding")
    return SampledResult(
        paths[best].tolist(),
        score_of(paths[best], graph),
        optimal=False,
        timed_out=done < runs,
        failure_bound=(1 - success_probability(k, colors)) ** done,
        colors=colors,
        history=tuple(np.maximum.accumulate(scores[:done]).tolist()),
    )


@kernel
def mix(value: np.uint64) -> np.uint64:
    """SplitMix64. Colours are a function of seed, run and class, whichever thread draws them."""
    value += np.uint64(0x9E3779B97F4A7C15)
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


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
    n = len(selection)
    table, bits = np.empty((1 << colors, n)), np.empty(n, np.int64)
    for run in range(len(scores)):
        stream = mix(mix(np.uint64(seed)) + np.uint64(first_run + run))
        for v in range(n):
            bits[v] = 1 << np.int64(mix(stream + np.uint64(classes[v])) % np.uint64(colors))
        scores[run] = best_colorful(
            selection, transition, first, last, bits, table, paths[run], stop
        )


@kernel
def best_colorful(
    selection: np.ndarray,
    transition: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
    bits: np.ndarray,
    table: np.ndarray,
    path: np.ndarray,
    stop: np.ndarray | None = None,
) -> float:
    """Fill `path` and return its score, or NaN if stopped.

    `table[S, v]` is the best path that uses exactly the colours S and then steps to v, without v's
    own weight. Held so, a row is a running maximum of whole rows of `transition`.
    """
    n, k = len(selection), len(path)
    best, end, end_colors = -INF, 0, 0
    for subset in range(len(table)):
        length, rest = 0, subset
        while rest:
            length, rest = length + 1, rest & rest - 1
        if length >= k:
            continue
        if stop is not None and stop[0]:
            return np.nan
        row = table[subset]
        for v in range(n):
            row[v] = -INF if subset else first[v]
        for u in range(n):
            if subset & bits[u]:
                reached, steps = table[subset ^ bits[u], u] + selection[u], transition[u]
                for v in range(n):
                    through = reached + steps[v]
                    row[v] = through if through > row[v] else row[v]
        for v in range(n if length == k - 1 else 0):
            if row[v] + selection[v] + last[v] > best and not subset & bits[v]:
                best, end, end_colors = row[v] + selection[v] + last[v], v, subset
    path[-1], subset = end, end_colors
    for position in range(k - 2 if best > -INF else -1, -1, -1):
        v = path[position + 1]
        target = table[subset, v]
        for u in range(n):
            inside = subset & bits[u]
            if inside and table[subset ^ inside, u] + selection[u] + transition[u, v] == target:
                path[position] = u
                break
        subset ^= bits[path[position]]
    return best
