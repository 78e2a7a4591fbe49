"""Kept graphs: one is used again only while it is the graph that would be built."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

from project import damage
from sentorder.models.int8 import sessions


class Table:
    """Looks numbers up in a file of them, and counts how often it was built."""

    def __init__(self, file):
        self.file, self.builds = file, 0
        self.fill(1)

    def fill(self, number):
        np.save(self.file, np.full(5000, number, np.float32))

    def build(self, graph):
        self.builds += 1
        return [graph.Gather(np.load(self.file), graph.input("at", np.int64, 1))]

    def last(self, *settings):
        session = sessions.compiled(self.build, [self.file, *settings])
        return session.run(None, {"at": np.array([4999])})[0].item()


@pytest.fixture
def graphs(tmp_path, monkeypatch):
    sessions.signed_weights_overflow()
    monkeypatch.setenv("SENTORDER_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "graphs"


@pytest.fixture
def table(tmp_path, graphs):
    return Table(tmp_path / "numbers.npy")


def test_a_graph_is_built_once(table):
    assert (table.last(), table.last(), table.builds) == (1, 1, 1)


def test_other_weights_of_the_same_name_size_and_time_are_another_graph(table):
    table.last()
    before = table.file.stat()
    table.fill(2)
    os.utime(table.file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert table.last() == 2


def test_so_are_other_settings_other_code_and_another_processor(table, monkeypatch):
    table.last()
    table.last({"heads": 2})
    monkeypatch.setattr(sessions, "code_digest", lambda: "of a later release")
    table.last()
    overflows = sessions.signed_weights_overflow()
    monkeypatch.setattr(sessions, "signed_weights_overflow", lambda: not overflows)
    table.last()
    assert table.builds == 4


@pytest.mark.parametrize("name", ["graph.onnx", "weights"])
@pytest.mark.parametrize("share_left", [None, 0, 0.5])
def test_a_damaged_graph_is_built_again(table, graphs, name, share_left):
    table.last()
    (file,) = graphs.glob(f"*/{name}")
    if share_left is None:
        file.unlink()
    else:
        os.truncate(file, int(share_left * file.stat().st_size))
    assert (table.last(), table.last(), table.builds) == (1, 1, 2)


def test_so_is_one_whose_weights_changed_in_a_single_byte(table, graphs):
    table.last()
    damage(next(graphs.glob("*/weights")))
    assert (table.last(), table.last(), table.builds) == (1, 1, 2)


def test_what_a_user_keeps_in_the_cache_is_never_dropped(table, graphs):
    own = ["my plots/graph.onnx", f"{'a' * 32}/notes.txt", f"{'b' * 32}/weights/a.txt"]
    for file in (graphs / name for name in own):
        file.parent.mkdir(parents=True)
        file.write_text("mine")
    for folder in graphs.iterdir():
        os.utime(folder, (0, 0))
    table.last()
    assert all((graphs / name).exists() for name in own)


def test_other_users_can_read_the_cache(table, graphs):
    mask = os.umask(0o022)
    table.last()
    os.umask(mask)
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in graphs.rglob("*")}
    assert modes == {(True, 0o755), (False, 0o644)}


def test_a_tilde_is_the_home_folder_and_an_account_may_have_none(table, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("SENTORDER_CACHE", "~/kept")
    table.last()
    assert len(list(tmp_path.glob("home/kept/graphs/*"))) == 1
    for name in ("HOME", "SENTORDER_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    assert table.last() == 1 and not (tmp_path / "~").exists()


def test_a_cache_that_cannot_be_written_to_is_done_without(table, graphs):
    graphs.parent.write_text("a file, which not even root can write into")
    assert table.last() == 1


def test_two_may_build_the_same_graph_at_once(table, graphs):
    both, build = Barrier(2, timeout=60), table.build
    table.build = lambda graph: (both.wait(), build(graph))[1]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda _: table.last(), range(2))) == [1, 1]
    assert len(list(graphs.iterdir())) == 1


def test_a_graph_is_dropped_once_it_has_lain_unused(table, graphs):
    for name in ("used", "unused"):
        table.last(name)
    for folder in graphs.iterdir():
        os.utime(folder, (0, 0))
    for name in ("used", "new", "used"):
        table.last(name)
    assert (len(list(graphs.iterdir())), table.builds) == (2, 3)


def test_a_graph_that_is_not_to_be_kept_leaves_nothing(table, graphs, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    session = sessions.compiled(table.build)
    assert not graphs.exists()
    assert not list(scratch.iterdir())
    assert session.run(None, {"at": np.array([0])})[0] == 1


def test_a_second_run_of_a_language_model_imports_no_onnx(wide_language_model, graphs):
    program = (
        "import sys; from sentorder.reranking.language.loading import load_language_model as load;"
        "print(load(sys.argv[1]).log_likelihoods([[1, 2, 3]]), 'onnx' in sys.modules)"
    )
    command = [sys.executable, "-c", program, wide_language_model]
    first, second = (subprocess.check_output(command, text=True).split() for _ in range(2))
    assert (first, second) == ([first[0], "True"], [first[0], "False"])
