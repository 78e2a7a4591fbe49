"""Fixtures for all tests: tiny models, a finished toy workflow, and a runner for commands."""

import io
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from reversal import Reverser
from samples import as_text, recipes, save_tiny_encoder, save_tiny_language_model
from sentorder.commands.main import main
from toy import toy_repository

# The tests run in two processes, which are many times slower if each starts a thread per core.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora and reference results. The test is skipped if there is none."""
    folder = os.environ.get("SENTORDER_SHARED")
    if not folder:
        pytest.skip("SENTORDER_SHARED does not name the folder of corpora and reference results")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    """Keep the tests out of the user's cache of quantized models."""
    os.environ["SENTORDER_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def no_cached_checks(temporary_cache):
    """Forget the results of `check` from earlier tests, so that each test runs the model."""
    shutil.rmtree(Path(os.environ["SENTORDER_CACHE"], "checks"), ignore_errors=True)


@pytest.fixture(autouse=True)
def no_mirror(monkeypatch):
    """Ignore any download mirror that the environment names."""
    monkeypatch.delenv("SENTORDER_MIRROR", raising=False)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a tiny BERT with random weights."""
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_language_model(tmp_path_factory):
    """The folder of a tiny Llama that has learned the order of `recipes`."""
    return save_tiny_language_model(tmp_path_factory.mktemp("language"), steps=120)


@pytest.fixture(scope="session")
def wide_language_model(tmp_path_factory):
    """A tiny Llama that is wide enough to run in int8, so a job can use it without torch."""
    config = {"hidden_size": 256, "num_hidden_layers": 1, "initializer_range": 0.02}
    folder = tmp_path_factory.mktemp("wide")
    return save_tiny_language_model(folder, steps=120, learning_rate=2e-3, **config)


@pytest.fixture(scope="session")
def weak_model(tmp_path_factory, tiny_encoder):
    """The folder of a set model trained for too few steps to learn the order of `recipes`."""
    folder = tmp_path_factory.mktemp("weak")
    (folder / "corpus.txt").write_text(as_text(recipes(100, 0)))
    arguments = ["train", folder / "corpus.txt", "--out", folder / "model"]
    assert main([*map(str, arguments), "--encoder", str(tiny_encoder), "--max-steps", "4"]) == 0
    return folder / "model"


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, tiny_encoder):
    """The folder of a set model from `sentorder train` that has learned the order of `recipes`."""
    folder = tmp_path_factory.mktemp("trained")
    (folder / "corpus.txt").write_text(as_text(recipes(200, 0)))
    arguments = ["train", folder / "corpus.txt", "--out", folder / "my model"]
    arguments += ["--encoder", tiny_encoder, "--learning-rate", "2e-3", "--epochs", "6"]
    assert main(list(map(str, arguments))) == 0
    return folder / "my model"


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A finished run of the toy experiment. A test that changes it must use `cloned` instead."""
    return toy_repository(tmp_path_factory.mktemp("toy") / "my project")


@pytest.fixture
def cloned(toy, tmp_path):
    """A clone of the toy project that a test may change."""
    return toy.clone(tmp_path / "clone")


@pytest.fixture
def sentorder(tmp_path, monkeypatch, capsys):
    """Return a function that runs a command in an empty folder, and returns its standard output.

    With `fails=True`, the command must exit with status 1 and no output, and its error line is
    returned. The standard error of the last run is in the function's attribute `messages`.
    """
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b"", fails=False):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        capsys.readouterr()
        status = main(list(map(str, arguments)))
        out, run.messages = capsys.readouterr()
        assert status == int(fails), run.messages
        if not fails:
            return out
        assert not out
        assert run.messages.splitlines()[-1].startswith("Error: ")
        return run.messages.splitlines()[-1]

    return run


@pytest.fixture
def reverser(monkeypatch):
    """Make every command use `Reverser` in place of a real model."""
    monkeypatch.setattr("sentorder.orderer.orderer.Orderer.load", lambda *_, **__: Reverser())


def pytest_collection_modifyitems(items):
    """Start the tests of the real workflow first, since they are by far the slowest."""
    items.sort(
        key=lambda item: (item.path.name != "test_workflow.py", item.path.parent.name != "pipeline")
    )
