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
EVERYTHING = {"split", "train", "score", "decode", "write"}


def computed(output):
    return set(re.findall(r"^([a-z]+)_\w+: Finished in", output, re.MULTILINE))


def names_in(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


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

    def commit(self):
        self.run("git", "add", ".")
        self.run("git", "-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "t")

    def read(self, name):
        return (self.folder / name).read_text()
