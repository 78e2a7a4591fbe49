"""A working copy of the workflow, set up for a tiny experiment."""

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
WORKFLOW = ("Snakefile", "dvc.yaml", "params.yaml", ".gitignore", ".dvcignore", ".dvc/config")
WORKFLOW += (".dvc/.gitignore", "profiles", "workflow", "corpora/README.md", "config")
REPORTING = {"write_ordering_tables", "write_page"}
DECODING = {"decode_orders", "join_predictions", *REPORTING}
AFTER_TRAINING = {"score_documents", "gather_scores", *DECODING}
FROM_TRAINING = {"train_scorer", *AFTER_TRAINING}
EVERYTHING = {"split", "cap_test", *FROM_TRAINING}


def jobs_run(output):
    """Return the rule and the wildcards, less the experiment, of each job that has a record."""
    jobs = re.findall(r"rule (\w+):\n(?: .+\n)*?    wildcards: (.*)", output)
    return {
        " ".join([rule, *re.findall(r"(?<!experiment)=([^,]+)", wildcards)])
        for rule, wildcards in jobs
        if rule != "further_file"
    }


def example(language, after, page="architecture"):
    """Return the first block of code that follows some words of the docs."""
    text = (ROOT / f"docs/{page}.md").read_text().partition(after)[2]
    return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


@cache
def compile_once():
    """Each copy takes its bytecode and its kernels along, or each of its jobs would compile."""
    compileall.compile_dir(ROOT / "workflow/sentorder", quiet=1)
    p = np.random.default_rng(0).random((20, 20))
    for size, decoder in product((4, 12, 20), ("ensemble", "lop")):
        sentorder.decode(p[:size, :size], decoder, time_limit=0.2)
    sentorder.confidence(precedence=p[:4, :4], adjacency=p[:4, :4])
    sentorder.best_orders(precedence=p[:4, :4], adjacency=p[:4, :4], k=3)
    for decoder in ("exact", "color_coding", "beam"):
        sentorder.select(p[0], p, 3, decoder)


def computed(output):
    return {job.split()[0] for job in jobs_run(output)}


def names_in(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def damage(file):
    """Change the last byte, and keep the size and the time."""
    status, content = file.stat(), bytearray(file.read_bytes())
    content[-1] ^= 1
    file.write_bytes(content)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "DVC_SITE_CACHE_DIR": str(folder.parent / "dvc-site"),
            "HF_HUB_OFFLINE": "1",
        }

    @classmethod
    def unpack(cls, folder):
        compile_once()
        for name in WORKFLOW:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy2)(
                ROOT / name, folder / name
            )
        (folder / "data/shipped").mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "data/shipped/README.md", folder / "data/shipped")
        return cls(folder)

    @classmethod
    def tiny(cls, folder, encoder):
        return cls.unpack(folder).shrink(encoder)

    @classmethod
    def toy(cls, folder):
        """With the scorer that the docs add, which needs no torch and so starts at once."""
        project = cls.unpack(folder).shrink()
        project.append("workflow/sentorder/scoring/openers.py", example("python", "### A scorer"))
        line = re.search("Add `(.*?)` to", (ROOT / "docs/architecture.md").read_text())[1]
        project.edit("workflow/sentorder/scoring/scorers.py", "),\n}", f"),\n    {line},\n}}")
        return project

    def edit(self, name, old, new):
        assert old in self.read(name)
        (self.folder / name).write_text(self.read(name).replace(old, new))

    def shrink(self, encoder=None):
        if encoder:
            shutil.copytree(encoder, self.folder / "corpora/encoder")
        self.write_corpus(recipes(100, 0, sizes=(3, 4, 5, 6, 6, 12)))
        pair = {"encoder": "encoder", "learning_rate": 3e-3, "max_steps": 40, "evaluations": 2}
        experiment = {"datasets": {"bread": {"corpus": "bread", "test_share": 0.3}}}
        experiment |= {"note": "Not the papers' data."}
        experiment["train"] = {"pair": pair} if encoder else {"openers": {}}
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
        yaml = YAML(typ="safe", pure=True)
        params = yaml.load(self.folder / "params.yaml")
        yield params
        yaml.dump(params, self.folder / "params.yaml")

    def start(self, *command):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **pipes)

    def run(self, *command, fails=False):
        process = self.start(*command)
        output = process.communicate()[0]
        assert bool(process.returncode) == fails, output
        return output

    def snakemake(self, *arguments, fails=False):
        return self.run("snakemake", "--cores", "all", *arguments, fails=fails)

    def records(self):
        files = self.folder.glob("data/*/**/record.json")
        return {file: file.stat().st_ino for file in files if "checkpoints" not in file.parts}

    def worked(self, *command):
        """Run a command, and return the rules whose jobs did not end at once."""
        before = self.records()
        self.output = self.run(*command) if command[:1] == ("dvc",) else self.snakemake(*command)
        written = (file for file, inode in self.records().items() if before.get(file) != inode)
        return {json.loads(file.read_text())["rule"] for file in written}

    def planned(self, *arguments):
        return jobs_run(self.snakemake("--dry-run", *arguments))

    def rules_planned(self, *arguments):
        return {job.split()[0] for job in self.planned(*arguments)}

    def clone(self, folder):
        """Return a copy with all that this one has."""
        return Project(shutil.copytree(self.folder, folder))

    def append(self, name, text):
        with (self.folder / name).open("a") as file:
            file.write(text)

    def git_clone(self, folder):
        self.run("git", "clone", ".", str(folder))
        # Bytecode and compiled kernels only save time.
        ours = shutil.ignore_patterns("*.py", "*.smk")
        shutil.copytree(
            self.folder / "workflow", folder / "workflow", ignore=ours, dirs_exist_ok=True
        )
        return Project(folder)

    def changes(self):
        return self.run("git", "status", "--porcelain")

    def commit(self):
        self.run("git", "add", ".")
        self.run("git", "add", "--force", "corpora")
        self.run("git", "config", "user.name", "t")
        self.run("git", "config", "user.email", "t@example.org")
        self.run("git", "commit", "--allow-empty", "-m", "t")

    def read(self, name):
        return (self.folder / name).read_text()
