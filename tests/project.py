"""A working copy of the workflow, set up for a tiny experiment."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from ruamel.yaml import YAML

from samples import eos_lines, recipes

ROOT = Path(__file__).parents[1]
WORKFLOW = ("Snakefile", "dvc.yaml", "params.yaml", ".gitignore", ".dvcignore", ".dvc/config")
WORKFLOW += (".dvc/.gitignore", "profiles", "workflow", "corpora/README.md")
AFTER_TRAINING = {"score_documents", "join", "decode_orders", "write_tables", "write_page"}
EVERYTHING = {"split", "cap_test", "train_scorer", *AFTER_TRAINING}
FROM_TRAINING = {"train_scorer", *AFTER_TRAINING}


def jobs_run(output):
    """Return the rule and the wildcards of each job that made a result."""
    return set(re.findall(r"([\w. -]+): Finished in", output))


def computed(output):
    return {job.split()[0] for job in jobs_run(output)}


def names_in(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def contents(folder):
    """Return the bytes of every file, but for the workflow's notes on them."""
    files = (file for file in folder.rglob("[!.]*") if file.is_file())
    return {file: file.read_bytes() for file in files if "hashes" not in file.parts}


def damage(file):
    """Change the last byte, and keep the size and the time. Return the new contents."""
    status, content = file.stat(), bytearray(file.read_bytes())
    content[-1] ^= 1
    file.write_bytes(content)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    return bytes(content)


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
        for name in WORKFLOW:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy2)(
                ROOT / name, folder / name
            )
        return cls(folder)

    @classmethod
    def tiny(cls, folder, encoder):
        return cls.unpack(folder).shrink(encoder)

    def shrink(self, encoder):
        shutil.copytree(encoder, self.folder / "corpora/encoder")
        self.write_corpus(recipes(100, 0, sizes=(3, 4, 5, 6, 6, 12)))
        pair = {"encoder": "encoder", "learning_rate": 3e-3, "max_steps": 40, "evaluations": 2}
        experiment = {"datasets": {"bread": {"corpus": "bread", "test_share": 0.3}}}
        experiment |= {"train": {"pair": pair}, "note": "Not the papers' data."}
        with self.params() as params:
            params["experiment"] = "tiny"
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

    def warm_snakemake(self, *arguments, fails=False):
        launcher = [sys.executable, ROOT / "tests/warm_snakemake.py"]
        return self.run(*launcher, "--cores", "all", *arguments, fails=fails)

    def planned(self, *arguments):
        """Return the jobs that would make a result, named as `jobs_run` names them."""
        output = self.snakemake("--dry-run", *arguments)
        jobs = re.findall(r"rule (\w+):\n(?: .+\n)*?    wildcards: (.*)", output)
        return {
            " ".join([rule, *re.findall(r"(?<!key)=([^,]+)", wildcards)])
            for rule, wildcards in jobs
            if not rule.startswith("publish")
        }

    def rules_planned(self, *arguments):
        return {job.split()[0] for job in self.planned(*arguments)}

    def copy(self, folder):
        """Return a copy that has lost its files' times and its repository, as an archive may."""
        ignored = shutil.ignore_patterns(".git", ".snakemake", "workflow")
        shutil.copytree(self.folder, folder, copy_function=shutil.copyfile, ignore=ignored)
        shutil.copytree(self.folder / "workflow", folder / "workflow")
        return Project(folder)

    def append(self, name, text):
        with (self.folder / name).open("a") as file:
            file.write(text)

    def commit(self):
        self.run("git", "add", ".")
        self.run("git", "config", "user.name", "t")
        self.run("git", "config", "user.email", "t@example.org")
        self.run("git", "commit", "--allow-empty", "-m", "t")

    def read(self, name):
        return (self.folder / name).read_text()
