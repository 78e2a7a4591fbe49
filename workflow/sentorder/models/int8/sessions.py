"""Create ONNX Runtime sessions, from cached graphs where possible."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnxruntime
from onnxruntime import InferenceSession

from sentorder.models.int8.cache import add_entry, is_intact
from sentorder.models.int8.graph import GRAPH_FILE, GraphBuilder, Value
from sentorder.models.weights import file_sha256
from sentorder.support.cache import cache_folder
from sentorder.support.hashes import source_hash

# The packages whose code builds graphs. An edit to any of them invalidates the cache.
BUILDER_PACKAGES = ("models", "scoring", "reranking/language")
SETUP_LOCK = threading.Lock()
LOG_FATAL_ONLY = 4  # other errors are raised as exceptions, so they need not be printed too

BuildFunction = Callable[[GraphBuilder], Sequence[Value]]  # returns the graph's outputs


def create_session(
    build: BuildFunction, cache_key: Sequence[Any] = (), threads: int = 1
) -> InferenceSession:
    """Return a session that runs the graph that `build` makes, with `threads` for each operation.

    The graph is cached only if `cache_key` is given. That must list every file (as a `Path`, whose
    contents are hashed) and every setting that `build` reads.
    """
    unsigned_weights = signed_weights_overflow()
    if cache_key:
        return cached_session(build, unsigned_weights, cache_key, threads)
    return uncached_session(build, unsigned_weights, threads)


def uncached_session(
    build: BuildFunction, unsigned_weights: bool, threads: int
) -> InferenceSession:
    """Build a graph in a temporary folder, and load it."""
    with TemporaryDirectory(prefix="sentorder-", ignore_cleanup_errors=True) as folder:
        GraphBuilder(Path(folder), unsigned_weights).write(build)
        return load_session(Path(folder), threads)


def cached_session(
    build: BuildFunction, unsigned_weights: bool, cache_key: Sequence[Any], threads: int = 1
) -> InferenceSession:
    """Load a graph from the cache, building it first if it is missing or damaged.

    If the cache cannot be written, the graph is built in a temporary folder instead.
    """
    graphs_folder = cache_folder("graphs")
    if not graphs_folder:
        return uncached_session(build, unsigned_weights, threads)
    full_key = [source_hash(*BUILDER_PACKAGES), unsigned_weights, *cache_key]
    serialized_key = json.dumps(full_key, default=file_sha256, sort_keys=True)
    entry = graphs_folder / hashlib.sha256(serialized_key.encode()).hexdigest()[:32]
    with suppress(OSError):
        os.utime(entry)  # so that it is not deleted as unused
    if is_intact(entry):
        return load_session(entry, threads)
    try:
        with add_entry(entry) as folder:
            GraphBuilder(folder, unsigned_weights).write(build)
            return load_session(folder, threads)
    except OSError:  # the cache is read-only or full
        return uncached_session(build, unsigned_weights, threads)


def load_session(folder: Path, threads: int) -> InferenceSession:
    """Load the graph in `folder`."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads would otherwise keep their cores busy while another model runs.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.log_severity_level = LOG_FATAL_ONLY
    # Graph optimization doubles the loading time, and makes none of these graphs faster.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # shapes seldom repeat
    options.add_session_config_entry("session.use_env_allocators", "1")
    with SETUP_LOCK:
        set_up_onnxruntime()
    providers = ["CPUExecutionProvider"]
    return InferenceSession(folder / GRAPH_FILE, options, providers, enable_fallback=False)


@cache
def set_up_onnxruntime() -> None:
    """Turn off telemetry, and register one memory arena for all sessions. This runs once.

    Without an arena, allocating fresh pages would cost more than the arithmetic.
    """
    onnxruntime.disable_telemetry_events()  # for a program that imported it before sentorder
    arena = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", arena, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


@cache
def signed_weights_overflow() -> bool:
    """Return whether products with int8 weights overflow on this CPU, by running a worst case.

    On x86 without VNNI instructions, the sum of two products is held in 16 bits.
    """

    def build(graph: GraphBuilder) -> list[Value]:
        activations = graph.input("activations", np.uint8, 2)
        weight = np.full((64, 16), 127, np.int8)
        return [graph.MatMulIntegerToFloat(activations, weight, 1 / 255, 1 / 127)]

    session = cached_session(build, unsigned_weights=False, cache_key=["probe"])
    (product,) = session.run(None, {"activations": np.full((16, 64), 255, np.uint8)})
    return not np.allclose(product, 64)  # each entry is a sum of 64 products that scale to 1
