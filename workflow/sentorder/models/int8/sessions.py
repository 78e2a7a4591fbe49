"""Graphs, ready to run. Those of pretrained models are kept, since building one takes seconds."""

import hashlib
import json
import os
import shutil
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnxruntime
from onnxruntime import InferenceSession
from platformdirs import user_cache_path

from sentorder.models.card import sha256
from sentorder.models.int8.graph import GRAPH_FILE, Graph, Value
from sentorder.support.errors import explaining_memory

BUILDERS = ("models", "scoring", "reranking/language")
SECONDS_KEPT_UNUSED = 14 * 24 * 3600
SETTING_UP = threading.Lock()
FATAL = 4  # a lesser error is raised, so it need not be printed too

Build = Callable[[Graph], Sequence[Value]]  # returns the graph's outputs


def compiled(build: Build, made_of: Sequence[Any] = ()) -> InferenceSession:
    """With `made_of`, which lists every file and setting that `build` reads, the graph is kept."""
    unsigned = signed_weights_overflow()
    return kept(build, unsigned, made_of) if made_of else for_once(build, unsigned)


def for_once(build: Build, unsigned: bool) -> InferenceSession:
    with TemporaryDirectory(prefix="sentorder-", ignore_cleanup_errors=True) as folder:
        Graph(Path(folder), unsigned).write(build)
        return session_of(Path(folder))


def kept(build: Build, unsigned: bool, made_of: Sequence[Any]) -> InferenceSession:
    graphs = Path(os.environ.get("SENTORDER_CACHE") or user_cache_path("sentorder"), "graphs")
    facts = json.dumps([code_digest(), unsigned, *made_of], default=content_of, sort_keys=True)
    folder = graphs / hashlib.sha256(facts.encode()).hexdigest()[:32]
    with suppress(OSError):
        os.utime(folder)
    try:
        with explaining_memory():
            return session_of(folder)
    except MemoryError:
        raise
    except Exception:  # it is absent or damaged, and ONNX Runtime's errors share no base class
        shutil.rmtree(folder, ignore_errors=True)
    try:
        graphs.mkdir(parents=True, exist_ok=True)
        drop_unused(graphs)
        with TemporaryDirectory(dir=graphs, ignore_cleanup_errors=True) as work:
            Graph(Path(work), unsigned).write(build)
            session = session_of(Path(work))
            for path in Path(work).iterdir():  # after a power cut, weights of zero would load
                with path.open("rb") as file:
                    os.fsync(file.fileno())
            with suppress(OSError):  # another process was quicker
                Path(work).rename(folder)
            return session
    except OSError:  # a home that is read-only or full
        return for_once(build, unsigned)


def drop_unused(graphs: Path) -> None:
    for folder in graphs.glob("*/"):
        with suppress(FileNotFoundError):
            if folder.stat().st_mtime < time.time() - SECONDS_KEPT_UNUSED:
                shutil.rmtree(folder, ignore_errors=True)


def content_of(file: Path) -> str:
    """The hub's cache names a file by its hash, which spares reading it."""
    return file.resolve().name if file.resolve().parent.name == "blobs" else sha256(file)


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

    def probe(graph: Graph) -> list[Value]:
        rows, weight = graph.input("rows", np.uint8, 2), np.full((64, 16), 127, np.int8)
        return [graph.MatMulIntegerToFloat(rows, weight, 1 / 255, 1 / 127)]

    (total,) = kept(probe, False, ["probe"]).run(None, {"rows": np.full((16, 64), 255, np.uint8)})
    return not np.allclose(total, 64)
