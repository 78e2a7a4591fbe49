"""Graphs, ready to run. Those of pretrained models are kept, since building one takes seconds."""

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

from sentorder.models.identity import file_sha256
from sentorder.models.int8.cache import adding, graphs_folder, is_whole
from sentorder.models.int8.graph import GRAPH_FILE, GraphBuilder, Value

BUILDERS = ("models", "scoring", "reranking/language")
SETTING_UP = threading.Lock()
FATAL = 4  # a lesser error is raised, so it need not be printed too

Build = Callable[[GraphBuilder], Sequence[Value]]  # returns the graph's outputs


def compiled(build: Build, made_of: Sequence[Any] = ()) -> InferenceSession:
    """With `made_of`, which lists every file and setting that `build` reads, the graph is kept."""
    unsigned = signed_weights_overflow()
    return kept(build, unsigned, made_of) if made_of else for_once(build, unsigned)


def for_once(build: Build, unsigned: bool) -> InferenceSession:
    with TemporaryDirectory(prefix="sentorder-", ignore_cleanup_errors=True) as folder:
        GraphBuilder(Path(folder), unsigned).write(build)
        return session_of(Path(folder))


def kept(build: Build, unsigned: bool, made_of: Sequence[Any]) -> InferenceSession:
    graphs = graphs_folder()
    if not graphs:
        return for_once(build, unsigned)
    facts = json.dumps([code_digest(), unsigned, *made_of], default=file_sha256, sort_keys=True)
    folder = graphs / hashlib.sha256(facts.encode()).hexdigest()[:32]
    with suppress(OSError):
        os.utime(folder)
    if is_whole(folder):
        return session_of(folder)
    try:
        with adding(folder) as work:
            GraphBuilder(work, unsigned).write(build)
            return session_of(work)
    except OSError:  # a home that is read-only or full
        return for_once(build, unsigned)


@cache
def code_digest() -> str:
    package = Path(__file__).parents[2]
    sources = sorted(path for name in BUILDERS for path in (package / name).rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()


def session_of(folder: Path) -> InferenceSession:
    """A session has one thread, since documents share cores better than operations do."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, FATAL
    # Its rewriting of a graph doubles the time to load one, and makes none of ours faster.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_mem_pattern = False  # shapes seldom repeat
    options.add_session_config_entry("session.use_env_allocators", "1")
    with SETTING_UP:
        set_up()
    providers = ["CPUExecutionProvider"]
    return InferenceSession(folder / GRAPH_FILE, options, providers, enable_fallback=False)


@cache
def set_up() -> None:
    """All sessions share one pool of memory. Fresh pages would cost more than the arithmetic."""
    onnxruntime.disable_telemetry_events()  # for a program that imported it before sentorder
    pool = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
    memory = onnxruntime.OrtMemoryInfo("Cpu", pool, 0, onnxruntime.OrtMemType.DEFAULT)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


@cache
def signed_weights_overflow() -> bool:
    """On x86 without VNNI, a sum of two products is kept in 16 bits."""

    def probe(graph: GraphBuilder) -> list[Value]:
        rows, weight = graph.input("rows", np.uint8, 2), np.full((64, 16), 127, np.int8)
        return [graph.MatMulIntegerToFloat(rows, weight, 1 / 255, 1 / 127)]

    (total,) = kept(probe, False, ["probe"]).run(None, {"rows": np.full((16, 64), 255, np.uint8)})
    return not np.allclose(total, 64)
