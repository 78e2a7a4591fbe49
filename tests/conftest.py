import io
import os
from pathlib import Path

import pytest
from hypothesis import settings

from reversal import Reverser
from samples import as_text, recipes, save_tiny_encoder, save_tiny_language_model
from sentorder.commands.main import main
from toy import toy_repository

# Two processes that each spin a thread for every core are many times slower than with one each.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = os.environ.get("SENTORDER_SHARED")
    if not folder:
        pytest.skip("SENTORDER_SHARED does not name the folder of corpora and reference results")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["SENTORDER_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def no_mirror(monkeypatch):
    monkeypatch.delenv("SENTORDER_MIRROR", raising=False)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_language_model(tmp_path_factory):
    return save_tiny_language_model(tmp_path_factory.mktemp("language"), steps=120)


@pytest.fixture(scope="session")
def wide_language_model(tmp_path_factory):
    """It is wide enough to run in 8 bits, so a job that reads with it starts without torch."""
    wide = {"hidden_size": 256, "num_hidden_layers": 1, "initializer_range": 0.02}
    return save_tiny_language_model(tmp_path_factory.mktemp("wide"), steps=120, rate=2e-3, **wide)


@pytest.fixture(scope="session")
def weak_model(tmp_path_factory, tiny_encoder):
    """A set model that has had too few steps to know the order of `recipes`."""
    folder = tmp_path_factory.mktemp("weak")
    (folder / "corpus.txt").write_text(as_text(recipes(100, 0)))
    arguments = ["train", folder / "corpus.txt", "--out", folder / "model"]
    assert main([*map(str, arguments), "--encoder", str(tiny_encoder), "--max-steps", "4"]) == 0
    return folder / "model"


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory, tiny_encoder):
    """A set model that `sentorder train` made, and that knows the order of `recipes`."""
    folder = tmp_path_factory.mktemp("trained")
    (folder / "corpus.txt").write_text(as_text(recipes(200, 0)))
    arguments = ["train", folder / "corpus.txt", "--out", folder / "my model"]
    arguments += ["--encoder", tiny_encoder, "--learning-rate", "2e-3", "--epochs", "6"]
    assert main(list(map(str, arguments))) == 0
    return folder / "my model"


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A finished run of the toy experiment. A test that changes anything uses `cloned`."""
    return toy_repository(tmp_path_factory.mktemp("toy") / "my project")


@pytest.fixture
def cloned(toy, tmp_path):
    return toy.clone(tmp_path / "clone")


@pytest.fixture
def sentorder(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder. A failure must be one line, which is returned."""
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
    monkeypatch.setattr("sentorder.orderer.orderer.Orderer.load", lambda *_, **__: Reverser())


def pytest_collection_modifyitems(items):
    # The real workflow is by far the slowest, so it starts first.
    items.sort(key=lambda i: (i.path.name != "test_workflow.py", i.path.parent.name != "pipeline"))
