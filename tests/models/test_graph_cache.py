"""A cached ONNX graph is reused only while it is the graph that would be built."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

from project import damage
from sentorder.models.int8 import sessions


class LookupTable:
    """A graph that looks up numbers from a file, with a count of how often it was built."""

    def __init__(self, file):
        self.file = file
        self.builds = 0
        self.fill(1)

    def fill(self, number):
        np.save(self.file, np.full(5000, number, np.float32))

    def build(self, graph):
        self.builds += 1
        return [graph.Gather(np.load(self.file), graph.input("index", np.int64, 1))]

    def run(self, *settings):
        """Load the graph through the cache, and return the table's last number."""
        session = sessions.create_session(self.build, [self.file, *settings])
        return session.run(None, {"index": np.array([4999])})[0].item()


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    sessions.signed_weights_overflow()  # so that its probe graph stays out of this cache
    monkeypatch.setenv("SENTORDER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "graphs"


@pytest.fixture
def table(tmp_path, cache_folder):
    return LookupTable(tmp_path / "numbers.npy")


def test_a_graph_is_built_once(table):
    assert table.run() == 1
    assert table.run() == 1
    assert table.builds == 1


def test_new_weights_with_the_same_name_size_and_time_rebuild_the_graph(table):
    table.run()
    before = table.file.stat()
    table.fill(2)
    os.utime(table.file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert table.run() == 2


def test_other_settings_other_code_or_another_processor_rebuild_the_graph(table, monkeypatch):
    table.run()
    table.run({"heads": 2})
    monkeypatch.setattr(sessions, "source_hash", lambda *_: "of a later release")
    table.run()
    overflows = sessions.signed_weights_overflow()
    monkeypatch.setattr(sessions, "signed_weights_overflow", lambda: not overflows)
    table.run()
    assert table.builds == 4


@pytest.mark.parametrize("name", ["graph.onnx", "weights"])
@pytest.mark.parametrize("fraction_left", [None, 0, 0.5])
def test_a_missing_or_truncated_file_rebuilds_the_graph(table, cache_folder, name, fraction_left):
    table.run()
    (file,) = cache_folder.glob(f"*/{name}")
    if fraction_left is None:
        file.unlink()
    else:
        os.truncate(file, int(fraction_left * file.stat().st_size))
    assert table.run() == 1
    assert table.run() == 1
    assert table.builds == 2


def test_one_changed_byte_in_the_cached_weights_rebuilds_the_graph(table, cache_folder):
    table.run()
    damage(next(cache_folder.glob("*/weights")))
    assert table.run() == 1
    assert table.run() == 1
    assert table.builds == 2


def test_a_users_own_files_in_the_cache_are_never_deleted(table, cache_folder):
    names = ["my plots/graph.onnx", f"{'a' * 32}/notes.txt", f"{'b' * 32}/weights/a.txt"]
    files = [cache_folder / name for name in names]
    for file in files:
        file.parent.mkdir(parents=True)
        file.write_text("mine")
    for folder in cache_folder.iterdir():
        os.utime(folder, (0, 0))
    table.run()
    assert all(file.exists() for file in files)


def test_other_users_can_read_the_cache(table, cache_folder):
    old_umask = os.umask(0o022)
    table.run()
    os.umask(old_umask)
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in cache_folder.rglob("*")}
    assert modes == {(True, 0o755), (False, 0o644)}


def test_the_cache_path_expands_a_tilde_and_needs_no_home_folder(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SENTORDER_CACHE", "~/kept")
    table.run()
    assert len(list(tmp_path.glob("home/kept/graphs/*"))) == 1
    for name in ("HOME", "SENTORDER_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)  # raises KeyError, as for an unknown user
    assert table.run() == 1
    assert not (tmp_path / "~").exists()


def test_a_graph_runs_even_if_the_cache_cannot_be_written(table, cache_folder):
    cache_folder.parent.write_text("a file, which not even root can write into")
    assert table.run() == 1


def test_two_threads_can_build_the_same_graph_at_once(table, cache_folder):
    both_building = Barrier(2, timeout=60)
    build = table.build

    def build_together(graph):
        both_building.wait()
        return build(graph)

    table.build = build_together
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: table.run(), range(2))) == [1, 1]
    assert len(list(cache_folder.iterdir())) == 1


def test_a_long_unused_graph_is_deleted(table, cache_folder):
    for name in ("used", "unused"):
        table.run(name)
    for folder in cache_folder.iterdir():
        os.utime(folder, (0, 0))
    for name in ("used", "new", "used"):
        table.run(name)
    assert len(list(cache_folder.iterdir())) == 2
    assert table.builds == 3


def test_a_graph_without_a_cache_key_leaves_no_files(table, cache_folder, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    session = sessions.create_session(table.build)
    assert not cache_folder.exists()
    assert not list(scratch.iterdir())
    assert session.run(None, {"index": np.array([0])})[0] == 1


RUN_LANGUAGE_MODEL = """
import sys
from sentorder.reranking.language import load_language_model
print(load_language_model(sys.argv[1]).log_likelihoods([[1, 2, 3]]), "onnx" in sys.modules)
"""


def test_a_second_run_of_a_language_model_does_not_import_onnx(wide_language_model, cache_folder):
    command = [sys.executable, "-c", RUN_LANGUAGE_MODEL, wide_language_model]
    first_result, first_imports_onnx = subprocess.check_output(command, text=True).split()
    second_result, second_imports_onnx = subprocess.check_output(command, text=True).split()
    assert first_result == second_result
    assert (first_imports_onnx, second_imports_onnx) == ("True", "False")
