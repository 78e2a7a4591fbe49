"""What the workflow relies on in git, in the shell, and in the project's own settings files."""

import os
import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from project import ROOT
from sentorder.models.hub import is_pinned
from sentorder.pipeline.experiment_settings import is_same_encoder
from sentorder.pipeline.origin import RUN_INFO_VARIABLE, describe_run
from sentorder.pipeline.params import load_settings


def git(*arguments):
    command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", *arguments]
    return subprocess.check_output(command, text=True).strip()


@pytest.fixture
def outer_repository(tmp_path, monkeypatch):
    """A repository with one commit, and a copy of the workflow's top files in its `study/`."""
    (tmp_path / "study/corpora").mkdir(parents=True)
    for name in ("Snakefile", ".gitignore", "corpora/README.md"):
        shutil.copy(ROOT / name, tmp_path / "study" / name)
    monkeypatch.chdir(tmp_path / "study")
    monkeypatch.setenv(RUN_INFO_VARIABLE, '{"sources": ["corpora"]}')
    git("init", "--quiet", "..")
    git("commit", "--allow-empty", "-m", "t")
    return tmp_path


@pytest.mark.parametrize("ignored", ["study/", ""])
def test_a_copy_inside_another_repository_has_no_commit(outer_repository, ignored):
    (outer_repository / ".gitignore").write_text(ignored)
    assert (describe_run()["commit"], describe_run()["clean"]) == (None, False)


def test_a_private_corpus_is_not_staged_and_a_run_on_it_is_not_clean(outer_repository):
    git("add", ".")
    git("commit", "-m", "t")
    assert (describe_run()["commit"], describe_run()["clean"]) == (git("rev-parse", "HEAD"), True)
    Path("corpora/encoder").mkdir()
    for name in ("diary.txt", "encoder/model.safetensors"):
        Path("corpora", name).write_text("private")
    git("add", ".")
    assert git("diff", "--cached", "--name-only") == ""
    assert not describe_run()["clean"]
    git("add", "--force", "corpora")
    git("commit", "-m", "t")
    assert describe_run()["clean"]


def test_the_docs_never_advise_git_add_of_everything():
    assert not [page for page in ROOT.glob("docs/*.md") if "git add ." in page.read_text()]


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "tcsh", "fish"])
def test_the_dvc_stage_finds_snakemake_under_any_shell(tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/snakemake").symlink_to(shutil.which("echo"))
    command = YAML().load(ROOT / "dvc.yaml")["stages"]["reproduce"]["cmd"].replace("\\$", "$")
    environment = {"PATH": os.defpath, "HOME": str(tmp_path)}
    arguments = [shutil.which(shell), "-c", command]
    assert subprocess.check_output(arguments, cwd=tmp_path, env=environment) == b"--cores all\n"


def test_every_encoder_is_pinned():
    for experiment in load_settings(ROOT / "params.yaml").experiments.values():
        for scorer in experiment.scorers.values():
            assert is_pinned(scorer.training_settings({}).encoder)


def test_an_encoder_name_without_a_revision_matches_the_pinned_one():
    assert is_same_encoder("a/b", "a/b@1")
    assert is_same_encoder("a/b@1", "a/b@1")
    assert not is_same_encoder("a/b@2", "a/b@1")
    assert not is_same_encoder("a/c", "a/b")


def test_every_corpus_without_a_hash_has_an_expected_document_count():
    for name, corpus in load_settings(ROOT / "params.yaml").corpora.items():
        files = corpus.files.values()
        is_verified = all(f.local or f.sha256 or f.git_blob or f.manifest for f in files)
        assert corpus.documents or is_verified, name


def test_the_environment_file_pins_each_dependency_as_the_constraints_do():
    def package_name(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    pinned = YAML().load(ROOT / "workflow/envs/sentorder.yaml")["dependencies"][-1]["pip"]
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {"pip", *map(package_name, pinned)} == set(map(package_name, dependencies))
    assert set(pinned) <= set((ROOT / "constraints.txt").read_text().split())
