"""Helpers for tests that run the real workflow in a temporary working copy."""

import compileall
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML

import sentorder
from samples import eos_lines, recipes

ROOT = Path(__file__).parents[1]
WORKING_COPY_PATHS = (
    *("Snakefile", "dvc.yaml", "params.yaml", ".gitignore", ".dvcignore", ".dvc/config"),
    *(".dvc/.gitignore", "profiles", "workflow", "corpora/README.md", "config"),
)
# The rules of the tiny experiment, from each stage to the end.
REPORT_RULES = {"write_ordering_tables", "write_page"}
FROM_DECODING = {"decode_orders", "join_predictions", *REPORT_RULES}
FROM_SCORING = {"score_documents", "gather_scores", *FROM_DECODING}
FROM_TRAINING = {"train_scorer", *FROM_SCORING}
ALL_RULES = {"split", "cap_test", *FROM_TRAINING}


def jobs_in(output):
    """Return the jobs in Snakemake's output, as "RULE WILDCARD ...", without the experiment."""
    jobs = re.findall(r"rule (\w+):\n(?: .+\n)*?    wildcards: (.*)", output)
    return {
        " ".join([rule, *re.findall(r"(?<!experiment)=([^,]+)", wildcards)])
        for rule, wildcards in jobs
        if rule != "further_file"
    }


def docs_example(language, after, page="architecture"):
    """Return the first code block in this language after the text `after` on a docs page."""
    text = (ROOT / f"docs/{page}.md").read_text().partition(after)[2]
    return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


@cache
def compile_once():
    """Compile the bytecode and the Numba kernels, so that the jobs of each copy need not."""
    compileall.compile_dir(ROOT / "workflow/sentorder", quiet=1)
    p = np.random.default_rng(0).random((20, 20))
    for size, decoder in product((4, 12, 20), ("ensemble", "lop")):
        sentorder.decode(p[:size, :size], decoder, time_limit=0.2)
    sentorder.confidence(precedence=p[:4, :4], adjacency=p[:4, :4])
    sentorder.best_orders(precedence=p[:4, :4], adjacency=p[:4, :4], k=3)
    for decoder in ("exact", "color_coding", "beam"):
        sentorder.select(p[0], p, 3, decoder)


def rules_in(output):
    """Return the rules of the jobs in Snakemake's output."""
    return {job.split()[0] for job in jobs_in(output)}


def names_in(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def contents(folder):
    """Return the bytes of every file under a folder, by path."""
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def damage(file):
    """Change a file's last byte, but not its size or its modification time."""
    status = file.stat()
    content = bytearray(file.read_bytes())
    content[-1] ^= 1
    file.write_bytes(content)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


class Project:
    """A working copy of the workflow, in which tests edit files and run commands."""

    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "DVC_SITE_CACHE_DIR": str(folder.parent / "dvc-site"),
            "HF_HUB_OFFLINE": "1",
        }

    @classmethod
    def unpack(cls, folder):
        """Return a copy of the workflow with the real params.yaml, and no shipped scores."""
        compile_once()
        for name in WORKING_COPY_PATHS:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy2
            copy(ROOT / name, folder / name)
        (folder / "data/shipped").mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "data/shipped/README.md", folder / "data/shipped")
        return cls(folder)

    @classmethod
    def tiny(cls, folder, encoder):
        """Return a project whose one experiment, `tiny`, trains a pair scorer on `encoder`."""
        return cls.unpack(folder).shrink(encoder)

    @classmethod
    def toy(cls, folder):
        """Return a tiny project with the docs' example scorer, which starts fast without torch."""
        project = cls.unpack(folder).shrink()
        scorer_source = docs_example("python", "### A scorer")
        project.append("workflow/sentorder/scoring/openers.py", scorer_source)
        line = re.search("Add `(.*?)` to", (ROOT / "docs/architecture.md").read_text())[1]
        project.edit("workflow/sentorder/scoring/scorers.py", "),\n}", f"),\n    {line},\n}}")
        return project

    def edit(self, name, old, new):
        assert old in self.read(name)
        (self.folder / name).write_text(self.read(name).replace(old, new))

    def shrink(self, encoder=None):
        """Replace the experiments with `tiny`: the pair scorer on `encoder`, or else `openers`."""
        if encoder:
            shutil.copytree(encoder, self.folder / "corpora/encoder")
        self.write_corpus(recipes(100, 0, sizes=(3, 4, 5, 6, 6, 12)))
        pair = {"encoder": "encoder", "learning_rate": 3e-3, "max_steps": 40, "evaluations": 2}
        experiment = {
            "datasets": {"bread": {"corpus": "bread", "test_share": 0.3}},
            "note": "Not the papers' data.",
            "train": {"pair": pair} if encoder else {"openers": {}},
        }
        with self.params() as params:
            params |= {"experiment": "tiny", "include": []}
            params["decode"]["built_in"] = ["ensemble"]
            params["report"]["resamples"] = 200
            params["experiments"] = {"tiny": experiment}
            params["corpora"] = {
                "bread": {"format": "eos", "files": {"train": {"local": "a b.txt"}}}
            }
        return self

    def write_corpus(self, documents):
        (self.folder / "corpora/a b.txt").write_text(eos_lines(documents))

    @contextmanager
    def params(self):
        """Yield the contents of params.yaml, and write them back with any changes."""
        yaml = YAML(typ="safe", pure=True)
        params = yaml.load(self.folder / "params.yaml")
        yield params
        yaml.dump(params, self.folder / "params.yaml")

    def start(self, *command):
        """Start a command in the project, with its stderr merged into a stdout pipe."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **pipes)

    def run(self, *command, fails=False):
        """Run a command, check that it succeeds or fails as expected, and return its output."""
        process = self.start(*command)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def snakemake(self, *arguments, fails=False):
        return self.run("snakemake", "--cores", "all", *arguments, fails=fails)

    def record_inodes(self):
        """Return the inode of each record, which changes whenever a job replaces the record."""
        files = self.folder.glob("data/*/**/record.json")
        return {file: file.stat().st_ino for file in files if "checkpoints" not in file.parts}

    def rules_run(self, *command):
        """Run Snakemake with these arguments, or a `dvc` command, and return the rules that ran.

        A job that found its result up to date does not count. The output is kept in `output`.
        """
        before = self.record_inodes()
        self.output = self.run(*command) if command[:1] == ("dvc",) else self.snakemake(*command)
        written = (
            file for file, inode in self.record_inodes().items() if before.get(file) != inode
        )
        return {json.loads(file.read_text())["rule"] for file in written}

    def jobs_planned(self, *arguments):
        """Return the jobs that a dry run lists."""
        return jobs_in(self.snakemake("--dry-run", *arguments))

    def rules_planned(self, *arguments):
        """Return the rules that a dry run lists."""
        return {job.split()[0] for job in self.jobs_planned(*arguments)}

    def clone(self, folder):
        """Return a full copy, including the files that git ignores."""
        return Project(shutil.copytree(self.folder, folder))

    def append(self, name, text):
        with (self.folder / name).open("a") as file:
            file.write(text)

    def git_clone(self, folder):
        """Return a git clone, which has the committed files but none of the data."""
        self.run("git", "clone", ".", str(folder))
        # Also copy the bytecode and the compiled kernels, to save time.
        sources = shutil.ignore_patterns("*.py", "*.smk")
        shutil.copytree(
            self.folder / "workflow", folder / "workflow", ignore=sources, dirs_exist_ok=True
        )
        return Project(folder)

    def git_status(self):
        return self.run("git", "status", "--porcelain")

    def commit(self):
        self.run("git", "add", ".")
        self.run("git", "add", "--force", "corpora")
        self.run("git", "config", "user.name", "t")
        self.run("git", "config", "user.email", "t@example.org")
        self.run("git", "commit", "--allow-empty", "-m", "t")

    def read(self, name):
        return (self.folder / name).read_text()
