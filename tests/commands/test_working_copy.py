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
    return {
        p.relative_to(folder) for p in folder.rglob("*") if p.is_file() and ".git" not in p.parts
    }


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


def test_run_passes_flags_on_and_order_leaves_the_copys_model_alone(
    sentorder, tmp_path, tiny_encoder, tiny_model, monkeypatch
):
    sentorder("init", "my study")
    project = Project(tmp_path / "my study").shrink(tiny_encoder)
    monkeypatch.chdir("my study/corpora")
    run = [sys.executable, "-m", "sentorder", "run"]
    assert "unrecognized arguments: --no-such" in project.run(*run, "--no-such", fails=True)
    assert "Committed to DVC: data/tiny.dvc." in project.run(*run, "prepare", "--keep-going")
    assert project.run("dvc", "status", "--json", "data/tiny.dvc").strip() == "{}"
    shutil.copytree(tiny_model, project.folder / "data/tiny/models/bread/pair")
    loaded = []
    monkeypatch.setattr(Orderer, "load", lambda name, **_: loaded.append(name) or Reverser())
    assert sentorder("order", stdin=b"Go.\nStop.") == "Stop.\nGo.\n" and loaded == [None]
