"""`sentorder init` and `sentorder run`."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from project import ROOT, Project, names_in
from reversal import Reverser
from sentorder import Orderer


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(folder) for path in files}


def test_a_wheel_makes_the_same_working_copy_as_a_checkout(sentorder, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall("site")
    environment = os.environ | {"PYTHONPATH": "site"}
    Path("site/sentorder/py.typed").write_text("from the wheel")
    subprocess.run([sys.executable, "-m", "sentorder", "init", "a b"], env=environment, check=True)
    assert Path("a b/workflow/sentorder/py.typed").read_text() == "from the wheel"
    sentorder("init", "checkout")
    assert files_in(Path("a b")) == files_in(Path("checkout"))
    assert Path("workflow/sentorder/report/page.html") in files_in(Path("a b"))


def test_init_overwrites_nothing_and_run_needs_a_copy(sentorder):
    Path("params.yaml").write_text("mine")
    assert "already has params.yaml" in sentorder("init", ".", fails=True)
    assert names_in() == ["params.yaml"]
    assert "sentorder init" in sentorder("run", fails=True)


def test_run_forwards_its_flags_and_order_still_uses_the_ready_model(
    sentorder, tmp_path, tiny_encoder, tiny_model, monkeypatch
):
    sentorder("init", "my study")
    project = Project(tmp_path / "my study").shrink(tiny_encoder)
    monkeypatch.chdir("my study/corpora")
    run = [sys.executable, "-m", "sentorder", "run"]
    assert "unrecognized arguments: --no-such" in project.run(*run, "--no-such", fails=True)
    assert "Committed to DVC: data/tiny.dvc." in project.run(*run, "prepare", "--keep-going")
    assert project.run("dvc", "status", "--json", "data/tiny.dvc").strip() == "{}"

    # A model in the working copy is not used unless --model names it.
    shutil.copytree(tiny_model, project.folder / "data/tiny/models/bread/pair")
    loaded_models = []

    def load(name, **options):
        loaded_models.append(name)
        return Reverser()

    monkeypatch.setattr(Orderer, "load", load)
    assert sentorder("order", stdin=b"Go.\nStop.") == "Stop.\nGo.\n"
    assert loaded_models == [None]
